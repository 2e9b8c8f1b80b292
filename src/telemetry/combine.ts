import { groupBy, sum } from "../measure/collections.js";
import type { Metric, Sample, Snapshot } from "./metric.js";

/** Callers that come while a snapshot is being taken get that one. */
export function shared(take: () => Promise<Snapshot>): () => Promise<Snapshot> {
  let taking: Promise<Snapshot> | undefined;
  return () => (taking ??= take().finally(() => (taking = undefined)));
}

/** What one toolsight adds to a metric. What a closed one counted still stands, or the counters would fall. */
export function shareOf(metric: Metric, snapshot: Snapshot): Sample[] {
  return snapshot.closed && metric.type === "gauge" ? [] : metric.read(snapshot);
}

export function seriesOf({ labels }: Sample): string {
  return JSON.stringify(labels);
}

/** One sample a series, from the shares of several toolsights. */
export function combined(samples: Sample[], how: Metric["combine"]): Sample[] {
  return [...groupBy(samples, seriesOf).values()].map((group) => {
    const values = group.map(({ value }) => value);
    return { labels: group[0]?.labels ?? {}, value: how === "sum" ? sum(values) : Math.max(...values) };
  });
}
