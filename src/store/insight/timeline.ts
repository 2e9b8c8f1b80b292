import type { Total } from "../../measure/tally.js";
import { DAY, HOUR } from "../../measure/time.js";
import { FINEST_GRAIN, SECTION } from "../rollups.js";
import type { Db } from "../schema.js";
import type { Workspace } from "../workspace.js";
import { type Arrival, arrivalsIn, type Mix } from "./arrivals.js";
import { type Difference, differenceOf, type Tools, toolsOfVersion } from "./catalogues.js";
import { type Axis, type Span, selectSeries } from "./series.js";

const KINDS = ["catalogue", "model", "prompt"] as const;
const MOST_EVENTS = 12;
const NAMES_KEPT = 2;

export type EventKind = (typeof KINDS)[number];

/** A new catalogue, model or system prompt took over an agent's traffic. */
export interface DeployEvent extends Arrival {
  kind: EventKind;
  agent: string;
  /** For a catalogue: how many tools differ, and the first few of them. */
  difference?: Record<keyof Difference, { total: number; names: string[] }>;
}

export interface Timeline {
  /** The latest, oldest first. */
  events: DeployEvent[];
  earlier: number;
  /** What differs too much from turn to turn for its changes to be told. */
  varied: { agent: string; kind: EventKind }[];
}

/** Where there are too many, those nearest in time to `focus` are kept. */
export async function selectTimeline(
  workspace: Workspace,
  agents: string[],
  span: Span,
  focus = span.to,
): Promise<Timeline> {
  const length = span.to - span.from;
  const step = length <= DAY ? FINEST_GRAIN : length <= 31 * DAY ? HOUR : DAY;
  const all: DeployEvent[] = [];
  const varied: Timeline["varied"] = [];
  for (const agent of agents) {
    for (const kind of KINDS) {
      if (step < DAY && (await isConstant(workspace.db, agent, kind, span))) continue;
      const arrivals = arrivalsIn(await selectMixes(workspace.db, agent, kind, { ...span, step }));
      if (arrivals) all.push(...arrivals.map((arrival) => ({ ...arrival, kind, agent })));
      else varied.push({ agent, kind });
    }
  }

  const distance = ({ began }: DeployEvent): number => Math.abs(began.from - focus);
  const events = all.sort((a, b) => distance(a) - distance(b)).slice(0, MOST_EVENTS);
  for (const event of events) {
    event.began = await narrowed(workspace.db, event);
    const sides = event.kind === "catalogue" ? await toolsAround(workspace, event) : undefined;
    if (sides) event.difference = summarise(differenceOf(...sides));
  }
  return { events: events.sort((a, b) => a.began.from - b.began.from), earlier: all.length - events.length, varied };
}

export async function toolsAround(
  workspace: Workspace,
  { agent, previous, previousUntil, value, ledUntil }: Omit<DeployEvent, "began" | "kind">,
): Promise<[before: Tools, after: Tools] | undefined> {
  const before = await toolsOfVersion(workspace, { agent, to: previousUntil, probes: false }, previous);
  const after = await toolsOfVersion(workspace, { agent, to: ledUntil, probes: false }, value);
  return before && after && [before, after];
}

/** For speed: most agents keep one value for weeks, which a few daily rows show. */
async function isConstant(db: Db, agent: string, kind: EventKind, span: Span): Promise<boolean> {
  const days = await selectMixes(db, agent, kind, { ...span, step: DAY });
  return new Set(days.flatMap(({ turns }) => [...turns.keys()])).size <= 1;
}

async function selectMixes(db: Db, agent: string, kind: EventKind, axis: Axis): Promise<Mix[]> {
  const selection = { agent, probes: false };
  const buckets = await (kind === "prompt"
    ? selectSeries(db, selection, { ...axis, step: Math.max(axis.step, HOUR) }, { section: SECTION.prompts })
    : selectSeries(db, selection, axis, { section: SECTION.summary, names: ["turns"], by: kind }));
  const valueOf = (total: Total): string => (kind === "prompt" ? total.subject : total[kind]);
  return buckets.flatMap(({ from, to, totals }) => {
    const turns = new Map<string, number>();
    for (const total of totals) turns.set(valueOf(total), (turns.get(valueOf(total)) ?? 0) + total.value);
    // A side call with no tools is no catalogue.
    turns.delete("");
    return turns.size > 0 ? [{ from, to, turns }] : [];
  });
}

/** The finest bucket in which the value was first seen. */
async function narrowed(db: Db, { agent, kind, value, began }: DeployEvent): Promise<Span> {
  const mixes = await selectMixes(db, agent, kind, { ...began, step: FINEST_GRAIN });
  const { from, to } = mixes.find(({ turns }) => turns.has(value)) ?? began;
  return { from, to };
}

function summarise({ added, removed, edited }: Difference): DeployEvent["difference"] {
  const few = (names: string[]): { total: number; names: string[] } => ({
    total: names.length,
    names: names.slice(0, NAMES_KEPT),
  });
  return { added: few(added), removed: few(removed), edited: few(edited) };
}
