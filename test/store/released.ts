import { readFileSync } from "node:fs";
import { sql } from "kysely";
import { expect } from "vitest";
import { up } from "../../migrations/0001-initial.js";
import { Database } from "../../src/store/database.js";
import { isPostgres } from "../../src/store/location.js";
import { postgresEngine } from "../../src/store/postgres.js";
import { foldJournal } from "../../src/store/rollup-changes.js";
import { GRAINS, SECTION, selectCounts } from "../../src/store/rollups.js";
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

/** Every count of the rollups, which must be the same before and after the journal is folded into them. */
export const rollupsOf = (location) =>
  behindItsBack(location, async (_run, db) => {
    const read = async () => {
      const counts = [];
      for (const grain of GRAINS)
        for (const section of Object.values(SECTION))
          for (const total of await selectCounts(db, { grain, section })) counts.push(JSON.stringify([grain, total]));
      return counts.sort();
    };
    const before = await read();
    await foldJournal(db);
    expect(await read()).toEqual(before);
    return before;
  });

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
