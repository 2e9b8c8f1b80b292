import { isObject } from "../providers/json.js";
import { importCommonJs } from "../support/bundle.js";
import { combined, shared, shareOf } from "./combine.js";
import type { Metric, Sample, Snapshot } from "./metric.js";
import { METRICS } from "./metrics.js";

/** A prom-client `Registry`, by the methods that we use, so that the host's may be of any version. */
export interface HostRegistry {
  registerMetric(metric: never): void;
  getSingleMetric(name: string): unknown;
  metrics(): Promise<string>;
}

type Read = () => Promise<Sample[]>;

/** Shared by every copy of this module, so that a second one joins the first instead of clashing with it. */
const READERS = Symbol.for("toolsight.readers");

export interface Exposed {
  scrape: () => Promise<string>;
  /** A registry outlives a closed toolsight, and from now on holds only its last counts. */
  release: (last: Snapshot) => void;
}

/** Registers every metric. */
export function exposeMetrics(host: HostRegistry | undefined, take: () => Promise<Snapshot>): Exposed {
  // A registry asks all its metrics at once, and they share one snapshot.
  let snapshot = shared(take);
  const register = (registry: HostRegistry): HostRegistry => {
    for (const metric of METRICS) readersOf(registry, metric).push(async () => shareOf(metric, await snapshot()));
    return registry;
  };

  let registry = host && Promise.resolve(register(host));
  return {
    async scrape() {
      registry ??= importCommonJs(() => import("prom-client")).then((prom) => register(new prom.default.Registry()));
      return (await registry).metrics();
    },
    release: (last) => void (snapshot = () => Promise.resolve(last)),
  };
}

/** Our values are read at scrape time, so each metric is a collector: an object that a registry can `get()`. */
function readersOf(registry: HostRegistry, { name, type, help, combine }: Metric): Read[] {
  const existing = registry.getSingleMetric(name);
  const joined: unknown = isObject(existing) ? Reflect.get(existing, READERS) : undefined;
  if (Array.isArray(joined)) return joined;

  const readers: Read[] = [];
  const collector = {
    [READERS]: readers,
    name,
    type,
    help,
    aggregator: combine,
    async get() {
      const samples = await Promise.all(readers.map((read) => read()));
      // An OpenMetrics registry renames its counters.
      return { name: this.name, type, help, aggregator: combine, values: combined(samples.flat(), combine) };
    },
    reset() {
      // The values are not the registry's to reset.
    },
  };
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- prom-client's types know only its own classes
  registry.registerMetric(collector as never);
  return readers;
}
