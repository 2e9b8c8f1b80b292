import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { insideOf } from "../api/inside.js";
import type { Toolsight } from "../api/toolsight.js";
import { causeOf } from "../server/request-log.js";
import { isPostgres } from "../store/location.js";
import { messageOf } from "../support/errors.js";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;

interface Patience {
  log: Logger;
  signal: AbortSignal;
  /** Called once the store is open, or is being waited for. */
  onFirstTry: () => void;
}

/** Waits for a database that starts later than we do. Gives false if stopped first, and rejects if waiting is no use. */
export async function openPatiently(sight: Toolsight, store: string, patience: Patience): Promise<boolean> {
  const { log, signal, onFirstTry } = patience;
  const stopped = once(signal, "abort").then(() => undefined);
  let told: string | undefined;
  for (let tries = 0; !signal.aborted; tries++) {
    const fault = await Promise.race([sight.ready().then(() => undefined, messageOf), stopped]);
    if (signal.aborted) break;
    if (fault !== undefined && !mayPass(store, fault)) throw new Error(fault);
    // A fall back to memory is for good, and a collector has nothing of its own to keep there.
    if (fault === undefined) await insideOf(sight).service.requireLasting();
    if (tries === 0) onFirstTry();
    if (fault === undefined) {
      log[tries === 0 ? "info" : "warn"]("the store is open");
      return true;
    }
    if (fault !== told) log.warn({ cause: causeOf(fault) }, "waiting for the store");
    told = fault;
    await sleep(Math.min(FIRST_PAUSE_MS * 2 ** tries, LONGEST_PAUSE_MS), undefined, { signal }).catch(() => undefined);
  }
  return false;
}

/** By the words, which are all that crosses from the store's thread. A server's unknown fault is waited for, and logged. */
function mayPass(store: string, fault: string): boolean {
  if (!isPostgres(store)) return /database is (?:locked|busy)|did not answer/.test(fault);
  return !/newer version|password|authentication|permission denied|invalid url/i.test(fault);
}
