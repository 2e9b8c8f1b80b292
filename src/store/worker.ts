import { parentPort, workerData } from "node:worker_threads";
import { InvalidInputError, messageOf } from "../support/errors.js";
import { obey } from "../support/exit-gate.js";
import { SqlStore } from "./sql-store.js";
import type { Answer, Loaded, Question, WorkerData } from "./thread.js";

const { location, gate, syncs }: WorkerData = workerData;
obey(gate);
const store = new SqlStore(location);
if (syncs) void store.syncCommits();

async function answer({ id, method, args }: Question): Promise<Answer> {
  try {
    return { id, value: await Reflect.apply(store[method], store, args) };
  } catch (error) {
    return { id, error: messageOf(error), invalidInput: error instanceof InvalidInputError };
  }
}

function post(message: Loaded | Answer): void {
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- this is a thread's port, not a window
  parentPort?.postMessage(message);
}

parentPort?.on("message", (question: Question) => void answer(question).then(post));
post("loaded");
