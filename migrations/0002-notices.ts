import type { CreateTableBuilder, Kysely } from "kysely";
import type { Traits } from "./0001-initial.js";

/** What processes could not record. Each writes rows of its own, and the table shards by `writer`. */
export async function up(db: Kysely<unknown>, traits: Traits): Promise<void> {
  const key = { writer: "text", hour: "bigint", kind: "text", subject: "text" } as const;
  const rest = { agent: "text", count: "bigint", last_at: "bigint" } as const;
  let table: CreateTableBuilder<string, string> = db.schema.createTable("toolsight_notices");
  for (const [column, type] of Object.entries({ ...key, ...rest })) {
    table = table.addColumn(column, type, (definition) => definition.notNull());
  }
  await table.addPrimaryKeyConstraint("toolsight_notices_key", Object.keys(key)).modifyEnd(traits.keyedTable).execute();
  await db.schema.createIndex("toolsight_notices_by_time").on("toolsight_notices").column("last_at").execute();
}
