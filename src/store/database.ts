import { setTimeout as sleep } from "node:timers/promises";
import { type Dialect, Kysely, sql } from "kysely";
import { type Migratable, migrate, migrationsDue, migrationsIn, NewerStoreError } from "./migrate.js";
import type { Db, Tables } from "./schema.js";

const BUSY_TIMEOUT_MS = 8000;

/** Statements that run outside any transaction. */
export interface Wiping {
  /** From now on, what is deleted is overwritten. */
  overwrite: string;
  /** Write the file anew from its rows alone. */
  compact: string[];
  /** Gives `busy` while another process still reads the log. */
  emptyLog: string;
}

/** All that differs between databases. */
export interface Engine extends Migratable {
  dialect: Dialect;
  /** Run once, outside any transaction. */
  setUp: string[];
  /** Make every later commit reach the disk, as a collector's must, where that is not the server's own setting. */
  syncCommits?: string[];
  /** Is told how long each commit took, once they are synced. */
  committed?: (milliseconds: number) => void;
  /** For a database whose files are ours to clear of what was deleted. */
  wiping?: Wiping;
  /** Makes closing write nothing, where it otherwise would. */
  leaveUntouched?: () => void;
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
  /** A newer version may migrate the store at any time, so once it is open each transaction asks. */
  #checksVersion = false;

  private constructor(engine: Engine) {
    this.#engine = engine;
    this.#db = new Kysely<Tables>({ dialect: engine.dialect });
  }

  static async open(engine: Engine): Promise<Database> {
    const database = new Database(engine);
    try {
      // First, since setting up may write.
      const due = await database.read((db) => migrationsDue(db, engine));
      for (const statement of engine.setUp) await database.execute(statement);
      if (due.length > 0) await database.write((db) => migrate(db, engine));
      database.#checksVersion = true;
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

  get wiping(): Wiping | undefined {
    return this.#engine.wiping;
  }

  /** Outside any transaction. */
  async execute<Row>(statement: string): Promise<Row[]> {
    return (await this.#whenFree(() => sql.raw<Row>(statement).execute(this.#db))).rows;
  }

  async syncCommits(): Promise<void> {
    if (this.#syncs) return;
    for (const statement of this.#engine.syncCommits ?? []) await this.execute(statement);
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
          if (this.#checksVersion) await migrationsIn(db);
          const result = await work(db);
          const start = performance.now();
          await sql`commit`.execute(db);
          if (this.#syncs) this.#engine.committed?.(performance.now() - start);
          return result;
        } catch (error) {
          if (error instanceof NewerStoreError) this.#engine.leaveUntouched?.();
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
