import { clearTimeout, setTimeout } from "node:timers";
import type { Health } from "../../support/health.js";
import type { Overview } from "../../watch/overview.js";
import { shared, shareOf } from "../combine.js";
import type { Sample, Snapshot } from "../metric.js";
import { METRICS } from "../metrics.js";

/** As for a scrape. */
const MAX_AGE_MS = 120_000;

export interface Snapshots {
  /** At once, and so without the store's figures. */
  own(): Snapshot;
  snapshot(): Promise<Snapshot>;
}

/** Samples by the name of their metric, which any copy of this module can read. */
export type Shares = Map<string, Sample[]>;

/** One toolsight's part in the metrics of the process. */
export class Member {
  readonly #own: () => Snapshot;
  readonly #snapshot: () => Promise<Snapshot>;
  readonly #health: Health;
  #last: { overview: Overview | undefined; at: number } | undefined;

  constructor(snapshots: Snapshots, health: Health) {
    this.#own = () => snapshots.own();
    this.#health = health;
    this.#snapshot = shared(async () => {
      const snapshot = await snapshots.snapshot();
      this.#last = { overview: snapshot.overview, at: performance.now() };
      return snapshot;
    });
  }

  /** Waits for fresh figures from the store, but no longer than `milliseconds`. */
  async refresh(milliseconds: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise((resolve) => (timer = setTimeout(resolve, milliseconds).unref()));
    await Promise.race([this.#snapshot().catch(() => undefined), late]);
    clearTimeout(timer);
  }

  shares(): Shares {
    const isRecent = performance.now() - (this.#last?.at ?? -Infinity) <= MAX_AGE_MS;
    const snapshot = { ...this.#own(), overview: isRecent ? this.#last?.overview : undefined };
    return new Map(METRICS.map((metric) => [metric.name, shareOf(metric, snapshot)]));
  }

  warn(kind: string, message: string, cause?: unknown): void {
    this.#health.warn(kind, message, cause);
  }
}
