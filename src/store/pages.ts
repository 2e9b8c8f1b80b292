import type { SelectQueryBuilder } from "kysely";
import type { Positioned } from "../measure/order.js";
import { PACKED, unpackRows } from "./bodies.js";
import type { Db, Tables } from "./schema.js";

const PAGE = 1000;

export type TimedTable = "toolsight_turns" | "toolsight_exchanges" | "toolsight_labels";
type PackedTable = Exclude<TimedTable, "toolsight_labels">;

/** The ids and positions that come after one row, oldest first, up to but without the position `to`. */
export function rowsAfter<Table extends TimedTable>(
  db: Db,
  table: Table,
  { position, id }: Positioned,
  to: number,
): SelectQueryBuilder<Tables, Table, Positioned> {
  return db
    .selectFrom<TimedTable>(table)
    .select(["id", "position"])
    .where("position", ">=", position)
    .where("position", "<", to)
    .where((eb) => eb("position", ">", position).or("id", ">", id))
    .orderBy("position")
    .orderBy("id");
}

/** The turns or exchanges that come before one, newest first, back to the position `from`. `agent` is for turns. */
export async function pageBefore<Row>(
  db: Db,
  table: PackedTable,
  { position, id }: Positioned,
  { from, size, agent }: { from: number; size: number; agent?: string },
): Promise<Row[]> {
  const rows = await db
    .selectFrom(table)
    .select(PACKED)
    .where((eb) => eb.and({ agent }))
    .where("position", ">=", from)
    .where("position", "<=", position)
    .where((eb) => eb("position", "<", position).or("id", "<", id))
    .orderBy("position", "desc")
    .orderBy("id", "desc")
    .limit(size)
    .execute();
  return unpackRows(db, rows);
}

/** All of a range of positions, newest first, and never many in memory. */
export async function* pagesByTime<Row extends Positioned>(
  db: Db,
  table: PackedTable,
  [from, to]: [number, number],
  agent?: string,
  size: number = PAGE,
): AsyncGenerator<Row[]> {
  for (let before: Positioned | undefined = { position: to, id: "" }; before; ) {
    const page: Row[] = await pageBefore(db, table, before, { from, size, agent });
    yield page;
    before = page[size - 1];
  }
}
