import { sql } from "kysely";
import { fenceOf, IS_FENCED, KEY_TYPES, NOT_THE_COORDINATOR, ONE_CONNECTION_EACH } from "./citus-fence.js";
import type { Db } from "./schema.js";

export interface ShardKey {
  table: string;
  column: string;
  type: string;
}

/** A server that holds a part of the store. */
export interface Holder {
  address: string;
  shards: number;
  bytes: number;
}

/** So many keys for each shard are tried, to find one that falls on it. */
const TRIES_PER_SHARD = 100;

/**
 * A table shards by its column `shard` or `bucket`, or else by its first. The rule reads the catalogue, so it holds for
 * tables that are yet to come. The list of migrations stays on the coordinator.
 */
export async function shardKeys(db: Db): Promise<ShardKey[]> {
  const { rows } = await sql<ShardKey>`
    select distinct on (relname) relname as table, attname as column, format_type(atttypid, null) as type
    from pg_class join pg_attribute on attrelid = pg_class.oid and attnum > 0 and not attisdropped
    where relkind = 'r' and relnamespace = (select oid from pg_namespace where nspname = current_schema())
      and starts_with(relname, 'toolsight_') and relname <> 'toolsight_migrations'
    order by relname, array_position('{shard,bucket}', attname::text), attnum`.execute(db);
  return rows;
}

/** Throws unless this is the coordinator of a cluster that has workers. */
export async function checkCluster(db: Db): Promise<void> {
  if (!(await holds(db, "exists (select from pg_extension where extname = 'citus')"))) {
    throw new Error(
      (await holds(db, "exists (select from pg_available_extensions where name = 'citus')"))
        ? "Citus is not enabled in this database; on the coordinator and every worker, run: create extension citus"
        : "this PostgreSQL server has no Citus extension; the store works on it as it is, undistributed",
    );
  }
  if (!(await holds(db, "citus_is_coordinator() or not exists (select from pg_dist_node)"))) {
    throw new Error(NOT_THE_COORDINATOR);
  }
  const workers = "select from pg_dist_node where groupid <> 0 and isactive and shouldhaveshards";
  if (!(await holds(db, `exists (${workers})`))) {
    throw new Error("this Citus cluster has no workers; add each with: select citus_add_node('host', 5432)");
  }
}

/** Marks the store as distributed. Fences that are there keep their number of shards, and gain any row that they lack. */
export async function raiseFences(db: Db, shards: number): Promise<void> {
  await sql.raw(ONE_CONNECTION_EACH).execute(db);
  const had = await shardCount(db);
  const tries = TRIES_PER_SHARD * (had || shards);
  for (const type of KEY_TYPES) {
    const [name, fence, cast] = [fenceOf(type), sql.table(fenceOf(type)), sql.raw(type)];
    if (had === 0) {
      // A restored dump has it as a local table.
      await sql`drop table if exists ${fence}`.execute(db);
      await sql`create table ${fence} (key ${cast} primary key, writes bigint not null)`.execute(db);
      await sql`select create_distributed_table(${name}, 'key', shard_count => ${shards})`.execute(db);
    }
    const { rows } = await sql<{ writes: number }>`select coalesce(max(writes), 0) as writes from ${fence}`.execute(db);
    await sql`
      insert into ${fence}
      select min(number)::${cast}, ${sql.lit(rows[0]?.writes ?? 0)}
      from generate_series(1, ${tries}::integer) as number
      group by get_shard_id_for_distribution_column(${sql.lit(name)}, number::${cast})
      on conflict do nothing`.execute(db);
  }
}

/** In a distributed store, copies every table that is still local to the workers. Returns their names. */
export async function distributeTheRest(db: Db): Promise<string[]> {
  if ((await shardCount(db)) === 0) return [];
  const { rows } = await sql<{ name: string }>`
    select relname as name from pg_dist_partition join pg_class on oid = logicalrelid
    where partmethod = 'h' and pg_table_is_visible(oid)`.execute(db);
  const local = (await shardKeys(db)).filter(({ table }) => !rows.some(({ name }) => name === table));
  for (const { table, column, type } of local) {
    await sql`select create_distributed_table(${table}, ${column}, colocate_with => ${fenceOf(type)})`.execute(db);
  }
  return local.map(({ table }) => table);
}

/** Citus leaves the rows that it copied on the coordinator, out of sight, where no erasing would reach them. */
export async function dropLocalRows(db: Db, tables: string[]): Promise<void> {
  for (const table of tables) await sql`select truncate_local_data_after_distributing_table(${table})`.execute(db);
}

/** Of each table. It is 0 unless the store is distributed. */
export async function shardCount(db: Db): Promise<number> {
  if (!(await holds(db, IS_FENCED))) return 0;
  const { rows } = await sql<{ count: number }>`
    select count(*) from pg_dist_shard where logicalrelid = ${fenceOf("text")}::regclass`.execute(db);
  return rows[0]?.count ?? 0;
}

export async function holders(db: Db): Promise<Holder[]> {
  const tables = (await shardKeys(db)).map(({ table }) => table);
  const { rows } = await sql<Holder>`
    select nodename || ':' || nodeport as address, count(shardid) as shards, coalesce(sum(shard_size), 0) as bytes
    from pg_dist_node
    left join (select * from citus_shards where table_name = any(${tables}::regclass[])) as ours using (nodename, nodeport)
    where shouldhaveshards or shardid is not null
    group by address order by address`.execute(db);
  return rows;
}

async function holds(db: Db, condition: string): Promise<boolean> {
  return (await sql.raw(`select where ${condition}`).execute(db)).rows.length > 0;
}
