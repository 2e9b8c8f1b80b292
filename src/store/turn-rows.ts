import type { SelectQueryBuilder } from "kysely";
import { PACKED, type PackedRow } from "./bodies.js";
import { positionsOf } from "./rollups.js";
import type { Db, Tables } from "./schema.js";
import type { Selection } from "./store.js";

export function newestTurns(db: Db, selection: Selection): SelectQueryBuilder<Tables, "toolsight_turns", PackedRow> {
  const [from, to] = positionsOf(selection);
  return db
    .selectFrom("toolsight_turns")
    .select(PACKED)
    .where((eb) => eb.and({ probe: Number(selection.probes), agent: selection.agent }))
    .where("position", ">=", from)
    .where("position", "<", to)
    .orderBy("position", "desc")
    .orderBy("id", "desc");
}
