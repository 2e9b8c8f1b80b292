import { type Kysely, sql } from "kysely";
import type { Traits } from "./0001-initial.js";
import { type Columns, createTable } from "./create-table.js";

export interface Storage extends Traits {
  /** The type of a column of bytes. */
  bytes: "blob" | "bytea";
  /** A table can be kept in its primary key's index, so a wide key costs nothing more. */
  rowsLiveInIndex: boolean;
}

/**
 * Packs bodies and rollups, and puts one table of hashes in the place of three. What was derived is dropped, and is
 * derived again from `toolsight_former_exchanges` while the setting `carrying` is there. Every write of an earlier
 * version needs a table or a column that goes here, so it fails whole.
 */
export async function up(db: Kysely<unknown>, { bytes, rowsLiveInIndex, keyedTable }: Storage): Promise<void> {
  const run = (statement: string): Promise<unknown> => sql.raw(statement).execute(db);
  const packed = (name: string, key: Columns, rest: Columns): Promise<void> =>
    createTable(db, name, key, rest)
      .addColumn("body", bytes, (column) => column.notNull())
      .execute();
  /** A table that is only there to be searched by a hash, and then by position. `last` tells its rows apart. */
  const hashed = async (name: string, key: string, rest: string[], last: string): Promise<void> => {
    const columns = [`${key} bigint`, "position bigint", ...rest].map((column) => `${column} not null`).join();
    if (rowsLiveInIndex) {
      const table = `${name} (${columns}, primary key (${key}, position, ${last}))`;
      await sql`create table ${sql.raw(table)} ${keyedTable}`.execute(db);
      return;
    }
    // A primary key would hold each id a second time.
    await run(`create table ${name} (${columns})`);
    await run(`create index ${name}_by_${key} on ${name} (${key}, position)`);
    await run(`alter table ${name} replica identity full`);
  };

  await run("alter table toolsight_exchanges rename to toolsight_former_exchanges");
  await run("insert into toolsight_settings values ('carrying', '')");
  for (const name of ["links", "placements", "references", "turns", "rollups", "tags"])
    await run(`drop table toolsight_${name}`);
  await run("delete from toolsight_label_states");
  await run("create index toolsight_labels_by_reference on toolsight_label_states (reference)");

  // The former table still has the usual names of this key and this index.
  await run(`create table toolsight_exchanges (
    id text not null, position bigint not null, body ${bytes} not null,
    constraint toolsight_exchanges_by_id primary key (id))`);
  await run("create index toolsight_exchanges_by_position on toolsight_exchanges (position)");

  const turn = { position: "bigint", agent: "text", probe: "integer", outcome: "text" } as const;
  // The id leads, or PostgreSQL would look for each of a list of ids in each of a list of shards.
  await packed("toolsight_turns", { id: "text", shard: "integer" }, turn);
  await run("create index toolsight_turns_by_time on toolsight_turns (position)");
  await run("create index toolsight_turns_by_agent on toolsight_turns (agent, position)");

  // These shard by `bucket`, `number`, `key` and `shard`.
  const cell = { grain: "integer", section: "integer", bucket: "bigint", probe: "integer", agent: "text" } as const;
  await packed("toolsight_rollups", cell, {});
  await packed("toolsight_journal", { number: "integer" }, { size: "integer" });

  await hashed("toolsight_lookups", "key", ["role smallint", "target text"], "target");
  await hashed("toolsight_tags", "tag", ["shard integer", "probe integer", "turn_id text", "agent text"], "turn_id");

  if (rowsLiveInIndex) return;
  // Their rows are written again and again, and the default lets a fifth of a table be dead ones.
  for (const name of ["turns", "rollups"])
    await run(`alter table toolsight_${name} set (autovacuum_vacuum_scale_factor = 0.02)`);
}
