import type { Generated, Kysely } from "kysely";
import type { Member } from "../measure/audit.js";
import type { NoticeKind } from "../support/health.js";

export interface RollupRow {
  /** The length of the bucket in seconds, and its start in epoch milliseconds. */
  grain: number;
  bucket: number;
  section: number;
  probe: number;
  agent: string;
  body: Uint8Array;
}

export interface LookupRow {
  /** A signed integer of 64 bits, in decimal. */
  key: string;
  position: number;
  role: number;
  /** The id of an exchange. */
  target: string;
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
  /** Its hash, like the key of a lookup. */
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
  toolsight_exchanges: { id: string; position: number; body: Uint8Array };
  toolsight_labels: { id: string; position: number; digest: string; body: string; reference: string };
  toolsight_catalogues: { id: string; body: string };
  toolsight_definitions: { hash: string; body: string };
  toolsight_lookups: LookupRow;
  toolsight_label_states: LabelStateRow;
  toolsight_turns: {
    shard: number;
    id: string;
    position: number;
    agent: string;
    probe: number;
    outcome: string;
    body: Uint8Array;
  };
  toolsight_rollups: RollupRow;
  /** `size` is that of the body before it was packed. */
  toolsight_journal: { number: number; size: number; body: Uint8Array };
  toolsight_notices: NoticeRow;
  toolsight_audits: { number: number; body: string };
  /** `tally` is empty until the turn is pruned. */
  toolsight_members: MemberRow & { tally: Generated<string> };
  toolsight_tags: TagRow;
  /** `until` is in epoch milliseconds. */
  toolsight_claims: { shard: number; turn_id: string; reviewer: string; until: number };
  /** `position` is that of the erasure. What goes by the token is turned away up to the position `until`. */
  toolsight_tombstones: { token: string; position: number; until: number };
  /** The start of the last day on which an exchange named the catalogue. */
  toolsight_uses: { catalogue: string; position: number };
}

export const DERIVED_TABLES = [
  "toolsight_lookups",
  "toolsight_label_states",
  "toolsight_turns",
  "toolsight_rollups",
  "toolsight_journal",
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
