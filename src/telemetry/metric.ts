import type { Basis } from "../measure/figures.js";
import type { CollectorCounts } from "../support/collector-counts.js";
import type { Health } from "../support/health.js";
import type { Overview } from "../watch/overview.js";
import type { Counters } from "./counters.js";

/** Everything that a scrape reads. */
export interface Snapshot {
  /** The `agent` option. */
  agent: string;
  counters: Counters;
  health: Health;
  queue: { exchanges: number; bytes: number };
  calls: { seen: number; open: number };
  collector?: CollectorCounts;
  /** Absent when the store is down, or too slow. */
  overview?: Overview;
  closed: boolean;
}

export type Labels = Record<string, string>;

export interface Sample {
  labels: Labels;
  value: number;
}

export interface Metric {
  name: string;
  type: "counter" | "gauge";
  help: string;
  labels: string[];
  /** How the values of several processes combine: what each saw adds up, and what the store knows does not. */
  combine: "sum" | "max";
  read(snapshot: Snapshot): Sample[];
}

export const BASES: Basis[] = ["labelled", "assumed"];

export function snake(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** A value that is absent has no sample, so that no data looks like no data. */
export function samples(value: number | null | undefined, labels: Labels = {}): Sample[] {
  return value === null || value === undefined ? [] : [{ labels, value }];
}

function within(labels: Labels, inner: Sample[]): Sample[] {
  return inner.map((sample) => ({ labels: { ...labels, ...sample.labels }, value: sample.value }));
}

/** The samples of each item, under that item's labels. */
export function each<T>(items: readonly T[], labelsOf: (item: T) => Labels, read: (item: T) => Sample[]): Sample[] {
  return items.flatMap((item) => within(labelsOf(item), read(item)));
}
