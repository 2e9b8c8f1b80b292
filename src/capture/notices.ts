import { clearTimeout, setTimeout } from "node:timers";
import { HOUR } from "../measure/time.js";
import type { NoticeRow } from "../store/schema.js";
import { backoff } from "../support/backoff.js";
import { nodeCrypto } from "../support/crypto.js";
import { withDeadline } from "../support/deadline.js";
import type { NoticeKind } from "../support/health.js";

const DELAY_MS = 1000;
/** In a long outage, the oldest hours are forgotten. */
const MAX_ROWS = 1000;
/** What is still unsent at the end is there because the store is failing, so it is not waited for long. */
const LAST_TRY_MS = 1000;

/** Tells the store what this process could not record, since `toolsight doctor` runs in another. */
export class Notices {
  readonly #write: (rows: NoticeRow[]) => Promise<unknown>;
  readonly #agent: string;
  #writer: string | undefined;
  /** Running counts, each with how much of it the store has. */
  readonly #entries = new Map<string, { row: NoticeRow; stored: number }>();
  /** It never goes back with the clock, or a count that was forgotten would start again under the same key. */
  #hour = 0;
  #sending: Promise<boolean> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #failures = 0;
  #closed = false;

  constructor(write: (rows: NoticeRow[]) => Promise<unknown>, agent: string) {
    this.#write = write;
    this.#agent = agent;
  }

  add(kind: NoticeKind, subject: string, count: number): void {
    if (this.#closed) return;
    const now = Date.now();
    const hour = (this.#hour = Math.max(this.#hour, now - (now % HOUR)));
    this.#writer ??= nodeCrypto().randomUUID();
    const key = `${hour} ${kind} ${subject}`;
    const entry = this.#entries.get(key) ?? {
      row: { writer: this.#writer, hour, kind, subject, agent: this.#agent, count: 0, last_at: now },
      stored: 0,
    };
    entry.row = { ...entry.row, count: entry.row.count + count, last_at: now };
    this.#entries.set(key, entry);
    const [oldest = ""] = this.#entries.keys();
    if (this.#entries.size > MAX_ROWS) this.#entries.delete(oldest);
    this.#schedule();
  }

  /** Resolves with whether the store took all that was noted before the call. `waitFor` can bound the wait. */
  async flush(waitFor = (write: Promise<boolean>): Promise<boolean> => write): Promise<boolean> {
    if (this.#unsent.length === 0) return true;
    return waitFor(this.#sending?.then((stored) => stored && this.#send()) ?? this.#send());
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.flush((write) => withDeadline(write, LAST_TRY_MS)).catch(() => undefined);
    clearTimeout(this.#timer);
    this.#entries.clear();
  }

  get #unsent(): { row: NoticeRow; stored: number }[] {
    return [...this.#entries.values()].filter(({ row, stored }) => row.count > stored);
  }

  #schedule(): void {
    if (this.#timer || this.#sending || this.#closed) return;
    const delay = this.#failures === 0 ? DELAY_MS : backoff(2 * DELAY_MS, this.#failures);
    this.#timer = setTimeout(() => void this.#send(), delay).unref();
  }

  #send(): Promise<boolean> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#sending ??= this.#attempt().finally(() => {
      this.#sending = undefined;
      if (this.#unsent.length > 0) this.#schedule();
    });
    return this.#sending;
  }

  async #attempt(): Promise<boolean> {
    const batch = this.#unsent.map((entry) => ({ entry, row: entry.row }));
    try {
      if (batch.length > 0) await this.#write(batch.map(({ row }) => row));
    } catch {
      // The queue warns of a failing store, and one warning is enough.
      this.#failures++;
      return false;
    }
    this.#failures = 0;
    for (const { entry, row } of batch) entry.stored = row.count;
    return true;
  }
}
