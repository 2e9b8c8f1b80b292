import { readFileSync } from "node:fs";
import { sql } from "kysely";
import { up } from "../../migrations/0001-initial.js";
import { Database } from "../../src/store/database.js";
import { isPostgres } from "../../src/store/location.js";
import { postgresEngine } from "../../src/store/postgres.js";
import { sqliteEngine } from "../../src/store/sqlite.js";

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");

/** Works on a store behind toolsight's back, with no migration. */
export async function behindItsBack(location, work) {
  const engine = isPostgres(location) ? await postgresEngine(location) : await sqliteEngine(location, []);
  const database = Database.asItIs(engine);
  try {
    return await database.write((db) => work(async (text) => (await sql.raw(text).execute(db)).rows, db, engine));
  } finally {
    await database.close();
  }
}

export const query = (location, text) => behindItsBack(location, (run) => run(text));

/** The statements of the dump: the first is the list of migrations, and the rest are the data. */
export const dumpFor = (location) =>
  fixture(`0.1.0-${isPostgres(location) ? "postgresql" : "sqlite"}.sql`)
    .split(";\n")
    .filter(Boolean);

/** Over two days: a labelled turn that found `mail`, a failed call, a waiting label, and a turn that found `chat` 5 times. */
export async function releasedStore(location) {
  await behindItsBack(location, async (run, db, engine) => {
    await run("create table toolsight_migrations (name text primary key)");
    await up(db, engine);
    for (const statement of dumpFor(location)) await run(statement);
  });
  return location;
}
