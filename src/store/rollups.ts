import { flatMap, heldIn } from "../measure/collections.js";
import { auditedTally } from "../measure/estimate.js";
import type { Exchange } from "../measure/exchange.js";
import { END_OF_TIME, positionAt, timeAt } from "../measure/order.js";
import { tallyExchange } from "../measure/scoring.js";
import type { CountName, Tally, Total } from "../measure/tally.js";
import { selectJournal } from "./journal.js";
import { pagesByTime } from "./pages.js";
import type { Db } from "./schema.js";
import { facetIn, GRAINS, grainsOf, SECTION, sectionOf } from "./sections.js";
import { type Span, spansOf } from "./spans.js";
import type { Selection } from "./store.js";
import { facetKey, Sums, type Wanted } from "./sums.js";
import { sumsReader } from "./sums-reader.js";
import type { TurnRow } from "./workspace.js";

export { FINEST_GRAIN, GRAINS, SECTION } from "./sections.js";

/** The buckets of one grain and section that start from `from` and before `to`. */
export interface CountQuery extends Wanted, Partial<Selection> {
  grain: number;
  section: number;
  /** -1 takes them away. */
  sign?: number;
}

export interface BucketTotal extends Total {
  bucket: number;
}

/** Sums kept apart by agent, and by whatever else is asked. */
class Gathering {
  readonly #parts = new Map<string, { bucket: number; probe: boolean; agent: string; sums: Sums }>();

