import type { Worker } from "node:worker_threads";

/** After a commit that takes less, the checkpoint is not worth a thread. */
const LARGE_COMMIT_MS = 15;

/** As text, so that it needs no file, which a bundle would lack. */
const SCRIPT = `
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite");
  const { workerData: path } = process.getBuiltinModule("node:worker_threads");
  // Opening would make a new file in the place of one that was moved.
  process.getBuiltinModule("node:fs").statSync(path);
  const database = new DatabaseSync(path);
  database.exec("pragma synchronous = full; pragma wal_checkpoint(passive)");
  database.close();
`;

/**
 * For speed, copies SQLite's log into the file on another thread, while the next batch is worked out. The writer's own
 * checkpoints go on and find little left to do, so nothing depends on this, and a failure is not reported.
 * It takes Node's own SQLite, since the backport aborts the process if its thread is stopped in mid-call.
 */
export class Checkpoints {
  readonly #path: string;
  #running: Worker | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  /** One that ends is heard of only between transactions, so the next commit is free to start the log anew. */
  committed(milliseconds: number): void {
    if (this.#running || milliseconds < LARGE_COMMIT_MS) return;
    const threads = process.getBuiltinModule("node:worker_threads");
    const options = { eval: true, workerData: this.#path, execArgv: ["--no-warnings"], env: {} };
    try {
      this.#running = new threads.Worker(SCRIPT, options);
      this.#running.on("error", () => undefined).on("exit", () => (this.#running = undefined));
      this.#running.unref();
    } catch {
      // The host allows no threads.
    }
  }
}
