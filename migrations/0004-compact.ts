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

  await run("alter table toolsight_exchanges rename to toolsight_former_exchanges");
  await run("insert into toolsight_settings values ('carrying', '')");
  for (const name of ["links", "placements", "references", "turns", "rollups"])
    await run(`drop table toolsight_${name}`);
  for (const name of ["tags", "label_states"]) await run(`delete from toolsight_${name}`);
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

  // These shard by `bucket`, `number` and `key`.
  const cell = { grain: "integer", section: "integer", bucket: "bigint", probe: "integer", agent: "text" } as const;
  await packed("toolsight_rollups", cell, {});
  await packed("toolsight_journal", { number: "integer" }, { size: "integer" });

  const lookup = "key bigint not null, position bigint not null, role smallint not null, target text not null";
  if (rowsLiveInIndex) {
    await sql`create table toolsight_lookups (${sql.raw(lookup)}, primary key (key, position, target)) ${keyedTable}`.execute(
      db,
    );
  } else {
    // A primary key would hold each target a second time.
    await run(`create table toolsight_lookups (${lookup})`);
    await run("create index toolsight_lookups_by_key on toolsight_lookups (key, position)");
    await run("alter table toolsight_lookups replica identity full");
    // Their rows are written again and again, and the default lets a fifth of a table be dead ones.
    for (const name of ["turns", "rollups"])
      await run(`alter table toolsight_${name} set (autovacuum_vacuum_scale_factor = 0.02)`);
  }
}
