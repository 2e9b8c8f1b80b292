import type { Exchange } from "../../measure/exchange.js";
import { type Db, inChunks } from "../schema.js";
import { startOfDay } from "./horizons.js";

/** Notes the last day on which each catalogue was used, before which it must not be deleted. */
export async function noteUses(db: Db, exchanges: Exchange[]): Promise<void> {
  const latest = new Map<string, number>();
  for (const { catalogues, position } of exchanges)
    for (const id of catalogues) latest.set(id, Math.max(position, latest.get(id) ?? 0));
  await inChunks(latest, async (chunk) => {
    const ids = chunk.map(([id]) => id);
    // Read first, since a row changes only once a day, and on Citus a write costs a commit on its worker.
    const held = await db.selectFrom("toolsight_uses").selectAll().where("catalogue", "in", ids).execute();
    const days = new Map(held.map(({ catalogue, position }) => [catalogue, position]));
    const rows = chunk
      .map(([catalogue, position]) => ({ catalogue, position: startOfDay(position) }))
      .filter(({ catalogue, position }) => position > (days.get(catalogue) ?? -1));
    if (rows.length === 0) return [];
    return db
      .insertInto("toolsight_uses")
      .values(rows)
      .onConflict((conflict) =>
        conflict.column("catalogue").doUpdateSet((eb) => ({ position: eb.ref("excluded.position") })),
      )
      .execute();
  });
}
