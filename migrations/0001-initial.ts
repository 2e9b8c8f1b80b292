import { type CreateTableBuilder, type Kysely, type RawBuilder, sql } from "kysely";

/** What a migration may ask of the database that it runs on. */
export interface Traits {
  /** Ends a `create table` whose rows are small and are found by their key. */
  keyedTable: RawBuilder<unknown>;
  shards: number;
}

type Columns = Record<string, "text" | "bigint" | "integer">;

export async function up(db: Kysely<unknown>, traits: Traits): Promise<void> {
  const table = (name: string, key: Columns, rest: Columns = {}): CreateTableBuilder<string, string> => {
    let builder: CreateTableBuilder<string, string> = db.schema.createTable(name);
    for (const [column, type] of Object.entries({ ...key, ...rest })) {
      builder = builder.addColumn(column, type, (definition) => definition.notNull());
    }
    return builder.addPrimaryKeyConstraint(`${name}_key`, Object.keys(key));
  };
  const keyed = (name: string, key: Columns, rest?: Columns): CreateTableBuilder<string, string> =>
    table(name, key, rest).modifyEnd(traits.keyedTable);

  const statements = [
    keyed("toolsight_settings", { name: "text" }, { value: "text" }),

    // Facts, never changed. Each shards by the first column of its key.
    table("toolsight_exchanges", { id: "text" }, { position: "bigint", body: "text" }),
    table("toolsight_labels", { id: "text", position: "bigint", digest: "text" }, { body: "text" }),
    table("toolsight_catalogues", { id: "text" }, { body: "text" }),
    table("toolsight_definitions", { hash: "text" }, { body: "text" }),

    // Look-ups, derived. Each shards by the first column of its key.
    keyed("toolsight_links", { token: "text", role: "text", position: "bigint", exchange_id: "text" }),
    keyed("toolsight_placements", { exchange_id: "text" }, { previous_id: "text", turn_id: "text" }),
    keyed("toolsight_references", { reference: "text", kind: "text", target: "text" }, { position: "bigint" }),
    keyed(
      "toolsight_label_states",
      { id: "text" },
      { reference: "text", position: "bigint", status: "text", turn_id: "text" },
    ),

    // Turns and their rollups, derived. They share `shard`.
    table(
      "toolsight_turns",
      { shard: "integer", id: "text" },
      { position: "bigint", agent: "text", probe: "integer", outcome: "text", body: "text" },
    ),
    keyed(
      "toolsight_rollups",
      {
        grain: "integer",
        section: "integer",
        bucket: "bigint",
        shard: "integer",
        probe: "integer",
        agent: "text",
        model: "text",
        mode: "text",
        catalogue: "text",
        evidence: "text",
        name: "text",
        subject: "text",
      },
      { value: "bigint" },
    ),

    db.schema.createIndex("toolsight_exchanges_by_time").on("toolsight_exchanges").column("position"),
    db.schema.createIndex("toolsight_turns_by_time").on("toolsight_turns").column("position"),
    db.schema.createIndex("toolsight_turns_by_agent").on("toolsight_turns").columns(["agent", "position"]),
    db.schema
      .createIndex("toolsight_labels_unjoined")
      .on("toolsight_label_states")
      .column("position")
      .where(sql.ref("turn_id"), "=", ""),
    db.schema.createIndex("toolsight_rollups_emptied").on("toolsight_rollups").column("value").where("value", "=", 0),
  ];
  for (const statement of statements) await statement.execute();

  await sql`insert into toolsight_settings values ('shards', ${String(traits.shards)})`.execute(db);
}
