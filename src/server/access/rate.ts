const MAX_BUCKETS = 10_000;

/** A token bucket for each caller. The caller that has been away longest is forgotten first. */
export class RateLimit<Caller> {
  readonly #perSecond: number;
  readonly #burst: number;
  readonly #buckets = new Map<Caller, { left: number; at: number }>();

  constructor(perSecond: number, burst: number) {
    this.#perSecond = perSecond;
    this.#burst = burst;
  }

  /** Counts a request and gives 0, or gives the whole seconds to wait. */
  take(caller: Caller): number {
    const now = performance.now();
    const last = this.#buckets.get(caller);
    const left = last ? Math.min(this.#burst, last.left + ((now - last.at) / 1000) * this.#perSecond) : this.#burst;
    this.#buckets.delete(caller);
    this.#buckets.set(caller, { left: left >= 1 ? left - 1 : left, at: now });
    for (const oldest of this.#buckets.keys()) {
      if (this.#buckets.size <= MAX_BUCKETS) break;
      this.#buckets.delete(oldest);
    }
    return left >= 1 ? 0 : Math.ceil((1 - left) / this.#perSecond);
  }
}
