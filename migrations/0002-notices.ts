import type { Kysely } from "kysely";
import type { Traits } from "./0001-initial.js";
import { createTable } from "./create-table.js";

/** What processes could not record. Each writes rows of its own, and the table shards by `writer`. */
export async function up(db: Kysely<unknown>, traits: Traits): Promise<void> {
  const key = { writer: "text", hour: "bigint", kind: "text", subject: "text" } as const;
  const rest = { agent: "text", count: "bigint", last_at: "bigint" } as const;
  await createTable(db, "toolsight_notices", key, rest).modifyEnd(traits.keyedTable).execute();
  await db.schema.createIndex("toolsight_notices_by_time").on("toolsight_notices").column("last_at").execute();
}
