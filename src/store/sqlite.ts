import { accessSync, constants, existsSync, mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { type SqliteDatabase, SqliteDialect, sql } from "kysely";
import { importCommonJs, runtimeRequire } from "../support/bundle.js";
import { messageOf } from "../support/errors.js";
import { uninterrupted } from "../support/exit-gate.js";
import { Checkpoints } from "./checkpoints.js";
import type { Engine } from "./database.js";
import { NOT_LASTING } from "./lasting.js";
import { IN_MEMORY } from "./location.js";

const MAX_STATEMENTS = 200;
/** An insert of many rows keeps a copy of each page that it changes, which would otherwise go to a file. */
const JOURNAL_IN_MEMORY = "pragma temp_store = memory";
/** A checkpoint for every 64 MB, which puts no commit at risk. */
const FOR_BULK = ["pragma cache_size = -32000", "pragma wal_autocheckpoint = 16000"];
/** In a large store, a collector's commit changes thousands of pages, and the usual cache holds 500. */
const FOR_COLLECTOR = ["pragma synchronous = full", "pragma cache_size = -16000", "pragma wal_autocheckpoint = 64000"];

let tuning: string[] = [];

/** Trades memory for less reading and writing in every store opened from now on. Only for a process of our own. */
export function tuneForBulk(): void {
  tuning = FOR_BULK;
}

/** The part of `node:sqlite` that we use, which its backport also has. */
interface Native {
  DatabaseSync: new (
    path: string,
    options?: { readOnly: boolean },
  ) => { prepare(text: string): NativeStatement; close(): void };
}

interface NativeStatement {
  all(...parameters: unknown[]): unknown[];
}

/** Runs one statement and returns its rows, if any. */
interface Connection {
  query(text: string, parameters: readonly unknown[]): unknown[];
  close(untouched?: boolean): void;
}

/** Some versions of Node print that `node:sqlite` is experimental, on the host's stderr. */
function withoutWarnings<T>(load: () => T): T {
  // oxlint-disable-next-line typescript/unbound-method -- it is only put back
  const { emitWarning } = process;
  process.emitWarning = () => undefined;
  try {
    return load();
  } finally {
    process.emitWarning = emitWarning;
  }
}

function nativeModule(): Native | undefined {
  for (const name of ["node:sqlite", "@photostructure/sqlite"]) {
    try {
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- neither has types on every Node
      return withoutWarnings(() => runtimeRequire()(name) as Native);
    } catch {
      // Node 20 has no `node:sqlite`, and the backport is optional.
    }
  }
  return undefined;
}

/** SQLite says only "unable to open", so the file system is asked first: its errors name the cause. */
function prepareFile(path: string): void {
  const exists = existsSync(path);
  if (exists && statSync(path).isDirectory()) throw new Error("it is a folder; name a file");
  if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true });
  // The file itself is never opened here: closing it would release the locks that this process holds on it.
  accessSync(exists ? path : dirname(path), constants.W_OK);
}

function connectNative({ DatabaseSync }: Native, path: string): Connection {
  if (path !== IN_MEMORY) prepareFile(path);
  const database = uninterrupted(() => new DatabaseSync(path));
  const statements = new Map<string, NativeStatement>();
  return {
    query(text, parameters) {
      if (statements.size >= MAX_STATEMENTS) statements.clear();
      const statement = statements.get(text) ?? uninterrupted(() => database.prepare(text));
      statements.set(text, statement);
      return uninterrupted(() => statement.all(...parameters));
    },
    close: (untouched) =>
      uninterrupted(() => {
        // The last connection to close copies the log into the file, unless it is one that can only read.
        const hasLog = untouched && (statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0) > 0;
        const last = hasLog ? new DatabaseSync(path, { readOnly: true }) : undefined;
        try {
          last?.prepare("pragma schema_version").all();
        } finally {
          database.close();
          last?.close();
        }
      }),
  };
}

/** SQLite as WebAssembly: it needs no native module and survives any bundler, but has no files. */
function connectPortable(): Promise<Connection> {
  return importCommonJs(async () => {
    const { default: start } = await import("sql.js/dist/sql-wasm-inline.js");
    const database = new (await start()).Database();
    // Makes it fetch its source of randomness now, while `require` is at hand.
    database.exec("select random()");
    return {
      query(text, parameters) {
        const [{ columns, values } = { columns: [], values: [] }] = database.exec(text, parameters);
        return values.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]])));
      },
      close: () => database.close(),
    };
  });
}

export async function sqliteEngine(path: string, warnings: string[]): Promise<Engine> {
  const native = uninterrupted(nativeModule);
  if (!native && path !== IN_MEMORY) {
    warnings.push(`this Node has no SQLite, so ${NOT_LASTING}; to use ${path}, install @photostructure/sqlite`);
  }
  const connection = native ? connectNative(native, path) : await connectPortable();
  const isBuiltIn = native !== undefined && native === process.getBuiltinModule("node:sqlite");
  const checkpoints = isBuiltIn && path !== IN_MEMORY ? new Checkpoints(path) : undefined;
  let untouched = false;
  const database: SqliteDatabase = {
    close: () => connection.close(untouched),
    prepare: (text) => ({
      // Every statement counts as a reader, since we never ask how many rows one changed.
      reader: true,
      all: (parameters) => connection.query(text, parameters),
      iterate: (parameters) => connection.query(text, parameters).values(),
      run: (parameters) => ({ changes: connection.query(text, parameters).length, lastInsertRowid: 0 }),
    }),
  };
  return {
    dialect: new SqliteDialect({ database }),
    setUp: [
      "pragma busy_timeout = 0",
      "pragma journal_mode = wal",
      "pragma synchronous = normal",
      JOURNAL_IN_MEMORY,
      ...tuning,
    ],
    syncCommits: FOR_COLLECTOR,
    committed: (milliseconds) => checkpoints?.committed(milliseconds),
    wiping: {
      overwrite: "pragma secure_delete = on",
      // The copy that it works on is as large as the store, and so must not be in memory.
      compact: ["pragma temp_store = file", "vacuum", JOURNAL_IN_MEMORY],
      emptyLog: "pragma wal_checkpoint(truncate)",
    },
    leaveUntouched: () => void (untouched = true),
    findStore: "select 1 from sqlite_master where name = 'toolsight_migrations'",
    beginRead: ["begin"],
    beginWrite: ["begin immediate"],
    isBusy: (error) => /database is (locked|busy)/.test(messageOf(error)),
    keyedTable: sql`without rowid`,
    bytes: "blob",
    rowsLiveInIndex: true,
    shards: 1,
  };
}

/** The disk, not the path, is what stands in the way. */
export function isReadOnly(error: unknown): boolean {
  return /\b(EROFS|EACCES|EPERM)\b|readonly database/.test(messageOf(error));
}
