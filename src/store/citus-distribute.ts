import { sql } from "kysely";
import { messageOf } from "../support/errors.js";
import { Carrier } from "./carry-over.js";
import {
  checkCluster,
  distributeTheRest,
  dropLocalRows,
  type Holder,
  holders,
  raiseFences,
  shardCount,
} from "./citus.js";
import { Database } from "./database.js";
import { describe, isPostgres } from "./location.js";
import { postgresEngine } from "./postgres.js";

export interface Distribution {
  /** The tables that were local until now. */
  moved: string[];
  /** Of each table. */
  shards: number;
  holders: Holder[];
}

/** Creates or migrates the store, and spreads it over a Citus cluster: all of it or, after any error, none. */
export async function distribute(location: string, shards: number): Promise<Distribution> {
  if (!isPostgres(location)) throw new Error("--store: expected the postgres:// URL of a Citus coordinator");
  const using = async <T>(database: Database, work: (database: Database) => Promise<T>): Promise<T> =>
    work(database).finally(() => database.close());
  const engine = (): ReturnType<typeof postgresEngine> => postgresEngine(location, { patient: true });
  try {
    // First, so that a wrong URL is left with no tables.
    await using(Database.asItIs(await engine()), (database) => database.read(checkCluster));
    return await using(await Database.open(await engine()), async (database) => {
      // While the tables are local, where it is quicker.
      await (await Carrier.of(database)).finishWithin();
      const moved = await database.write(async (db) => {
        await raiseFences(db, shards);
        const tables = await distributeTheRest(db);
        // Readers went on while the rows were copied. Only now must they finish, and new ones wait.
        if (tables.length > 0) await sql`lock table toolsight_migrations in access exclusive mode`.execute(db);
        await dropLocalRows(db, tables);
        return tables;
      });
      return database.read(async (db) => ({ moved, shards: await shardCount(db), holders: await holders(db) }));
    });
  } catch (error) {
    throw new Error(`cannot distribute the store ${describe(location)}: ${messageOf(error)}`, { cause: error });
  }
}
