import { statSync } from "node:fs";
import { Client } from "pg";
import { sum } from "../support/statistics.js";
import { isPostgres } from "./options.js";

async function query(url, text) {
  const client = new Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

const hasCitus = async (url) => (await query(url, "select 1 from pg_extension where extname = 'citus'")).length > 0;

export async function describeStore(store) {
  if (!isPostgres(store)) return "SQLite";
  const names = ["server_version", "fsync", "synchronous_commit", "shared_buffers", "max_wal_size"];
  const [row] = await query(store, `select ${names.map((name) => `current_setting('${name}') as ${name}`).join()}`);
  const settings = names.slice(1).map((name) => `${name} ${row[name]}`);
  const citus = (await hasCitus(store)) ? " with Citus" : "";
  return `PostgreSQL ${row.server_version.split(" ")[0]}${citus} (${settings.join(", ")})`;
}

/** Tables and indexes as they lie, with their free space. A write-ahead log does not grow with them, and is left out. */
export async function storedBytes(store) {
  if (!isPostgres(store)) return statSync(store).size;
  const local = "pg_total_relation_size(oid)";
  const distributed = "oid in (select logicalrelid from pg_dist_partition) then citus_total_relation_size(oid)";
  const rows = await query(
    store,
    `select ${(await hasCitus(store)) ? `case when ${distributed} else ${local} end` : local} as bytes from pg_class
     where relkind = 'r' and relname like 'toolsight\\_%' and pg_table_is_visible(oid)`,
  );
  return sum(rows.map(({ bytes }) => Number(bytes)));
}
