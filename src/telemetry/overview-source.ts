import { sum } from "../measure/collections.js";
import { withDeadline } from "../support/deadline.js";
import type { Overview } from "../watch/overview.js";

/** Well inside Prometheus's default time-out of 10 s. */
const DEADLINE_MS = 4000;
const MAX_AGE_MS = 120_000;
/** An overview that took longer than this is used again, so that scrapes take at most a tenth of the store's time. */
const COSTLY_MS = 2000;
const DUTY = 10;
/** With so many turns in its windows, one more interval hardly moves a rate. The age allows for a scrape a minute. */
const BUSY = { turns: 10_000, ageMs: 70_000 };

/** Gives a scrape the store's figures, or none, but never keeps it waiting and never piles up work on a slow store. */
export class OverviewSource {
  readonly #prepare: () => Promise<unknown>;
  readonly #load: () => Promise<Overview>;
  #loading: Promise<void> | undefined;
  #last: { overview: Overview; at: number; cost: number } | undefined;

  /** `prepare` stores what is waiting, and its time does not count as the overview's cost. */
  constructor(prepare: () => Promise<unknown>, load: () => Promise<Overview>) {
    this.#prepare = prepare;
    this.#load = load;
  }

  async get(): Promise<Overview | undefined> {
    const cost = this.#last?.cost ?? 0;
    if (cost < COSTLY_MS || this.#age > Math.min(cost * DUTY, MAX_AGE_MS / 2)) {
      this.#loading ??= this.#refresh().finally(() => (this.#loading = undefined));
      if (!this.#isGoodEnough) await withDeadline(this.#loading, DEADLINE_MS).catch(() => undefined);
    }
    return this.#age <= MAX_AGE_MS ? this.#last?.overview : undefined;
  }

  /** Then the new one is for the next scrape, and this one need not wait behind the store's writes. */
  get #isGoodEnough(): boolean {
    const turns = this.#last?.overview.agents.map(({ windows }) => windows.at(-1)?.turns ?? 0) ?? [];
    return sum(turns) >= BUSY.turns && this.#age <= BUSY.ageMs;
  }

  get #age(): number {
    return performance.now() - (this.#last?.at ?? -Infinity);
  }

  async #refresh(): Promise<void> {
    try {
      await this.#prepare();
      const start = performance.now();
      const overview = await this.#load();
      this.#last = { overview, at: performance.now(), cost: performance.now() - start };
    } catch {
      // The scrape says so, as `toolsight_store_up`.
      this.#last = undefined;
    }
  }
}
