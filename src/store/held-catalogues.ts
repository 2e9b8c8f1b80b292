import { heldIn } from "../measure/collections.js";
import { type Db, inChunks } from "./schema.js";

/** By transaction, the catalogues that it has found in the store. */
const found = new WeakMap<Db, Set<string>>();

/** Those that the store has not. A process may remember one all the same, as after a rollback or a restore. */
export async function lackingCatalogues(db: Db, ids: string[]): Promise<string[]> {
  const held = heldIn(found, db, () => new Set<string>());
  const rows = await inChunks(new Set(ids.filter((id) => !held.has(id))), (chunk) =>
    db.selectFrom("toolsight_catalogues").select("id").where("id", "in", chunk).execute(),
  );
  for (const { id } of rows) held.add(id);
  return ids.filter((id) => !held.has(id));
}
