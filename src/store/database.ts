import { setTimeout as sleep } from "node:timers/promises";
import { type Dialect, Kysely, sql } from "kysely";
import { MIGRATIONS, type Traits } from "../../migrations/index.js";
import type { Db, Tables } from "./schema.js";

const BUSY_TIMEOUT_MS = 8000;

/** All that differs between databases. */
export interface Engine extends Traits {
  dialect: Dialect;
  /** Run once, outside any transaction. */
  setUp: string[];
  /** Makes every later commit reach the disk, where that is not the server's own setting. */
  syncCommits?: string;
  /** Gives a row if toolsight's tables are there. */
  findStore: string;
  /** Starts a transaction that sees one state of the store throughout. */
  beginRead: string[];
  /** Starts a transaction and takes the store's one write lock. */
  beginWrite: string[];
  /** Another process holds a lock, and trying again will do. */
  isBusy(error: unknown): boolean;
}

/**
 * Transactions on either database. Writers take turns: two that ran side by side could each store one half of a
 * turn without seeing the other. Writes come in batches, so the lock is taken seldom.
 */
export class Database {
  readonly #engine: Engine;
  readonly #db: Db;
  /** Work waits here rather than for a connection, where a long line would be taken for a dead server. */
  readonly #lines = { read: Promise.resolve(), write: Promise.resolve() };
  #syncs = false;

  private constructor(engine: Engine) {
    this.#engine = engine;
    this.#db = new Kysely<Tables>({ dialect: engine.dialect });
  }

  static async open(engine: Engine): Promise<Database> {
    const database = new Database(engine);
    try {
      for (const statement of engine.setUp) await database.#whenFree(() => sql.raw(statement).execute(database.#db));
      await database.write((db) => migrate(db, engine));
      return database;
    } catch (error) {
      await database.close();
      throw error;
    }
  }

  /** For reading only: nothing is set up or migrated. */
  static asItIs(engine: Engine): Database {
    return new Database(engine);
  }

  read<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return this.#inLine("read", () => this.#transaction(this.#engine.beginRead, work));
  }

  write<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return this.#inLine("write", () => this.#transaction(this.#engine.beginWrite, work));
  }

  async syncCommits(): Promise<void> {
    const statement = this.#engine.syncCommits;
    if (statement === undefined || this.#syncs) return;
    await this.#whenFree(() => sql.raw(statement).execute(this.#db));
    this.#syncs = true;
  }

  close(): Promise<void> {
    return this.#db.destroy();
  }

  #inLine<T>(line: "read" | "write", work: () => Promise<T>): Promise<T> {
    const result = this.#lines[line].then(work);
    this.#lines[line] = result.then(
      () => undefined,
      () => undefined,
    );
    return result;
  }

  #transaction<T>(begin: string[], work: (db: Db) => Promise<T>): Promise<T> {
    return this.#whenFree(() =>
      this.#db.connection().execute(async (db) => {
        try {
          for (const statement of begin) await sql.raw(statement).execute(db);
          const result = await work(db);
          await sql`commit`.execute(db);
          return result;
        } catch (error) {
          // This fails where the transaction never began or has already ended, and the first error is the news.
          await sql`rollback`.execute(db).catch(() => undefined);
          throw error;
        }
      }),
    );
  }

  /** Waits with a timer, not in SQLite's busy handler, which would block the thread and so every reader. */
  async #whenFree<T>(work: () => Promise<T>): Promise<T> {
    const deadline = performance.now() + BUSY_TIMEOUT_MS;
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!this.#engine.isBusy(error) || performance.now() > deadline) throw error;
        await sleep(1 + Math.random() * 15, undefined, { ref: false });
      }
    }
  }
}

/** Those that the store has had. One that this version does not know is an error. */
export async function migrationsIn(db: Db): Promise<Set<string>> {
  const rows = await db.selectFrom("toolsight_migrations").select("name").execute();
  const applied = new Set(rows.map(({ name }) => name));
  const unknown = [...applied].find((name) => !MIGRATIONS.some((migration) => migration.name === name));
  if (unknown !== undefined) {
    throw new Error(`it was written by a newer version of toolsight (migration ${unknown}); upgrade toolsight`);
  }
  return applied;
}

/** Kysely's own migrator takes no lock on SQLite, where several processes may open a new file at once. */
async function migrate(db: Db, traits: Traits): Promise<void> {
  await sql`create table if not exists toolsight_migrations (name text primary key)`.execute(db);
  const applied = await migrationsIn(db);
  for (const { name, up } of MIGRATIONS.filter((migration) => !applied.has(migration.name))) {
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- a migration must not depend on today's tables
    await up(db as Kysely<unknown>, traits);
    await db.insertInto("toolsight_migrations").values({ name }).execute();
  }
}
