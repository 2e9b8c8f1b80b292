import { sql } from "kysely";
import { auditedTally } from "../measure/estimate.js";
import type { Exchange } from "../measure/exchange.js";
import { END_OF_TIME, positionAt, timeAt } from "../measure/order.js";
import { tallyExchange } from "../measure/scoring.js";
import { type CountName, type Tally, type Total } from "../measure/tally.js";
import { MINUTE } from "../measure/time.js";
import { type Db, decode, inChunks, type RollupRow } from "./schema.js";
import type { Selection } from "./store.js";
import type { TurnRow } from "./workspace.js";

export const FINEST_GRAIN = 5 * MINUTE;
/** Coarsest first. Buckets start at multiples of their length, in UTC. */
export const GRAINS = [24 * 60 * MINUTE, 60 * MINUTE, FINEST_GRAIN];

/** Rows are kept in sections, so that a reader skips those that it has no use for. Those by tool can be many. */
export const SECTION = {
  summary: 0,
  byTool: 1,
  watched: 2,
  toolTrials: 3,
  faults: 4,
  finds: 5,
  audited: 6,
  prompts: 7,
};
const SECTIONS: Partial<Record<CountName, number>> = {
  toolRate: SECTION.byTool,
  serverRate: SECTION.byTool,
  lookalikePair: SECTION.byTool,
  confusion: SECTION.byTool,
  culprit: SECTION.byTool,
  trials: SECTION.watched,
  events: SECTION.watched,
  toolEvents: SECTION.watched,
  lists: SECTION.watched,
  toolTrials: SECTION.toolTrials,
  namedMiss: SECTION.faults,
  loop: SECTION.faults,
  removedTool: SECTION.faults,
  found: SECTION.finds,
  searched: SECTION.finds,
  prompt: SECTION.prompts,
};
/** These are read by agent alone, so their rows are filed under nothing else, and more turns share each. */
const BY_AGENT = new Set([SECTION.faults, SECTION.finds, SECTION.prompts]);
const UNSLICED = { model: "", mode: "", catalogue: "" };

function sectionOf(name: CountName): number {
  return SECTIONS[name] ?? SECTION.summary;
}

/** Every tool that a search returns has a row, and few turns would share one of five minutes. */
function grainsOf(section: number): number[] {
  return section === SECTION.finds || section === SECTION.prompts ? GRAINS.slice(0, -1) : GRAINS;
}

const SLICE = ["agent", "model", "mode", "catalogue"] as const;
const KEY = ["grain", "section", "bucket", "shard", "probe", ...SLICE, "evidence", "name", "subject"] as const;

/** Gathers a transaction's additions and subtractions, so that each row is written once. */
export class RollupChanges {
  readonly #finest = new Map<string, RollupRow>();

