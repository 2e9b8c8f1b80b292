import type { SelectQueryBuilder } from "kysely";
import type { Positioned } from "../measure/order.js";
import { PACKED, type PackedRow, unpackRows } from "./bodies.js";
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

interface Paging {
  /** For turns only. */
  agent?: string;
  size?: number;
  /** As in `unpackRows`, so a page may be short or empty though more follow. */
  containing?: string;
}

/** The turns or exchanges that come before one, newest first, back to the position `from`. */
export function rowsBefore(
  db: Db,
  table: PackedTable,
  { position, id }: Positioned,
  { from, size, agent }: { from: number; size: number; agent?: string },
): Promise<PackedRow[]> {
  return db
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
}

/** All of a range of positions, newest first, and never many in memory. */
export async function* pagesByTime<Row>(
  db: Db,
  table: PackedTable,
  [from, to]: [number, number],
  { agent, size = PAGE, containing }: Paging = {},
): AsyncGenerator<Row[]> {
  for (let before: Positioned | undefined = { position: to, id: "" }; before; ) {
    const page: PackedRow[] = await rowsBefore(db, table, before, { from, size, agent });
    yield await unpackRows(db, page, containing);
    before = page[size - 1];
  }
}
