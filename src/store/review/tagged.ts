import type { SelectQueryBuilder } from "kysely";
import { KEY } from "../lookups.js";
import { positionsOf } from "../rollups.js";
import type { Db, Tables } from "../schema.js";
import type { Selection } from "../store.js";

export function taggedTurns(
  db: Db,
  tag: string,
  selection: Selection,
): SelectQueryBuilder<Tables, "toolsight_tags", object> {
  const [from, to] = positionsOf(selection);
  return db
    .selectFrom("toolsight_tags")
    .where((eb) => eb.and({ tag: KEY.tag(tag), probe: Number(selection.probes), agent: selection.agent }))
    .where("position", ">=", from)
    .where("position", "<", to);
}
