import type { CreateTableBuilder, Kysely } from "kysely";

export type Columns = Record<string, "text" | "bigint" | "integer">;

/** No column is nullable. Released migrations rest on this, so what it makes must not change. */
export function createTable(
  db: Kysely<unknown>,
  name: string,
  key: Columns,
  rest: Columns,
): CreateTableBuilder<string, string> {
  let builder: CreateTableBuilder<string, string> = db.schema.createTable(name);
  for (const [column, type] of Object.entries({ ...key, ...rest })) {
    builder = builder.addColumn(column, type, (definition) => definition.notNull());
  }
  return builder.addPrimaryKeyConstraint(`${name}_key`, Object.keys(key));
}
