import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { POSTGRES_URL, queryPostgres } from "../support/stores.js";

/** Unlike the suite's other stores, it is not distributed. */
export async function localStore() {
  const schema = `test_${randomUUID().replaceAll("-", "")}`;
  await queryPostgres(POSTGRES_URL, `create schema ${schema}`);
  onTestFinished(() => queryPostgres(POSTGRES_URL, `drop schema ${schema} cascade`));
  const url = new URL(POSTGRES_URL);
  url.searchParams.set("options", `-c search_path=${schema}`);
  return url.href;
}

export const TABLES = "select tablename from pg_tables where schemaname = current_schema()";
export const localTables = async (store) =>
  (await queryPostgres(store, `${TABLES} and tablename not in (select logicalrelid::text from pg_dist_partition)`))
    .map(({ tablename }) => tablename)
    .sort();
