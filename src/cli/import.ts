import { setFlagsFromString } from "node:v8";
import { settingsOf } from "../api/options.js";
import { sum } from "../measure/collections.js";
import { locate } from "../store/location.js";
import { SqlStore } from "../store/sql-store.js";
import { tuneForBulk } from "../store/sqlite.js";
import { messageOf } from "../support/errors.js";
import { listFiles } from "../transfer/files.js";
import { importFiles } from "../transfer/import.js";
import type { Summary } from "../transfer/summary.js";
import type { DateOrder } from "../transfer/time.js";
import { type CaptureFlags, captureOptions } from "./capture-settings.js";
import { Progress } from "./import-progress.js";
import { formatRemarks, formatSummary } from "./import-summary.js";
import { printableJson } from "./text.js";

export interface ImportFlags extends CaptureFlags {
  store: string;
  dateOrder?: DateOrder;
  json?: boolean;
}

export async function runImport(paths: string[], flags: ImportFlags): Promise<void> {
  collectSooner();
  tuneForBulk();
  const settings = settingsOf({ ...captureOptions(flags), store: flags.store });
  const listing = listFiles(paths);
  // In this thread: there is no host to spare, and a second heap would double the memory.
  const store = new SqlStore(locate(settings.store));
  const progress = new Progress(sum(listing.files.map(({ size }) => size)), process.stderr);
  try {
    // The library would go on in memory, and all that was imported would be gone at exit.
    const [warning] = await store.open();
    if (warning !== undefined) throw new Error(`nothing was imported: ${warning}`);
    const options = { store, settings, dateOrder: flags.dateOrder, onProgress: progress.show };
    const summary = await importFiles(listing, options).catch((error: unknown) => {
      throw new Error(`the store failed: ${messageOf(error)}. What it took is kept, so the same command will go on`);
    });
    const { read, new: fresh } = summary.calls;
    const repeated = read - fresh - (summary.notes.tooOld ?? 0);
    if (settings.captureText && repeated > 0) summary.notes.textNotAdded = repeated;
    progress.clear();
    if (flags.json) console.log(printableJson(summary));
    else {
      for (const line of formatRemarks(summary)) console.error(line);
      console.log(formatSummary(summary, flags.store, settings.captureText));
    }
    process.exitCode = exitCodeOf(summary);
  } finally {
    progress.clear();
    await store.close();
  }
}

/** An import keeps little and throws much away. Left alone, V8 lets that pile up to hundreds of megabytes. */
function collectSooner(): void {
  setFlagsFromString("--heap-growing-percent=30");
  setFlagsFromString("--semi-space-growth-factor=1");
}

function exitCodeOf({ calls, labels, skipped }: Summary): number {
  const isEmpty = calls.read + labels.read === 0;
  if (skipped.count > 0) return isEmpty ? 1 : 2;
  // A sheet that is not filled in yet is no fault.
  return isEmpty && labels.blank === 0 ? 1 : 0;
}
