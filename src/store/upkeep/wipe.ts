import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../support/errors.js";
import type { Database } from "../database.js";

const READERS_WAIT_MS = 8000;

/** Call it before deleting. */
export async function overwriteDeleted(database: Database): Promise<void> {
  if (database.wiping) await database.execute(database.wiping.overwrite);
}

/** The log holds pages as they were. Returns false if some reader still needs them after `waitMs`. */
export async function emptyLog(database: Database, waitMs = 0): Promise<boolean> {
  if (!database.wiping) return false;
  for (const deadline = performance.now() + waitMs; ; await sleep(50, undefined, { ref: false })) {
    const [outcome] = await database.execute<{ busy: number }>(database.wiping.emptyLog);
    if (outcome?.busy === 0) return true;
    if (performance.now() >= deadline) return false;
  }
}

/**
 * Overwriting a row misses the copies that SQLite left behind when it moved the row between pages, so only a file that
 * is written anew is sure to be clean. Returns false where the files are a server's.
 */
export async function wipe(database: Database): Promise<boolean> {
  if (!database.wiping) return false;
  try {
    for (const statement of database.wiping.compact) await database.execute(statement);
    if (await emptyLog(database, READERS_WAIT_MS)) return true;
    throw new Error("another process is still reading");
  } catch (error) {
    const advice = "the rows are deleted, but the file may hold traces of them until this is run again";
    throw new Error(`${advice}: ${messageOf(error)}`, { cause: error });
  }
}
