import type { Worker } from "node:worker_threads";
import { importCommonJs, ownFile } from "../support/bundle.js";
import { InvalidInputError, messageOf } from "../support/errors.js";
import { type Gate, newGate, shutAtExit } from "../support/exit-gate.js";
import { handOver } from "./hand-over.js";
import { IN_MEMORY, isPostgres } from "./location.js";
import type { Store } from "./store.js";

export interface WorkerData {
  location: string;
  gate: Gate;
  /** An earlier worker was told to sync its commits. */
  syncs: boolean;
}

export interface Question {
  id: number;
  method: keyof Store;
  args: unknown[];
}

/** A worker's first message, once its code has loaded. */
export type Loaded = "loaded";

export type Answer = { id: number; value: unknown } | { id: number; error: string; invalidInput: boolean };

/** As on Node 20. Later versions let it grow to four times that. */
const resourceLimits = { maxYoungGenerationSizeMb: 48 };

type Call = (method: keyof Store, args: unknown[]) => Promise<unknown>;

/** The store in a worker thread, so that neither SQL nor deriving turns runs on the host's event loop. */
export function openStore(location: string): Store {
  const file = ownFile("store/worker.js");
  let wasEmptied = false;
  const onDeath = (): void => void (wasEmptied = location === IN_MEMORY);
  const call = file === undefined ? inThisThread(location) : inWorker(file, location, onDeath);
  const method =
    <M extends keyof Store>(name: M) =>
    (...args: Parameters<Store[M]>): ReturnType<Store[M]> =>
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the other end calls the method of this name
      call(name, args) as ReturnType<Store[M]>;
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- `method` forgets that it is generic
  const run = method("run") as Store["run"];
  // A store in memory ends with its thread, and with it the catalogues that a batch counts on. Failing brings them again.
  const ifWhole = <T>(step: () => Promise<T>): Promise<T> =>
    wasEmptied ? Promise.reject(new Error("the store's thread failed, and what it held in memory is lost")) : step();
  const steps: Pick<Store, "ingest" | "run"> = {
    ingest: (batch) => ifWhole(() => method("ingest")(batch)),
    run: (name, argument) => ifWhole(() => run(name, argument)),
  };
  return {
    open: method("open"),
    ingest: (batch) =>
      handOver(steps, batch).catch((error: unknown) => {
        wasEmptied = false;
        throw error;
      }),
    label: method("label"),
    labels: method("labels"),
    withdraw: method("withdraw"),
    note: method("note"),
    report: method("report"),
    turns: method("turns"),
    overview: method("overview"),
    run,
    syncCommits: method("syncCommits"),
    prune: method("prune"),
    erase: method("erase"),
    rebuild: method("rebuild"),
    close: method("close"),
  };
}

/** For a bundle, which has no file to start a worker from, and for a host where none will start. */
function inThisThread(location: string): Call {
  let store: Promise<Store> | undefined;
  return async (method, args) => {
    const opened = await (store ??= import("./sql-store.js").then(({ SqlStore }) => new SqlStore(location)));
    const call = async (): Promise<unknown> => Reflect.apply(opened[method], opened, args);
    // `pg` goes on requiring Node's modules each time it connects.
    return isPostgres(location) ? importCommonJs(call) : call();
  };
}

/** A worker that dies fails the calls that it had, and the next call starts another. */
function inWorker(file: string, location: string, onDeath: () => void): Call {
  const waiting = new Map<number, (answer: Answer) => void>();
  const fallback = inThisThread(location);
  let worker: Promise<Worker | undefined> | undefined;
  let count = 0;
  let syncs = false;

  const start = (resolve: (loaded: Worker | undefined) => void): void => {
    // The host's flags are left out: its preloads and instrumentation have no business here.
    const env = { ...process.env, NODE_OPTIONS: "" };
    const workerData: WorkerData = { location, gate: newGate(), syncs };
    // Loaded here for a quick start, since a collector's client needs no thread.
    const threads = process.getBuiltinModule("node:worker_threads");
    const started = new threads.Worker(file, { workerData, execArgv: ["--no-warnings"], env, resourceLimits });
    started.on("exit", shutAtExit(workerData.gate));
    let loaded = false;
    let cause = "it stopped";
    started.on("message", (message: Loaded | Answer) => {
      loaded = true;
      if (message === "loaded") resolve(started);
      else waiting.get(message.id)?.(message);
    });
    started.on("error", (error) => (cause = messageOf(error)));
    started.on("exit", () => {
      if (!loaded) return resolve(undefined);
      worker = undefined;
      onDeath();
      for (const [id, settle] of waiting)
        settle({ id, error: `the store's thread failed: ${cause}`, invalidInput: false });
    });
    started.unref();
  };

  return async (method, args) => {
    syncs ||= method === "syncCommits";
    const target = await (worker ??= new Promise(start).catch(() => undefined));
    if (!target) return fallback(method, args);
    const id = count++;
    const answer = await new Promise<Answer>((resolve) => {
      // oxlint-disable-next-line unicorn/require-post-message-target-origin -- this is a thread, not a window
      target.postMessage({ id, method, args } satisfies Question);
      waiting.set(id, resolve);
    });
    waiting.delete(id);
    if (method === "close") await target.terminate();
    if ("value" in answer) return answer.value;
    throw answer.invalidInput ? new InvalidInputError(answer.error) : new Error(answer.error);
  };
}
