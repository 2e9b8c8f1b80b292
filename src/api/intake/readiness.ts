import { checkOfLasting } from "../../store/lasting.js";
import type { LiveStore } from "../../store/store.js";

/** How long a write speaks for the store. A probe is so small that it may pass where batches fail, as on a full disk. */
const SUCCESS_MS = 1000;
const FAILURE_MS = 5000;

/** Whether the store takes writes: known from the latest commit, or else by a probe. */
export class Readiness {
  readonly requireLasting: () => Promise<void>;
  readonly #store: LiveStore;
  readonly #isRemote: boolean;
  #known: { until: number; fault?: { error: unknown } } | undefined;
  #probing: Promise<void> | undefined;

  constructor(store: LiveStore, isRemote: boolean) {
    this.requireLasting = checkOfLasting(store, "the collector");
    this.#store = store;
    this.#isRemote = isRemote;
  }

  /** Rejects with the cause. */
  async check(): Promise<void> {
    const known = this.#known;
    if (!known || performance.now() >= known.until) return this.probe();
    if (known.fault) throw known.fault.error;
  }

  /** Callers that come during a probe share it, so that none pile up on a store that hangs. */
  probe(): Promise<void> {
    const write = async (): Promise<void> => {
      // A collector answers an empty batch only if it is ready itself.
      if (this.#isRemote) return this.#store.note([]);
      await this.requireLasting();
      await this.#store.run("probeWrite", undefined);
      if (performance.now() >= (this.#known?.until ?? 0)) this.committed();
    };
    return (this.#probing ??= write().finally(() => (this.#probing = undefined)));
  }

  committed(): void {
    this.#known = { until: performance.now() + SUCCESS_MS };
  }

  failed(error: unknown): void {
    this.#known = { until: performance.now() + FAILURE_MS, fault: { error } };
  }
}
