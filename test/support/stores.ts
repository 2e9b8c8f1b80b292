import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "pg";
import { onTestFinished } from "vitest";

export const POSTGRES_URL = process.env.TOOLSIGHT_TEST_POSTGRES;

export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), "toolsight-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function queryPostgres(url, text) {
  const client = new Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

/** On Citus, a test that distributes its tables locks those of other schemas too, and can deadlock with this. */
async function dropSchema(schema) {
  try {
    await queryPostgres(POSTGRES_URL, `drop schema ${schema} cascade`);
  } catch (error) {
    if (error.code !== "40P01") throw error;
    await dropSchema(schema);
  }
}

async function newSchema() {
  const schema = `test_${randomUUID().replaceAll("-", "")}`;
  await queryPostgres(POSTGRES_URL, `create schema ${schema}`);
  onTestFinished(() => dropSchema(schema));
  const url = new URL(POSTGRES_URL);
  url.searchParams.set("options", `-c search_path=${schema}`);
  if (await onCitus()) await (await import("../citus/fence.js")).fence(url.href);
  return url.href;
}

let citus;
/** Given a Citus coordinator, every PostgreSQL store of the suite is distributed from its first table on. */
export async function onCitus() {
  citus ??= POSTGRES_URL ? queryPostgres(POSTGRES_URL, "select from pg_extension where extname = 'citus'") : [];
  return (await citus).length > 0;
}

/** Every store test runs on each of these. `create()` gives the location of an empty store, removed after the test. */
export const STORES = [
  { name: "SQLite", create: async () => join(tempFolder(), "toolsight.db") },
  ...(POSTGRES_URL ? [{ name: "PostgreSQL", create: newSchema }] : []),
];
