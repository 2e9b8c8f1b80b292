import { clearTimeout, setTimeout } from "node:timers";
import { MINUTE } from "../measure/time.js";
import { referenceOf } from "../providers/identity.js";
import { isObject } from "../providers/json.js";
import type { Erased, Pruned, Rebuilt, Upkeep } from "../store/upkeep/upkeep.js";
import { withDeadline } from "../support/deadline.js";
import { InvalidInputError } from "../support/errors.js";
import type { Health } from "../support/health.js";
import { periodsOf, type Retention } from "../support/retention.js";

const FIRST_RUN_MS = 1000;
const BETWEEN_RUNS_MS = 10 * MINUTE;
/** The longest that a timer can wait. */
const NO_DEADLINE = 2 ** 31 - 1;
const MAX_REFERENCE = 1024;

export interface PruneOptions extends Retention {
  /** Also writes a SQLite file anew, which gives its free space back and blocks it meanwhile. Default: `false`. */
  compact?: boolean;
}

export interface EraseOptions {
  /** `false` leaves out writing a SQLite file anew, as for all but the last of many erasures. Default: `true`. */
  compact?: boolean;
}

/** These wait for as long as their work takes. */
export interface UpkeepMethods {
  /** Deletes what is older than it is to be kept. With no times it goes by the `retention` option, else a collector's. */
  prune: (options?: PruneOptions) => Promise<Pruned>;
  /**
   * Deletes a whole conversation, and takes it out of the figures. `reference` is its id, or a response id, tool-call
   * id, trace id or key of one of its turns.
   */
  erase: (reference: string, options?: EraseOptions) => Promise<Erased>;
  /** Derives turns and rollups again from the stored facts. Every writer waits meanwhile. */
  rebuild: () => Promise<Rebuilt>;
}

export interface UpkeepParts {
  store: Upkeep;
  retention: Retention | undefined;
  health: Health;
  clock: () => number;
  /** Stores all that was seen so far, and never rejects. */
  storeAll: () => Promise<void>;
}

/** The methods that delete or derive anew, and the timer that prunes by itself if the app has set a retention. */
export class Upkeeper {
  readonly methods: UpkeepMethods;
  readonly #parts: UpkeepParts;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(parts: UpkeepParts) {
    const { store, clock } = parts;
    this.#parts = parts;
    this.methods = {
      prune: async (options = {}) => {
        const { compact = false, rest } = split(options);
        const retention = isSet(rest) ? rest : parts.retention;
        return this.#run(() => store.prune({ retention, compact, now: clock() }));
      },
      erase: async (given, options = {}) => {
        const [reference, { compact = true, rest }] = [readReference(given), split(options)];
        if (Object.keys(rest).length > 0) throw new InvalidInputError("invalid options: the only one is compact");
        return this.#run(() => store.erase({ reference, compact, now: clock() }));
      },
      rebuild: () => this.#run(() => store.rebuild()),
    };
    if (isSet(parts.retention ?? {})) this.#pruneIn(FIRST_RUN_MS);
  }

  /** Closing the store then stops what is under way. */
  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  async #run<T>(work: () => Promise<T>): Promise<T> {
    if (!this.#closed) await this.#parts.storeAll();
    if (this.#closed) throw new Error("this toolsight is closed");
    // For its timer, which keeps the process alive.
    return withDeadline(work(), NO_DEADLINE);
  }

  #pruneIn(milliseconds: number): void {
    const { store, retention, health, clock } = this.#parts;
    const run = async (): Promise<void> => {
      try {
        await store.prune({ retention, compact: false, now: clock() });
      } catch (error) {
        if (this.#closed) return;
        health.storeErrors++;
        health.warn("retention", "old data could not be pruned; it is tried again every 10 minutes", error);
      }
      // By chance, so that processes which started together drift apart.
      if (!this.#closed) this.#pruneIn(BETWEEN_RUNS_MS * (0.9 + Math.random() / 5));
    };
    this.#timer = setTimeout(() => void run(), milliseconds).unref();
  }
}

function isSet(retention: object): boolean {
  return Object.keys(periodsOf(retention)).length > 0;
}

function split(options: unknown): { compact?: boolean; rest: object } {
  if (!isObject(options)) throw new InvalidInputError("invalid options: expected an object");
  const { compact, ...rest } = options;
  if (compact === undefined || typeof compact === "boolean") return { compact, rest };
  throw new InvalidInputError("invalid options: compact: expected true or false");
}

function readReference(given: unknown): string {
  // Not trimmed, since `context()` does not trim: without its spaces it may be another conversation's id.
  if (typeof given === "string" && given.trim() !== "" && given.length <= MAX_REFERENCE) return referenceOf(given);
  throw new InvalidInputError(
    `invalid reference: expected a conversation id, response id, tool-call id, trace id or key, of up to ${MAX_REFERENCE} characters`,
  );
}