  add(shard: number, position: number, { slice, counts }: Tally, sign: 1 | -1): void {
    const at = { ...slice, probe: Number(slice.probe), shard, grain: 0, bucket: timeAt(position) };
    for (const [name, subject, value] of counts) {
      const section = sectionOf(name);
      const row = { ...at, section, name, subject, value: sign * value };
      merge(this.#finest, BY_AGENT.has(section) ? { ...row, ...UNSLICED, evidence: "none" } : row, FINEST_GRAIN);
    }
  }

  /** A second copy, of the turns that audits count in full. */
  addAudited(shard: number, position: number, { slice, counts }: Tally, sign: 1 | -1): void {
    const at = { ...slice, probe: 0, shard, grain: 0, bucket: timeAt(position), section: SECTION.audited };
    for (const [name, subject, value] of counts)
      merge(this.#finest, { ...at, name, subject, value: sign * value }, FINEST_GRAIN);
  }

  async write(db: Db): Promise<void> {
    const merged = new Map<string, RollupRow>();
    for (const row of this.#finest.values()) {
      if (row.value !== 0) for (const grain of grainsOf(row.section)) merge(merged, row, grain);
    }
    const rows = [...merged.values()].filter(({ value }) => value !== 0);
    await inChunks(rows, (chunk) =>
      db
        .insertInto("toolsight_rollups")
        .values(chunk)
        .onConflict((conflict) =>
          conflict.columns(KEY).doUpdateSet({ value: sql`toolsight_rollups.value + excluded.value` }),
        )
        .execute(),
    );
    if (rows.some(({ value }) => value < 0))
      await db.deleteFrom("toolsight_rollups").where("value", "=", sql.lit(0)).execute();
  }
}

function merge(rows: Map<string, RollupRow>, row: RollupRow, grain: number): void {
  const placed = { ...row, grain: grain / 1000, bucket: Math.floor(row.bucket / grain) * grain };
  const key = KEY.map((column) => placed[column]).join("\t");
  const existing = rows.get(key);
  if (existing) existing.value += row.value;
  else rows.set(key, placed);
}

interface Span {
  /** Absent for a ragged end, shorter than any bucket. */
  grain?: number;
  from: number;
  to: number;
}

/** Covers a range with as few buckets as will do. */
function spansOf(from: number, to: number, grains: number[]): Span[] {
  if (from >= to) return [];
  const [grain, ...finer] = grains;
  if (grain === undefined) return [{ from, to }];
  const [start, end] = [Math.ceil(from / grain) * grain, Math.floor(to / grain) * grain];
  if (start >= end) return spansOf(from, to, finer);
  return [...spansOf(from, start, finer), { grain, from: start, to: end }, ...spansOf(end, to, finer)];
}

export function positionsOf({ from = 0, to = END_OF_TIME }: Pick<Selection, "from" | "to">): [number, number] {
  const clamp = (time: number): number => positionAt(Math.min(Math.max(time, 0), END_OF_TIME));
  return [clamp(from), clamp(to)];
}

export function selectTotals(db: Db, selection: Selection, byTool: boolean): Promise<Total[]> {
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
export async function selectSections(db: Db, selection: Selection, sections: [number, ...number[]]): Promise<Total[]> {
  const [from, to] = positionsOf(selection);
  const totals: Total[][] = [];
  for (const span of spansOf(timeAt(from), timeAt(to), grainsOf(sections[0]))) {
    if (span.grain === undefined) totals.push(await selectRaggedEnd(db, span, selection, sections));
    else for (const section of sections) totals.push(await selectBuckets(db, span, selection, section));
  }
  return totals.flat();
}

async function selectBuckets(db: Db, span: Span, { agent, probes }: Selection, section: number): Promise<Total[]> {
  // Counts by tool are split by agent alone, so the database adds up the rest.
  const byTool = section === SECTION.byTool;
  const columns = [...(byTool ? (["agent"] as const) : SLICE), "evidence", "name", "subject"] as const;
  const rows = await db
    .selectFrom("toolsight_rollups")
    .select(columns)
    .select((eb) => eb.fn.sum<number>("value").as("value"))
    .where((eb) => eb.and({ grain: (span.grain ?? 0) / 1000, section, probe: Number(probes), agent }))
    .where("bucket", ">=", span.from)
    .where("bucket", "<", span.to)
    .groupBy(columns)
    .execute();
  const unsliced = byTool ? UNSLICED : {};
  return rows.map((row) => ({ ...row, ...unsliced, probe: probes }));
}

async function selectRaggedEnd(db: Db, span: Span, { agent, probes }: Selection, sections: number[]): Promise<Total[]> {
  const [from, to] = positionsOf(span);
  const bodies = (table: "toolsight_turns" | "toolsight_exchanges"): Promise<{ body: string }[]> =>
    db.selectFrom(table).select("body").where("position", ">=", from).where("position", "<", to).execute();
  const turns = (await bodies("toolsight_turns")).map(({ body }) => decode<TurnRow>(body));
  const isAudited = sections.includes(SECTION.audited);
  const exchanges = isAudited || sections.includes(SECTION.finds) ? [] : await bodies("toolsight_exchanges");
  const tallies = [
    ...turns.flatMap(({ tally, audited }) => (isAudited ? audited && tally && auditedTally(tally) : tally) ?? []),
    ...exchanges.map(({ body }) => tallyExchange(decode<Exchange>(body))),
  ];
  return tallies
    .filter(({ slice }) => slice.probe === probes && (agent === undefined || slice.agent === agent))
    .flatMap(({ slice, counts }) => counts.map(([name, subject, value]) => ({ ...slice, name, subject, value })))
    .filter(({ name }) => isAudited || sections.includes(sectionOf(name)));
}

/** The finest buckets that hold a count of the summary, newest first, each cut to the selection's range. */
export async function* newestBuckets(
  db: Db,
  selection: Selection,
  name: CountName,
  subject: string,
  [grain, ...finer]: number[] = GRAINS,
): AsyncGenerator<Span> {
  const { from = 0, to = END_OF_TIME, agent, probes } = selection;
  if (grain === undefined) return yield { from, to };
  const rows = await db
    .selectFrom("toolsight_rollups")
    .select("bucket")
    .distinct()
    .where((eb) =>
      eb.and({ grain: grain / 1000, section: SECTION.summary, probe: Number(probes), agent, name, subject }),
    )
    .where("bucket", ">", Math.floor(from) - grain)
    .where("bucket", "<", Math.ceil(to))
    .orderBy("bucket", "desc")
    .execute();
  for (const { bucket } of rows) {
    const within = { ...selection, from: Math.max(from, bucket), to: Math.min(to, bucket + grain) };
    yield* newestBuckets(db, within, name, subject, finer);
  }
}

/** The start of the first of the finest buckets, since `from`, that holds a turn of this agent and catalogue. */
export async function firstBucket(
  db: Db,
  slice: Pick<RollupRow, "agent" | "catalogue">,
  from: number,
): Promise<number | undefined> {
  let start = Math.floor(from / (GRAINS[0] ?? 1)) * (GRAINS[0] ?? 1);
  for (const grain of GRAINS) {
    const row = await db
      .selectFrom("toolsight_rollups")
      .select("bucket")
      .where((eb) => eb.and({ ...slice, grain: grain / 1000, section: SECTION.summary, probe: 0, name: "turns" }))
      .where("bucket", ">=", start)
      .orderBy("bucket")
      .limit(1)
      .executeTakeFirst();
    if (!row) return undefined;
    start = row.bucket;
  }
  return start;
}
