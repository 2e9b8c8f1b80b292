import { type Kysely, sql } from "kysely";
import type { Traits } from "./0001-initial.js";
import { type Columns, createTable } from "./create-table.js";

export async function up(db: Kysely<unknown>, traits: Traits): Promise<void> {
  const keyed = (name: string, key: Columns, rest: Columns): Promise<void> =>
    createTable(db, name, key, rest).modifyEnd(traits.keyedTable).execute();
  const turn = { shard: "integer", turn_id: "text" } as const;

  // Facts, never changed. Members share `shard` with their turns.
  await keyed("toolsight_audits", { number: "integer" }, { body: "text" });
  await keyed("toolsight_members", turn, { position: "bigint", agent: "text", audit: "integer", stratum: "text" });
  await db.schema
    .createIndex("toolsight_members_drawn")
    .on("toolsight_members")
    .column("position")
    .where(sql.ref("stratum"), "!=", "known")
    .execute();

  // Derived: finds the few turns of one sort among the many.
  await keyed("toolsight_tags", { tag: "text", position: "bigint", ...turn }, { agent: "text", probe: "integer" });
  // Who has a turn to review, and until when.
  await keyed("toolsight_claims", turn, { reviewer: "text", until: "bigint" });
}
