import type { Refused } from "./collector-protocol.js";
import { isDenied, messageOf } from "./errors.js";
import { redact } from "./redact.js";

export const DROP_REASONS = [
  "queue_full",
  "store_error",
  "expired",
  "too_large",
  "internal_error",
  "closed",
  "refused",
  "spool_damaged",
  "too_old",
] as const;
export type DropReason = (typeof DROP_REASONS)[number];

/** What reaches the store, for the doctor: a drop with its reason, or an unrecognised endpoint with its path. */
export type NoticeKind = "drop" | "endpoint";
type OnNotice = (kind: NoticeKind, subject: string, count: number) => void;

/** What a store said of a batch: how many of its exchanges were new, and which it will never take. */
export interface Delivery {
  result: number;
  refused?: Refused;
}

/** Further unrecognised paths are counted together. */
const MAX_ENDPOINTS = 20;
const MAX_SKEW_MS = 60_000;

const DROP_WARNINGS: Record<DropReason, string> = {
  queue_full: "the queue is full, so exchanges are being dropped",
  store_error: "the store keeps failing, so exchanges are being dropped",
  expired: "a response was never read to its end, and was dropped",
  too_large: "a response was too large to read, and was dropped",
  internal_error: "an exchange could not be read, and was dropped",
  refused: "the collector refused exchanges, which were dropped",
  spool_damaged: "a file in the spool was damaged, and its exchanges were dropped",
  too_old: "exchanges came after their time was pruned, and were dropped",
  closed: "an exchange ended after close(), and was dropped",
};

/** Our own troubles. Each is counted every time and warned of once. */
export class Health {
  readonly dropped = new Map<DropReason, number>();
  /** Exchanges that came to the queue, went into and out of the spool, and reached the store. */
  readonly flow = { queued: 0, spooled: 0, unspooled: 0, stored: 0, duplicate: 0 };
  /** What the spool's folder holds, whichever process put it there. */
  spool = { exchanges: 0, bytes: 0 };
  spoolErrors = 0;
  /** How many milliseconds our clock is ahead of the collector's. */
  skew: number | undefined;
  storeErrors = 0;
  callbackErrors = 0;
  readonly #endpoints = new Set<string>();
  readonly #warned = new Set<string>();
  readonly #onWarning: (message: string) => void;
  readonly #onNotice: OnNotice | undefined;

  constructor(onWarning: (message: string) => void, onNotice?: OnNotice) {
    this.#onNotice = onNotice;
    this.#onWarning = onWarning;
  }

  drop(reason: DropReason, count = 1, cause?: unknown): void {
    this.dropped.set(reason, (this.dropped.get(reason) ?? 0) + count);
    this.#onNotice?.("drop", reason, count);
    // What a failing store causes is the same incident, and has had its warning.
    if (this.#warned.has("store") && (reason === "queue_full" || reason === "store_error")) return;
    this.warn(reason, DROP_WARNINGS[reason], cause);
  }

  /** A model call went by unread. `path` must hold no key and no id. */
  unread(path: string): void {
    if (this.#endpoints.size < MAX_ENDPOINTS) this.#endpoints.add(path);
    this.#onNotice?.("endpoint", this.#endpoints.has(path) ? path : "(other paths)", 1);
    this.warn(
      "endpoint",
      `POST ${path} looks like a model call, but is no endpoint that toolsight reads, so it is not recorded; run: toolsight doctor`,
    );
  }

  storeFailed(cause: unknown): void {
    this.storeErrors++;
    if (!isDenied(cause)) {
      return this.warn("store", "the store failed; exchanges wait while there is room, and drops are counted", cause);
    }
    // This one does not pass by itself, so an outage before it must not hide it.
    this.#warned.add("store");
    this.warn("denied", "NOTHING IS STORED until the token or the address is mended; exchanges wait meanwhile", cause);
  }

  /** The store answered for `count` exchanges. That ends an incident, so the next one is warned of again. */
  delivered(count: number, { result, refused }: Delivery): void {
    this.#warned.delete("store");
    this.#warned.delete("denied");
    const lost = Math.min(count, refused?.count ?? 0);
    const stored = Math.min(count - lost, result);
    this.flow.stored += stored;
    this.flow.duplicate += count - lost - stored;
    if (lost > 0) this.drop(DROP_REASONS.find((each) => each === refused?.reason) ?? "refused", lost, refused?.cause);
  }

  spoolFailed(cause: unknown): void {
    this.spoolErrors++;
    this.warn("spool", "the spool failed, so exchanges wait in memory only", cause);
  }

  clockRead(skew: number | undefined): void {
    this.skew = skew;
    if (skew === undefined || Math.abs(skew) <= MAX_SKEW_MS) return;
    const how = `${Math.round(Math.abs(skew) / 1000)} s ${skew > 0 ? "ahead of" : "behind"}`;
    this.warn("clock", `this host's clock is ${how} the collector's, so its turns fall in the wrong windows`);
  }

  callbackFailed(name: string): void {
    this.callbackErrors++;
    // The error may quote the very text that the callback was given to clean.
    this.warn(name, `the ${name} callback threw or returned no string, so the text was not kept`);
  }

  warn(kind: string, message: string, cause?: unknown): void {
    if (this.#warned.has(kind)) return;
    this.#warned.add(kind);
    try {
      const text = redact(`toolsight: ${message}${cause === undefined ? "" : ` (${messageOf(cause)})`}`);
      Promise.resolve(this.#onWarning(text)).catch(() => this.callbackErrors++);
    } catch {
      this.callbackErrors++;
    }
  }
}
