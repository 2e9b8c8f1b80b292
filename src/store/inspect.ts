import { existsSync } from "node:fs";
import { sql } from "kysely";
import { carryingFrom, UNFINISHED } from "./carry-over.js";
import { Database } from "./database.js";
import { CatalogueCache } from "./facts.js";
import { readFormer } from "./former-copy.js";
import { IN_MEMORY, isPostgres } from "./location.js";
import { migrationsIn } from "./migrate.js";
import { postgresEngine } from "./postgres.js";
import { selectShards } from "./schema.js";
import { sqliteEngine } from "./sqlite.js";
import { Workspace } from "./workspace.js";

/**
 * Reads a store as it stands, or gives `undefined` where there is none. It creates and migrates nothing, so an app of
 * an earlier version can go on using the store, and `work` is told which migrations it has had.
 */
export async function inspect<T>(
  location: string,
  work: (workspace: Workspace, migrations: ReadonlySet<string>) => Promise<T>,
): Promise<T | undefined> {
  const postgres = isPostgres(location);
  if (location === IN_MEMORY || (!postgres && !existsSync(location))) return undefined;
  const warnings: string[] = [];
  const engine = postgres ? await postgresEngine(location) : await sqliteEngine(location, warnings);
  const database = Database.asItIs(engine);
  try {
    if (warnings[0] !== undefined) throw new Error(warnings[0]);
    return await database.read(async (db) => {
      const { rows } = await sql.raw(engine.findStore).execute(db);
      if (rows.length === 0) return undefined;
      const migrations = await migrationsIn(db);
      if (!migrations.has("0004-compact")) return readFormer(db, migrations, (copy) => work(copy, migrations));
      if ((await carryingFrom(db)) !== undefined) throw new Error(UNFINISHED);
      return work(new Workspace(db, await selectShards(db), new CatalogueCache()), migrations);
    });
  } finally {
    await database.close();
  }
}
