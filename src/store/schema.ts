import type { Kysely } from "kysely";
import type { Evidence } from "../measure/assessment.js";
import type { Member } from "../measure/audit.js";
import type { CountName } from "../measure/tally.js";
import type { NoticeKind } from "../support/health.js";

export interface RollupRow {
  /** The length of the bucket in seconds, and its start in epoch milliseconds. */
  grain: number;
  bucket: number;
  section: number;
  shard: number;
  probe: number;
  agent: string;
  model: string;
  mode: string;
  catalogue: string;
  evidence: Evidence;
  name: CountName;
  subject: string;
  value: number;
}

export interface LinkRow {
  token: string;
  /**
   * `mark`: the exchange bears the token, at its own position. `seek`: it looks for the token, up to that position.
   * `next`: the token is the id of an exchange, and this one opens the turn after it.
   */
  role: "mark" | "seek" | "next";
  position: number;
  exchange_id: string;
}

export interface PlacementRow {
  exchange_id: string;
  previous_id: string;
  turn_id: string;
}

export interface ReferenceRow {
  reference: string;
  /** What `target` is the id of. */
  kind: "turn" | "secondary_turn" | "label";
  target: string;
  position: number;
}

export interface LabelStateRow {
  id: string;
  reference: string;
  position: number;
  status: "joined" | "pending" | "ambiguous";
  turn_id: string;
}

/** How often one process could not record something, in one hour. Times are epoch milliseconds. */
export interface NoticeRow {
  writer: string;
  hour: number;
  kind: NoticeKind;
  /** The reason of a drop, or the path of an endpoint. */
  subject: string;
  /** The process's `agent` option. */
  agent: string;
  count: number;
  last_at: number;
}

export interface MemberRow extends Omit<Member, "id"> {
  shard: number;
  turn_id: string;
}

export interface TagRow {
  tag: string;
  position: number;
  shard: number;
  turn_id: string;
  agent: string;
  probe: number;
}

/** No column is nullable: an absent id is the empty string. The tables are prefixed so as to share a database. */
export interface Tables {
  toolsight_migrations: { name: string };
  toolsight_settings: { name: string; value: string };
  toolsight_exchanges: { id: string; position: number; body: string };
  toolsight_labels: { id: string; position: number; digest: string; body: string };
  toolsight_catalogues: { id: string; body: string };
  toolsight_definitions: { hash: string; body: string };
  toolsight_links: LinkRow;
  toolsight_placements: PlacementRow;
  toolsight_references: ReferenceRow;
  toolsight_label_states: LabelStateRow;
  toolsight_turns: {
    shard: number;
    id: string;
    position: number;
    agent: string;
    probe: number;
    outcome: string;
    body: string;
  };
  toolsight_rollups: RollupRow;
  toolsight_notices: NoticeRow;
  toolsight_audits: { number: number; body: string };
  toolsight_members: MemberRow;
  toolsight_tags: TagRow;
  /** `until` is in epoch milliseconds. */
  toolsight_claims: { shard: number; turn_id: string; reviewer: string; until: number };
}

export const DERIVED_TABLES = [
  "toolsight_links",
  "toolsight_placements",
  "toolsight_references",
  "toolsight_label_states",
  "toolsight_turns",
  "toolsight_rollups",
  "toolsight_tags",
] as const;

export type Db = Kysely<Tables>;

export async function selectShards(db: Db): Promise<number> {
  const setting = db.selectFrom("toolsight_settings").select("value").where("name", "=", "shards");
  return Number((await setting.executeTakeFirstOrThrow()).value);
}

/** Reads JSON that the store itself wrote. */
// oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- the one place where stored JSON gets its type
export function decode<T>(body: string): T {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion
  return JSON.parse(body) as T;
}

/** Keeps a statement of any of our tables within both databases' limits on parameters. */
const ROWS_PER_STATEMENT = 500;
/** Large statements come in few sizes, since SQLite keeps each one compiled, at up to a megabyte. */
const SIZE_STEP = 50;

/** Runs one statement for each slice of `items`, and none when there are none. */
export async function inChunks<T, R>(items: Iterable<T>, run: (chunk: T[]) => Promise<R[]>): Promise<R[]> {
  const all = [...items];
  const results: R[][] = [];
  for (let start = 0; start < all.length; ) {
    const left = all.length - start;
    const size = left < SIZE_STEP ? left : Math.min(left - (left % SIZE_STEP), ROWS_PER_STATEMENT);
    results.push(await run(all.slice(start, start + size)));
    start += size;
  }
  return results.flat();
}
