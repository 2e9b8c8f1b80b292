/**
 * Changes to the rollups that are yet to be folded into them. To rewrite the rows of a busy day takes milliseconds, so
 * a write only adds a row here, and readers add the journal to what they find.
 */
import { flatMap } from "../measure/collections.js";
import { pack, unpack } from "./packing.js";
import { type Db, decode, type RollupRow } from "./schema.js";
import type { PackedSums } from "./sums.js";

/** Each reader reads it all. */
const MAX_CHARACTERS = 500_000;
const MAX_ROWS = 100;

/** What to add to a bucket of the section's finest grain, and to the longer ones that hold it. */
export interface Entry extends Omit<RollupRow, "grain" | "body"> {
  sums: PackedSums;
}

/** By transaction. */
const read = new WeakMap<Db, Entry[]>();

export async function selectJournal(db: Db): Promise<Entry[]> {
  let entries = read.get(db);
  if (!entries) {
    const rows = await db.selectFrom("toolsight_journal").select("body").execute();
    read.set(db, (entries = flatMap(rows, ({ body }) => decode<Entry[]>(unpack(body)))));
  }
  return entries;
}

/** Returns false, and adds nothing, if there is no room. */
export async function appendToJournal(db: Db, entries: Entry[]): Promise<boolean> {
  const json = JSON.stringify(entries);
  const rows = await db.selectFrom("toolsight_journal").select("size").execute();
  const size = rows.reduce((total, row) => total + row.size, json.length);
  if (size > MAX_CHARACTERS || rows.length >= MAX_ROWS) return false;
  read.delete(db);
  await db
    .insertInto("toolsight_journal")
    .values({ number: rows.length, size: json.length, body: pack(json) })
    .execute();
  return true;
}

/** Empties it, and returns what it held. */
export async function takeJournal(db: Db): Promise<Entry[]> {
  read.delete(db);
  const rows = await db.deleteFrom("toolsight_journal").returning("body").execute();
  return flatMap(rows, ({ body }) => decode<Entry[]>(unpack(body)));
}