  of(agent: string, probe: boolean, bucket = 0): Sums {
    const key = `${bucket} ${probe} ${agent}`;
    return heldIn(this.#parts, key, () => ({ bucket, probe, agent, sums: new Sums() })).sums;
  }

  /** Oldest first. */
  totals(): { bucket: number; totals: Total[] }[] {
    const parts = [...this.#parts.values()].sort((a, b) => a.bucket - b.bucket);
    return parts.map(({ bucket, probe, agent, sums }) => ({ bucket, totals: sums.totals(agent, probe) }));
  }
}

/** Adds what the rollups and the journal hold. `placeOf` gives the bucket to gather a bucket's counts under. */
async function gather(db: Db, query: CountQuery, into: Gathering, placeOf: (bucket: number) => number): Promise<void> {
  const { grain, section, from = 0, to = END_OF_TIME, agent, probes, sign } = query;
  const probe = probes === undefined ? undefined : Number(probes);
  const rows = await db
    .selectFrom("toolsight_rollups")
    .select(["bucket", "probe", "agent", "body"])
    .where((eb) => eb.and({ grain: grain / 1000, section, probe, agent }))
    .where("bucket", ">=", Math.ceil(from))
    .where("bucket", "<", Math.ceil(to))
    .execute();
  const read = sumsReader(db);
  for (const row of rows) into.of(row.agent, row.probe === 1, placeOf(row.bucket)).merge(read(row.body), query, sign);

  for (const entry of grainsOf(section).includes(grain) ? await selectJournal(db) : []) {
    const bucket = Math.floor(entry.bucket / grain) * grain;
    if (entry.section !== section || bucket < from || bucket >= to) continue;
    if (entry.agent !== (agent ?? entry.agent) || entry.probe !== (probe ?? entry.probe)) continue;
    into.of(entry.agent, entry.probe === 1, placeOf(bucket)).merge(entry.sums, query, sign);
  }
}

/** The counts of each bucket, oldest first. With a `step`, buckets are added up to ones of that length. */
export async function selectCounts(db: Db, query: CountQuery, step: number = query.grain): Promise<BucketTotal[]> {
  const gathering = new Gathering();
  await gather(db, query, gathering, (bucket) => Math.floor(bucket / step) * step);
  return flatMap(gathering.totals(), ({ bucket, totals }) => totals.map((total) => Object.assign(total, { bucket })));
}

export function positionsOf({ from = 0, to = END_OF_TIME }: Pick<Selection, "from" | "to">): [number, number] {
  const clamp = (time: number): number => positionAt(Math.min(Math.max(time, 0), END_OF_TIME));
  return [clamp(from), clamp(to)];
}

export function selectTotals(db: Db, selection: Selection & Wanted, byTool: boolean): Promise<Total[]> {
  return selectSections(db, selection, byTool ? [SECTION.summary, SECTION.byTool] : [SECTION.summary]);
}

export function selectAuditedTotals(db: Db, selection: Selection): Promise<Total[]> {
  return selectSections(db, selection, [SECTION.audited]);
}

export async function selectFaultTotals(db: Db, selection: Selection): Promise<Total[]> {
  const faults = await selectSections(db, selection, [SECTION.faults]);
  return [...faults, ...(await selectSections(db, selection, [SECTION.finds]))];
}

/**
 * Exact for any range: whole buckets come from rollups, and the few minutes at each end from the turns themselves.
 * The sections must have the same grains.
 */
export async function selectSections(
  db: Db,
  selection: Selection & Wanted,
  sections: [number, ...number[]],
): Promise<Total[]> {
  const [start, end] = positionsOf(selection);
  const gathering = new Gathering();
  for (const { grain, ...span } of spansOf(timeAt(start), timeAt(end), grainsOf(sections[0]))) {
    const part = { ...selection, ...span };
    if (grain === undefined) await gatherRaggedEnd(db, part, sections, gathering);
    else for (const section of sections) await gather(db, { ...part, grain, section }, gathering, () => 0);
  }
  return flatMap(gathering.totals(), ({ totals }) => totals);
}

async function gatherRaggedEnd(
  db: Db,
  selection: Selection & Wanted & Pick<Span, "sign">,
  sections: number[],
  into: Gathering,
): Promise<void> {
  const { agent, probes, sign } = selection;
  const byAgent = new Map<string, Sums>();
  const isAudited = sections.includes(SECTION.audited);
  const add = ({ slice, counts }: Tally): void => {
    if (slice.probe !== probes || slice.agent !== (agent ?? slice.agent)) return;
    const sums = heldIn(byAgent, slice.agent, () => new Sums());
    const facets = new Map(sections.map((section) => [section, facetKey(facetIn(section, slice))]));
    for (const { 0: name, 1: subject, 2: value } of counts) {
      const facet = facets.get(isAudited ? SECTION.audited : sectionOf(name));
      if (facet !== undefined) sums.add(facet, name, subject, value);
    }
  };
  const range = positionsOf(selection);
  const paging = { agent, containing: isAudited ? '"audited"' : undefined };
  for await (const page of pagesByTime<TurnRow>(db, "toolsight_turns", range, paging)) {
    for (const { tally, audited } of page)
      if (tally && (audited || !isAudited)) add(isAudited ? auditedTally(tally) : tally);
  }
  if (sections.includes(SECTION.summary) || sections.includes(SECTION.faults)) {
    for await (const page of pagesByTime<Exchange>(db, "toolsight_exchanges", range))
      for (const exchange of page) add(tallyExchange(exchange));
  }
  for (const [each, sums] of byAgent) into.of(each, probes).merge(sums.packed(), selection, sign);
}

/** The finest buckets that hold a count of the summary, newest first, each cut to the selection's range. */
export async function* newestBuckets(
  db: Db,
  selection: Selection,
  name: CountName,
  subject: string,
  [grain, ...finer]: number[] = GRAINS,
): AsyncGenerator<Span> {
  const { from = 0, to = END_OF_TIME } = selection;
  if (grain === undefined) return yield { from, to };
  const wanted = { section: SECTION.summary, names: [name], tail: (tail: string) => tail === subject };
  const totals = await selectCounts(db, { ...selection, ...wanted, grain, from: Math.floor(from) - grain + 1 });
  for (const bucket of new Set(totals.map((total) => total.bucket).reverse())) {
    const within = { ...selection, from: Math.max(from, bucket), to: Math.min(to, bucket + grain) };
    yield* newestBuckets(db, within, name, subject, finer);
  }
}

/** The start of the first of the finest buckets, since `from`, that holds a turn of this agent and catalogue. */
export async function firstBucket(
  db: Db,
  { agent, catalogue }: Pick<Total, "agent" | "catalogue">,
  from: number,
): Promise<number | undefined> {
  let span: Span = { from: Math.floor(from / (GRAINS[0] ?? 1)) * (GRAINS[0] ?? 1), to: END_OF_TIME };
  for (const grain of GRAINS) {
    const totals = await selectCounts(db, {
      ...span,
      grain,
      section: SECTION.summary,
      names: ["turns"],
      agent,
      probes: false,
    });
    const first = totals.find((total) => total.catalogue === catalogue);
    if (!first) return undefined;
    span = { from: first.bucket, to: first.bucket + grain };
  }
  return span.from;
}
