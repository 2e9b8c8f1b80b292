import { clearInterval, clearTimeout, setInterval, setTimeout } from "node:timers";
import type { Batch } from "../../store/store.js";
import { withDeadline } from "../../support/deadline.js";
import type { Delivery, Health } from "../../support/health.js";
import type { Send } from "../queue.js";
import type { Spool } from "./spool.js";

/** A batch with no answer after this long is spooled as well, so that a crash cannot lose it or those behind it. */
const PATIENCE_MS = 3000;
/** A long spool goes on in the background, and whoever waits is not held up by it. */
const DRAIN_WAIT_MS = 3000;
/** For what other processes leave in the folder. */
const LOOK_EVERY_MS = 60_000;

export interface SpoolSettings {
  folder: string;
  maxBytes: number;
}

export type Deliver = (batch: Batch) => Promise<Delivery>;

/** Sends each batch to the store, or else to the spool. The spool's own code is loaded only once there is work for it. */
export class Spooler {
  readonly #settings: SpoolSettings;
  readonly #deliver: Deliver;
  readonly #health: Health;
  readonly #timer: NodeJS.Timeout;
  #looking: Promise<void>;
  #spool: Spool | undefined;
  #stopped = false;

  constructor(settings: SpoolSettings, deliver: Deliver, health: Health) {
    this.#settings = settings;
    this.#deliver = deliver;
    this.#health = health;
    this.#looking = this.#look();
    this.#timer = setInterval(() => void (this.#looking = this.#look()), LOOK_EVERY_MS).unref();
  }

  readonly send: Send = async (batch, isCrowded) => {
    const diverts = this.#stopped || isCrowded || this.#spool?.isHeldUp;
    if (diverts && (await this.#keep(batch))) return "spooled";
    const attempt = this.#deliver(batch);
    if (diverts) return attempt;
    const early = await settledWithin(attempt, PATIENCE_MS);
    return early ?? ((await this.#keep(batch, attempt)) ? "spooled" : attempt);
  };

  /** Sends what the folder holds, for a while. */
  async drain(): Promise<void> {
    const drained = this.#looking.then(() => this.#spool?.drain());
    await withDeadline(drained, DRAIN_WAIT_MS).catch(() => undefined);
  }

  /** From now on, all goes into the spool and nothing comes out. */
  async stop(): Promise<void> {
    this.#stopped = true;
    clearInterval(this.#timer);
    await withDeadline(Promise.resolve(this.#spool?.stop()), DRAIN_WAIT_MS).catch(() => undefined);
  }

  async #keep(batch: Batch, attempt?: Promise<Delivery>): Promise<boolean> {
    try {
      await (await this.#load()).keep(batch, attempt);
      return true;
    } catch (error) {
      this.#health.spoolFailed(error);
      return false;
    }
  }

  async #look(): Promise<void> {
    try {
      if (this.#spool || (await hasFiles(this.#settings.folder))) (await this.#load()).wake();
    } catch (error) {
      this.#health.spoolFailed(error);
    }
  }

  async #load(): Promise<Spool> {
    const { Spool } = await import("./spool.js");
    this.#spool ??= new Spool(this.#settings, this.#deliver, this.#health);
    if (this.#stopped) void this.#spool.stop();
    return this.#spool;
  }
}

/** Its value, unless it fails or takes longer. */
function settledWithin<T>(work: Promise<T>, milliseconds: number): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(undefined), milliseconds).unref();
    const end = (value?: T): void => {
      clearTimeout(timer);
      resolve(value);
    };
    work.then(end, () => end());
  });
}

/** With a callback, since node:fs/promises is slow to load. */
function hasFiles(folder: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    process.getBuiltinModule("node:fs").readdir(folder, (error, names) => {
      if (error && error.code !== "ENOENT") reject(error);
      else resolve(!error && names.some((name) => name.startsWith("toolsight-")));
    });
  });
}
