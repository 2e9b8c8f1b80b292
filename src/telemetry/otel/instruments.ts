import type { BatchObservableResult, Meter, Observable } from "@opentelemetry/api";
import { seriesOf } from "../combine.js";
import type { Metric, Sample } from "../metric.js";
import { METRICS } from "../metrics.js";
import { forgetSeries } from "./forget.js";

/** Gives the samples of each metric, for one export. */
export type Collect = () => Promise<(metric: Metric) => Sample[]>;

/** A unit would become a suffix in Prometheus, so no instrument has one. */
export function observeMetrics(meter: Meter, collect: Collect): void {
  const instruments = METRICS.map((metric) => new Instrument(meter, metric));
  meter.addBatchObservableCallback(
    async (result) => {
      const samplesOf = await collect();
      for (const each of instruments) each.observe(result, samplesOf(each.metric));
    },
    instruments.map(({ observable }) => observable),
  );
}

class Instrument {
  readonly metric: Metric;
  readonly observable: Observable;
  #last = new Map<string, Sample>();

  constructor(meter: Meter, metric: Metric) {
    const { name, type, help: description } = metric;
    this.metric = metric;
    this.observable =
      type === "counter"
        ? meter.createObservableCounter(name, { description })
        : meter.createObservableGauge(name, { description });
  }

  observe(result: BatchObservableResult, samples: Sample[]): void {
    const endings = this.metric.type === "gauge" ? this.#end(samples) : [];
    for (const { value, labels } of [...samples, ...endings]) result.observe(this.observable, value, labels);
  }

  /** Ends the series that are gone. An SDK that cannot be made to forget them is given a last value that is no claim. */
  #end(samples: Sample[]): Sample[] {
    const current = new Map(samples.map((sample) => [seriesOf(sample), sample]));
    const gone = [...this.#last].flatMap(([series, sample]) => (current.has(series) ? [] : sample));
    this.#last = current;
    if (gone.length === 0 || forgetSeries(this.observable)) return [];
    // NaN would spoil a sum of counts, and 0 would be a lie about a ratio or a time.
    const value = /_(?:ratio|seconds)$/.test(this.metric.name) ? Number.NaN : 0;
    return gone.map(({ labels }) => ({ labels, value }));
  }
}
