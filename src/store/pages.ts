import type { Positioned } from "../measure/order.js";
import { PACKED, unpackRows } from "./bodies.js";
import { type Db } from "./schema.js";

const PAGE = 1000;

/** The turns or exchanges of a range of positions, newest first, and never many in memory. `agent` is for turns. */
export async function* pagesByTime<Row extends Positioned>(
  db: Db,
  table: "toolsight_turns" | "toolsight_exchanges",
  [from, to]: [number, number],
  agent?: string,
  size: number = PAGE,
): AsyncGenerator<Row[]> {
  for (let before: Positioned | undefined = { position: to, id: "" }; before; ) {
    const { position, id }: Positioned = before;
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
    const page: Row[] = await unpackRows(db, rows);
    yield page;
    before = page[size - 1];
  }
}
