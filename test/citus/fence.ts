import { raiseFences } from "../../src/store/citus.js";
import { Database } from "../../src/store/database.js";
import { postgresEngine } from "../../src/store/postgres.js";

/** Marks a schema as distributed and leaves it without a store, so that tests still see one being created. */
export async function fence(url) {
  const database = Database.asItIs(await postgresEngine(url));
  await database.write((db) => raiseFences(db, 4)).finally(() => database.close());
}
