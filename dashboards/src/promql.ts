const PROCESSES = 'job=~"$job", instance=~"$instance"';
const AGENT = 'agent="$agent"';
const WINDOW = 'window="$window"';

export interface Selection {
  /** Labels to keep. */
  by?: string;
  /** More label matchers. */
  where?: string;
}

function grouped(operator: string, by: string | undefined, inner: string): string {
  return by ? `${operator} by (${by}) (${inner})` : `${operator}(${inner})`;
}

function joined(...matchers: (string | undefined)[]): string {
  return matchers.filter(Boolean).join(", ");
}

export function series(name: string, where?: string): string {
  return `toolsight_${name}{${joined(PROCESSES, where)}}`;
}

/** Every replica repeats what the store knows, so `max` comes before any sum or division. */
export function ofAgent(name: string, { by, where }: Selection = {}): string {
  return grouped("max", by, series(name, joined(AGENT, where)));
}

export function inWindow(name: string, { by, where }: Selection = {}): string {
  return ofAgent(name, { by, where: joined(WINDOW, where) });
}

export function onBasis(name: string, { by, where }: Selection = {}, basis = "$basis"): string {
  return inWindow(name, { by, where: joined(`basis="${basis}"`, where) });
}

export function perMinute(counter: string, { by, where }: Selection = {}): string {
  return `60 * ${grouped("sum", by, `rate(${series(counter, where)}[$__rate_interval])`)}`;
}

/** An empty whole gives no value. */
export function share(part: string, whole: string): string {
  return `${part} / (${whole} > 0)`;
}

export function turnsEnding(outcomes: readonly string[], basis?: string): string {
  return `sum(${onBasis("window_outcomes", { by: "outcome", where: `outcome=~"${outcomes.join("|")}"` }, basis)})`;
}

export const TURNS = inWindow("window_turns");
export const LABELLED_TURNS = `sum(${onBasis("window_outcomes", { by: "outcome" }, "labelled")})`;
export const COVERAGE = share(LABELLED_TURNS, TURNS);

/** With no label, a count of mistakes is zero by construction, which would read as good news. */
export function onceMeasured(expression: string): string {
  return `(${expression})\nand on () sum(${onBasis("window_outcomes", { by: "outcome" })}) > 0`;
}

/** Turns other figures into labels of a single value, so that its legend can quote them. Instant queries only. */
export function quoting(value: string, figures: Record<string, string>): string {
  return Object.entries(figures).reduce(
    (left, [label, figure]) => `${left}\n* on () group_left (${label}) count_values("${label}", ${figure})`,
    `(${value})`,
  );
}

export function withLabel(expression: string, label: string, value: string): string {
  return `label_replace(${expression}, "${label}", "${value}", "", "")`;
}

/** One end of the 95% Wilson interval, for breakdowns, whose metrics carry none. */
export function wilson(hits: string, total: string, side: "-" | "+"): string {
  const spread = `1.96 * sqrt(${hits} * (1 - ${hits} / ${total}) + 0.9604)`;
  return `clamp((${hits} + 1.9208 ${side} ${spread}) / (${total} + 3.8416), 0, 1)`;
}
