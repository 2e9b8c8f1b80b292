import { clearTimeout, setTimeout } from "node:timers";
import type { Observation } from "../providers/interpreter.js";
import type { ToolList } from "../providers/tool-list.js";
import type { Batch } from "../store/store.js";
import { backoff } from "../support/backoff.js";
import type { Delivery, Health } from "../support/health.js";

export const BATCH_SIZE = 500;
const BATCH_DELAY_MS = 200;
export const FIRST_RETRY_MS = 400;
/** A batch that has failed for this long is dropped if the store takes others, or it would block them for good. */
export const GIVE_UP_MS = 10 * 60_000;
const MAX_REMEMBERED_CATALOGUES = 10_000;
/** Catalogues that were sent are as a rule in memory anyway, so they have a looser limit of their own. */
const SENT_BYTES_FACTOR = 4;

export interface QueueLimits {
  maxExchanges: number;
  maxBytes: number;
}

/** `isCrowded`: the queue is more than half full. */
export type Send = (batch: Batch, isCrowded: boolean) => Promise<Delivery | "spooled" | void>;

interface Waiting {
  json: string;
  bytes: number;
  lists: Held[];
}

/** A catalogue that waiting exchanges name. One that was sent is held too, since a collector may ask for it again. */
interface Held {
  list: ToolList;
  holders: number;
  wasSent: boolean;
}

/** The first batch in the queue keeps failing. */
interface Trouble {
  since: number;
  size: number;
  failures: number;
  /** To tell a bad batch from an outage, those behind it get a turn. If they go through, it has one last try. */
  next: "again" | "others" | "last";
}

/** Holds exchanges until the store has them. One batch is in flight at a time; when full, the newest is dropped. */
export class Queue {
  readonly #send: Send;
  readonly #health: Health;
  readonly #limits: QueueLimits;
  readonly #lingerMs: number;
  readonly #waiting: Waiting[] = [];
  /** By id. The bytes of each count once. */
  readonly #held = new Map<string, Held>();
  readonly #stored = new Set<string>();
  #bytes = 0;
  #sentBytes = 0;
  #removed = 0;
  #sending: Promise<boolean> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #trouble: Trouble | undefined;
  #closed = false;

  /** `lingerMs` is how long an exchange waits for others to be sent with. */
  constructor(send: Send, health: Health, limits: QueueLimits, lingerMs = BATCH_DELAY_MS) {
    this.#lingerMs = lingerMs;
    this.#send = send;
    this.#health = health;
    this.#limits = limits;
  }

