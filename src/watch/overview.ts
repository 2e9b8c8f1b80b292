import { groupBy, sum } from "../measure/collections.js";
import { type AuditSummary, DEFAULT_PRECISION, estimateOf, type Sample, summariseAudits } from "../measure/estimate.js";
import {
  type Breakdown,
  type Figures,
  figuresOf,
  misses,
  onBasis,
  type Rates,
  ratesOf,
  Totals,
} from "../measure/figures.js";
import { compareText } from "../measure/order.js";
import { type CatalogueSummary, isMeasured, type Signals, signalsOf, versionChanges } from "../measure/report.js";
import { type CountName, partsOf, subjectOf, type Total } from "../measure/tally.js";
import { DAY, HOUR } from "../measure/time.js";
import type { Finding } from "./detect.js";

export const WINDOWS = [
  { name: "1h", length: HOUR },
  { name: "1d", length: DAY },
  { name: "7d", length: 7 * DAY },
];
/** Extra misses are those beyond the rate of this stretch before the window. */
export const USUAL = 7 * DAY;

/** Names come from the traffic, so only so many get series of their own, and the rest are added up as `other`. */
export const OTHER = "other";
export const MAX_AGENTS = 20;
const CAPS = { tool: 30, server: 15, model: 10, catalogue: 5, pair: 30 };
export type Caps = typeof CAPS;

/** The agents share the caps, though each keeps a few. */
export function capsFor(agents: number): Caps {
  const share = (cap: number): number => Math.max(2, Math.floor(cap / Math.max(1, agents)));
  const { tool, server, model, catalogue, pair } = CAPS;
  return {
    tool: share(tool),
    server: share(server),
    model: share(model),
    catalogue: share(catalogue),
    pair: share(pair),
  };
}

export const STAGES = { search: "retrievalRecall", pick: "selectionAccuracy" } as const;
export type Stage = keyof typeof STAGES;
export type ExtraMisses = Record<Stage, number> & { name: string };

export interface WindowOverview {
  window: string;
  turns: number;
  /** Some turn in the window has a label. */
  measured: boolean;
  signals: Signals;
  labelled: Figures;
  assumed: Figures;
  /** With no lists. */
  estimated: Figures | null;
  audit: AuditSummary;
  /** Of labelled probe turns. */
  probe: Rates;
  /** On the assumed basis. */
  extraMisses: Record<"tool" | "server", ExtraMisses[]>;
  changes: number;
  reorderings: number;
}

export interface AgentOverview {
  agent: string;
  windows: WindowOverview[];
  findings: Finding[];
  lastTurnAt?: number;
  catalogue?: Pick<CatalogueSummary, "tools" | "deferred" | "servers">;
  /** Catalogue versions that appeared in the longest window, and when. */
  versions: { version: string; since: number }[];
}

/** All that the gauges show of the store, already cut to size. */
export interface Overview {
  agents: AgentOverview[];
  unjoinedLabels: { pending: number; ambiguous: number };
}

/** One agent's totals for a window. */
export interface WindowTotals {
  traffic: Total[];
  probes: Total[];
  usual: Total[];
  sample: Sample;
}

export function windowOverview(
  window: string,
  { traffic, probes, usual, sample }: WindowTotals,
  caps: Caps,
): WindowOverview {
  const totals = new Totals(traffic);
  const [now, before] = [figuresOf(traffic.filter(isRate), Infinity), figuresOf(usual, Infinity)];
  const extra = {
    tool: extraMisses(now.by.tool, before, "tool"),
    server: extraMisses(now.by.server, before, "server"),
  };
  const shown = capped(traffic, totals, caps, extra);
  return {
    window,
    turns: totals.count("turns"),
    measured: isMeasured(traffic),
    signals: signalsOf(totals),
    labelled: figuresOf(onBasis(shown, "labelled"), Infinity),
    assumed: figuresOf(shown, Infinity),
    estimated: estimateOf(sample, 0),
    audit: summariseAudits(sample, totals.count("turns"), DEFAULT_PRECISION),
    probe: ratesOf(onBasis(probes, "labelled").filter(({ name }) => name === "rate")),
    extraMisses: { tool: withOther(extra.tool, caps.tool), server: withOther(extra.server, caps.server) },
    ...versionChanges(totals.named("catalogueOrder")),
  };
}

