import { clearInterval, setInterval } from "node:timers";
import { createNoopMeter, type MeterProvider, metrics } from "@opentelemetry/api";
import { combined } from "../combine.js";
import type { Metric, Sample } from "../metric.js";
import { METRICS } from "../metrics.js";
import { observeMetrics } from "./instruments.js";
import type { Member, Shares } from "./member.js";
import { SCOPE } from "./scope.js";

const LOOK_EVERY_MS = 1000;
const MIN_WAIT_MS = 500;
const MAX_WAIT_MS = 4000;
/** The SDK's default limit, less the series that it keeps for the overflow. */
const USUAL_SERIES_LIMIT = 1999;

/** The metrics of all the toolsights of a process. Of two callbacks on one instrument, the SDK keeps only the last. */
export class Meters {
  readonly #members = new Set<Member>();
  /** What closed toolsights counted, so that they can be freed and no counter falls. */
  readonly #left: Shares = new Map();
  readonly #providers = new WeakSet<MeterProvider>();
  #timer: NodeJS.Timeout | undefined;

  join(member: Member): void {
    this.#members.add(member);
    // The API has no stand-in for a meter provider that comes later, and does not tell when one does.
    this.#timer ??= setInterval(() => this.connect(), LOOK_EVERY_MS).unref();
    this.connect();
  }

  leave(member: Member): void {
    this.connect();
    if (!this.#members.delete(member)) return;
    const shares = [this.#left, member.shares()];
    for (const metric of METRICS) this.#left.set(metric.name, total(metric, shares));
    if (this.#members.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  /** Gives the registered provider our instruments, if it is a new one. */
  connect(): void {
    try {
      const provider = metrics.getMeterProvider();
      if (this.#providers.has(provider)) return;
      this.#providers.add(provider);
      const meter = provider.getMeter(SCOPE);
      if (meter === createNoopMeter()) return;
      let last = -Infinity;
      observeMetrics(meter, () => {
        // A reader drops all that a callback observed once it takes longer than the export interval.
        const wait = Math.min(Math.max((performance.now() - last) / 2, MIN_WAIT_MS), MAX_WAIT_MS);
        last = performance.now();
        return this.#collect(wait);
      });
    } catch (error) {
      this.#warn("otel metrics", "the OpenTelemetry meter provider threw, so it gets no metrics", error);
    }
  }

  async #collect(wait: number): Promise<(metric: Metric) => Sample[]> {
    await Promise.all([...this.#members].map((member) => member.refresh(wait)));
    // Read after the wait, so that one that closed meanwhile counts exactly once.
    const shares = [new Map(this.#left), ...[...this.#members].map((member) => member.shares())];
    return (metric) => {
      const samples = total(metric, shares);
      if (samples.length > USUAL_SERIES_LIMIT) {
        this.#warn("otel series", `${metric.name} needs an OpenTelemetry cardinality limit above ${samples.length}`);
      }
      return samples;
    };
  }

  #warn(kind: string, message: string, cause?: unknown): void {
    for (const member of this.#members) member.warn(kind, message, cause);
  }
}

function total({ name, combine }: Metric, shares: Shares[]): Sample[] {
  return combined(
    shares.flatMap((each) => each.get(name) ?? []),
    combine,
  );
}