  get size(): { exchanges: number; bytes: number } {
    return { exchanges: this.#waiting.length, bytes: this.#bytes };
  }

  add(observation: Observation): void {
    const json = JSON.stringify(observation.exchange);
    this.#health.flow.queued++;
    if (this.#closed) return this.#health.drop("closed");
    const bytes = Buffer.byteLength(json);
    const waiting = { json, bytes, lists: observation.lists.map((list) => this.#hold(list)) };
    this.#bytes += bytes;
    const { maxExchanges, maxBytes } = this.#limits;
    if (
      this.#waiting.length >= maxExchanges ||
      this.#bytes > maxBytes ||
      this.#sentBytes > SENT_BYTES_FACTOR * maxBytes
    ) {
      this.#release(waiting);
      return this.#health.drop("queue_full");
    }
    this.#waiting.push(waiting);
    if (this.#waiting.length >= BATCH_SIZE && !this.#trouble) void this.#sendBatch();
    else this.#schedule();
  }

  /**
   * Sends what is waiting now, and stops at the first failure. Traffic that comes meanwhile does not prolong it.
   * `waitFor` can bound the wait for each batch; a long queue that keeps moving is no fault.
   */
  async flush(waitFor = (batch: Promise<boolean>): Promise<boolean> => batch): Promise<void> {
    const target = this.#removed + this.#waiting.length;
    while (this.#removed < target) if (!(await waitFor(this.#sendBatch()))) return;
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
    if (this.#waiting.length > 0) this.#health.drop("store_error", this.#waiting.length);
    this.#remove(0, this.#waiting.length);
  }

  #schedule(): void {
    if (this.#timer || this.#sending || this.#closed || this.#waiting.length === 0) return;
    const linger = this.#waiting.length >= BATCH_SIZE ? 0 : this.#lingerMs;
    const delay = this.#trouble ? backoff(FIRST_RETRY_MS, this.#trouble.failures) : linger;
    this.#timer = setTimeout(() => void this.#sendBatch(), delay).unref();
  }

  #sendBatch(): Promise<boolean> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#sending ??= this.#attempt().finally(() => {
      this.#sending = undefined;
      this.#schedule();
    });
    return this.#sending;
  }

  async #attempt(): Promise<boolean> {
    const trouble = this.#trouble;
    const from = trouble?.next === "others" ? trouble.size : 0;
    const batch = this.#waiting.slice(from, trouble && from === 0 ? trouble.size : from + BATCH_SIZE);
    const lists = [...new Set(batch.flatMap((each) => each.lists))].map(({ list }) => list);
    const catalogues = lists.filter(({ catalogue }) => !this.#stored.has(catalogue.id));
    const sent = lists.filter(({ catalogue }) => this.#stored.has(catalogue.id));
    let outcome: Awaited<ReturnType<Send>>;
    try {
      outcome = await this.#send({ exchanges: batch.map(({ json }) => json), catalogues, sent }, this.#isCrowded);
    } catch (error) {
      if (!this.#closed) this.#failed(batch.length, error);
      return false;
    }
    // close() has counted them as dropped.
    if (this.#closed) return false;
    if (outcome === "spooled" || this.#stored.size > MAX_REMEMBERED_CATALOGUES) this.#stored.clear();
    if (outcome !== "spooled") for (const { catalogue } of lists) this.#markSent(catalogue.id);
    this.#trouble = trouble && from > 0 ? { ...trouble, next: outcome === "spooled" ? "again" : "last" } : undefined;
    this.#remove(from, batch.length);
    if (outcome === "spooled") this.#health.flow.spooled += batch.length;
    else this.#health.delivered(batch.length, outcome ?? { result: batch.length });
    return true;
  }

  get #isCrowded(): boolean {
    const { maxExchanges, maxBytes } = this.#limits;
    return this.#waiting.length > maxExchanges / 2 || this.#bytes > maxBytes / 2;
  }

  #failed(size: number, error: unknown): void {
    this.#health.storeFailed(error);
    // The store that comes back may be an empty one.
    this.#stored.clear();
    const trouble = (this.#trouble ??= { since: performance.now(), size, failures: 0, next: "again" });
    trouble.failures++;
    if (trouble.next === "last") {
      this.#trouble = undefined;
      this.#remove(0, size);
      return this.#health.drop("store_error", size);
    }
    const isLong = performance.now() - trouble.since >= GIVE_UP_MS;
    trouble.next = trouble.next === "again" && isLong && this.#waiting.length > trouble.size ? "others" : "again";
  }

  #remove(from: number, count: number): void {
    for (const waiting of this.#waiting.splice(from, count)) {
      this.#removed++;
      this.#release(waiting);
    }
  }

  #hold(list: ToolList): Held {
    const { id } = list.catalogue;
    const held = this.#held.get(id) ?? { list, holders: 0, wasSent: this.#stored.has(id) };
    if (held.holders++ > 0) return held;
    this.#held.set(id, held);
    this.#weigh(held, 1);
    return held;
  }

  #release({ bytes, lists }: Waiting): void {
    this.#bytes -= bytes;
    for (const held of lists) {
      if (--held.holders > 0) continue;
      this.#held.delete(held.list.catalogue.id);
      this.#weigh(held, -1);
    }
  }

  #markSent(id: string): void {
    this.#stored.add(id);
    const held = this.#held.get(id);
    if (!held) return;
    this.#weigh(held, -1);
    held.wasSent = true;
    this.#weigh(held, 1);
  }

  #weigh({ list, wasSent }: Held, sign: 1 | -1): void {
    if (wasSent) this.#sentBytes += sign * list.bytes;
    else this.#bytes += sign * list.bytes;
  }
}
