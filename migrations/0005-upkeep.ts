import type { Kysely } from "kysely";
import type { Traits } from "./0001-initial.js";
import { createTable } from "./create-table.js";

const PAGE = 500;

type Labels = Kysely<{
  toolsight_labels: { id: string; position: number; digest: string; body: string; reference: string };
}>;

/** What must be remembered of data that is deleted, and the indexes that find what is to go. */
export async function up(db: Kysely<unknown>, { keyedTable }: Traits): Promise<void> {
  const addText = (table: string, name: string): { execute: () => Promise<void> } =>
    db.schema.alterTable(table).addColumn(name, "text", (column) => column.notNull().defaultTo(""));
  const tombstone = { position: "bigint", until: "bigint" } as const;
  const statements = [
    createTable(db, "toolsight_tombstones", { token: "text" }, tombstone).modifyEnd(keyedTable),
    db.schema.createIndex("toolsight_tombstones_by_time").on("toolsight_tombstones").column("position"),
    createTable(db, "toolsight_uses", { catalogue: "text" }, { position: "bigint" }).modifyEnd(keyedTable),
    db.schema.createIndex("toolsight_uses_by_time").on("toolsight_uses").column("position"),
    addText("toolsight_members", "tally"),
    addText("toolsight_labels", "reference"),
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the table as this migration leaves it
    { execute: () => fillReferences(db as Labels) },
    db.schema.createIndex("toolsight_revisions_by_time").on("toolsight_labels").column("position"),
    db.schema.createIndex("toolsight_revisions_by_reference").on("toolsight_labels").column("reference"),
  ];
  for (const statement of statements) await statement.execute();
}

/** Not in SQL, since PostgreSQL cannot read JSON that holds `\u0000` or half a surrogate pair. */
async function fillReferences(db: Labels): Promise<void> {
  const key = ["id", "position", "digest"] as const;
  const ordered = db.selectFrom("toolsight_labels").selectAll().orderBy("id").orderBy("position").orderBy("digest");
  for (let page = ordered; ; ) {
    const rows = await page.limit(PAGE).execute();
    const last = rows.at(-1);
    if (!last) return;
    await db
      .insertInto("toolsight_labels")
      .values(rows.map((row) => ({ ...row, reference: String(JSON.parse(row.body).reference ?? "") })))
      .onConflict((conflict) =>
        conflict.columns(key).doUpdateSet((eb) => ({ reference: eb.ref("excluded.reference") })),
      )
      .execute();
    page = ordered.where((eb) => eb(eb.refTuple(...key), ">", eb.tuple(last.id, last.position, last.digest)));
  }
}
