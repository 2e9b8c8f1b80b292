import { type Kysely, sql } from "kysely";
import { MIGRATIONS, type Traits } from "../../migrations/index.js";
import type { Db } from "./schema.js";

/** What migrating needs of a database. */
export interface Migratable extends Traits {
  /** Gives a row if toolsight's tables are there. */
  findStore: string;
  /** Runs in the migration's own transaction. */
  afterMigrating?: (db: Db) => Promise<void>;
}

/** No fault of the caller's input, so what waits to be stored goes on waiting. */
export class NewerStoreError extends Error {}

/** Those that the store has had. One that this version does not know is an error. */
export async function migrationsIn(db: Db): Promise<Set<string>> {
  const rows = await db.selectFrom("toolsight_migrations").select("name").execute();
  const unknown = rows.find(({ name }) => !MIGRATIONS.some((migration) => migration.name === name));
  if (unknown) {
    const cause = `migration ${unknown.name}`;
    throw new NewerStoreError(`the store was written by a newer version of toolsight (${cause}); upgrade toolsight`);
  }
  return new Set(rows.map(({ name }) => name));
}

/** It only reads. */
export async function migrationsDue(db: Db, { findStore }: Migratable): Promise<typeof MIGRATIONS> {
  const { rows } = await sql.raw(findStore).execute(db);
  const applied = rows.length > 0 ? await migrationsIn(db) : new Set();
  return MIGRATIONS.filter(({ name }) => !applied.has(name));
}

/**
 * Call it in a transaction that holds the write lock, so that all of it happens or none, and once. Kysely's own
 * migrator takes no lock on SQLite, where several processes may open a new file at once.
 */
export async function migrate(db: Db, engine: Migratable): Promise<void> {
  await sql`create table if not exists toolsight_migrations (name text primary key)`.execute(db);
  for (const { name, up } of await migrationsDue(db, engine)) {
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- a migration must not depend on today's tables
    await up(db as Kysely<unknown>, engine);
    await db.insertInto("toolsight_migrations").values({ name }).execute();
  }
  await engine.afterMigrating?.(db);
}
