import { groupBy } from "../../measure/collections.js";
import { END_OF_TIME, timeAt } from "../../measure/order.js";
import { type CountName, sumTotals, type Total } from "../../measure/tally.js";
import { DAY, HOUR } from "../../measure/time.js";
import { FINEST_GRAIN, GRAINS, positionsOf, SECTION, selectCounts } from "../rollups.js";
import type { Db } from "../schema.js";
import type { Selection } from "../store.js";
import { selectHorizons } from "../upkeep/horizons.js";

const STEPS = [
  ...[1, 3, 6].map((times) => times * FINEST_GRAIN),
  ...[1, 2, 3, 6, 12].map((times) => times * HOUR),
  ...[1, 2, 7, 14, 28, 91, 364].map((times) => times * DAY),
];

/** Epoch milliseconds. `to` is not included. */
export interface Span {
  from: number;
  to: number;
}

/** A span, to be cut at every multiple of `step`. */
export interface Axis extends Span {
  step: number;
}

export interface Bucket extends Span {
  totals: Total[];
}

export interface SeriesRequest {
  section: number;
  /** Default: all of the section. */
  names?: CountName[];
  /** Only the rates of this tool. */
  tool?: string;
  /** Keeps this apart. The rest of the slice is added up. */
  by?: "model" | "catalogue";
}

/** From the first turn of a selection to just after its last. An end in pruned time is known only to the hour. */
export async function selectExtent(db: Db, selection: Selection): Promise<Span | undefined> {
  const [pruned, kept] = [await prunedExtent(db, selection), await keptExtent(db, selection)];
  return pruned && kept
    ? { from: Math.min(pruned.from, kept.from), to: Math.max(pruned.to, kept.to) }
    : (pruned ?? kept);
}

async function prunedExtent(db: Db, selection: Selection): Promise<Span | undefined> {
  const { from = 0, to = END_OF_TIME } = selection;
  const end = Math.min(to, timeAt((await selectHorizons(db)).turns));
  if (from >= end) return undefined;
  const bucketsOf = async (grain: number, start: number, stop: number): Promise<number[]> => {
    const range = { from: Math.floor(Math.max(from, start) / grain) * grain, to: Math.min(end, stop) };
    const totals = await selectCounts(db, {
      ...selection,
      ...range,
      grain,
      section: SECTION.summary,
      names: ["turns"],
    });
    return totals.map(({ bucket }) => bucket);
  };
  const days = [...new Set(await bucketsOf(DAY, from, end))];
  const hours: number[] = [];
  // The turns of the first day, and of the last, may all lie outside the selection.
  for (const day of days.filter((_, index) => index < 2 || index >= days.length - 2))
    hours.push(...(await bucketsOf(HOUR, day, day + DAY)));
  return hours.length > 0 ? { from: Math.min(...hours), to: Math.max(...hours) + HOUR } : undefined;
}

async function keptExtent(db: Db, selection: Selection): Promise<Span | undefined> {
  const [from, to] = positionsOf(selection);
  const turns = db
    .selectFrom("toolsight_turns")
    .select("position")
    .where((eb) => eb.and({ probe: Number(selection.probes), agent: selection.agent }))
    .where("position", ">=", from)
    .where("position", "<", to)
    .limit(1);
  const first = await turns.orderBy("position").executeTakeFirst();
  const last = first && (await turns.orderBy("position", "desc").executeTakeFirst());
  return first && last && { from: timeAt(first.position), to: timeAt(last.position) + 1 };
}

/** The shortest round step that cuts a span into no more than so many parts. */
export function axisOf({ from, to }: Span, parts: number): Axis {
  return { from, to, step: STEPS.find((step) => (to - from) / step <= parts) ?? END_OF_TIME };
}

/** Few enough parts for each to hold some trials, and enough of them to show a step. */
export function partsFor(trials: number, each = 25): number {
  return Math.min(48, Math.max(8, trials / each));
}

/** The buckets that hold anything, oldest first. The two at the ends may reach a little past the axis. */
export async function selectSeries(
  db: Db,
  { agent, probes }: Selection,
  { from, to, step }: Axis,
  { section, names, tool, by }: SeriesRequest,
): Promise<Bucket[]> {
  const grain = GRAINS.find((each) => step % each === 0) ?? FINEST_GRAIN;
  const range = { from: Math.floor(from / grain) * grain, to };
  const tail = tool === undefined ? undefined : (each: string) => each === tool;
  const totals = await selectCounts(db, { ...range, grain, section, agent, probes, names, tail }, step);

  const unsliced = { agent: agent ?? "", model: "", mode: "", catalogue: "" };
  return [...groupBy(totals, ({ bucket }) => bucket)].map(([start, group]) => ({
    from: start,
    to: start + step,
    totals: sumTotals(
      group.map((total): Total => {
        const { evidence, probe, name, subject, value } = total;
        return { ...unsliced, ...(by && { [by]: total[by] }), evidence, probe, name, subject, value };
      }),
    ),
  }));
}