function isRate({ name }: Total): boolean {
  return name === "toolRate" || name === "serverRate";
}

/** Worst first. One that the past never needed is held to the agent's usual rate. */
export function extraMisses(rows: Breakdown[], usual: Figures, kind: "tool" | "server"): ExtraMisses[] {
  const before = new Map(usual.by[kind].map((row) => [row.name, row]));
  const extra = (row: Breakdown, stage: Stage): number => {
    const rate = STAGES[stage];
    const share = before.get(row.name)?.[rate].value ?? usual[rate].value ?? 1;
    return misses(row[rate]) - (1 - share) * row[rate].total;
  };
  const weight = ({ search, pick }: ExtraMisses): number => Math.max(0, search) + Math.max(0, pick);
  // The sort is stable, so those with no extra misses stay in the order of their misses.
  return rows
    .map((row) => ({ name: row.name, search: extra(row, "search"), pick: extra(row, "pick") }))
    .sort((a, b) => weight(b) - weight(a));
}

function withOther(rows: ExtraMisses[], cap: number): ExtraMisses[] {
  const kept = rows.slice(0, cap).filter(({ name }) => name !== OTHER);
  const rest = rows.filter((row) => !kept.includes(row));
  const total = (stage: Stage): number => sum(rest.map((row) => row[stage]));
  return rest.length > 0 ? [...kept, { name: OTHER, search: total("search"), pick: total("pick") }] : kept;
}

/** The names with the highest counts. */
export function commonest(counts: Iterable<[name: string, count: number]>, cap: number): string[] {
  const sums = [...groupBy(counts, ([name]) => name)].map(([name, rows]) => ({
    name,
    count: sum(rows.map(([, count]) => count)),
  }));
  sums.sort((a, b) => b.count - a.count || compareText(a.name, b.name));
  return sums.slice(0, cap).map(({ name }) => name);
}

/** Leaves the commonest names as they are, and turns any other into `other`. */
export function keepCommonest(counts: Iterable<[name: string, count: number]>, cap: number): (name: string) => string {
  const kept = new Set(commonest(counts, cap));
  return (name) => (kept.has(name) ? name : OTHER);
}

/** Renames what is past a cap before anything is added up, so that every total stays exact. */
function capped(traffic: Total[], totals: Totals, caps: Caps, extra: WindowOverview["extraMisses"]): Total[] {
  const worst = (kind: "tool" | "server"): ((subject: string) => string) => {
    const keep = keepCommonest(
      extra[kind].map(({ name }, place) => [name, -place]),
      caps[kind],
    );
    return (subject) => {
      const cut = subject.lastIndexOf("\t") + 1;
      return subject.slice(0, cut) + keep(subject.slice(cut));
    };
  };
  const pairs = (name: CountName): ((subject: string) => string) => {
    // Mistakes come before right picks, however many those are.
    const keep = keepCommonest(
      totals.ranking(name).map(([pair, count]) => [pair, new Set(partsOf(pair)).size > 1 ? count : -1 / count]),
      caps.pair,
    );
    return (pair) => (keep(pair) === pair ? pair : subjectOf(OTHER, OTHER));
  };
  const subjects: Partial<Record<CountName, (subject: string) => string>> = {
    toolRate: worst("tool"),
    serverRate: worst("server"),
    lookalikePair: pairs("lookalikePair"),
    confusion: pairs("confusion"),
  };
  const busiest = (field: "model" | "catalogue"): ((name: string) => string) =>
    keepCommonest(
      totals.named("turns").map((total) => [total[field], total.value]),
      caps[field],
    );
  const [model, catalogue] = [busiest("model"), busiest("catalogue")];
  return traffic.map((total) => ({
    ...total,
    model: model(total.model),
    catalogue: catalogue(total.catalogue),
    subject: subjects[total.name]?.(total.subject) ?? total.subject,
  }));
}
