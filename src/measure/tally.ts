import type { Evidence } from "./assessment.js";
import type { Tool } from "./tool.js";
import { toolId } from "./tool.js";

/** Stored with each tally. Raise it when a definition changes what a turn adds. */
export const DEFINITIONS = 3;

/** The subject of a `turns` count is the version that tallied it, so the rollups show what is left to recount. */
export function isStale(subject: string): boolean {
  return Number(subject) < DEFINITIONS;
}

export const RATES = [
  "retrievalRecall",
  "firstSearchRecall",
  "selectionAccuracy",
  "firstPickAccuracy",
  "turnAccuracy",
] as const;
export type RateName = (typeof RATES)[number];

export const RATE_TITLES: Record<RateName, string> = {
  retrievalRecall: "Retrieval recall",
  firstSearchRecall: "First-search recall",
  selectionAccuracy: "Selection accuracy",
  firstPickAccuracy: "First-pick accuracy",
  turnAccuracy: "Turn accuracy",
};

/** What needs no label. Each is a plain number per turn. */
export const SIGNALS = [
  "partialTurns",
  "forcedTurns",
  "turnsWithSearch",
  "abandonedTurns",
  "loopingTurns",
  "searches",
  "emptySearches",
  "failedSearches",
  "unansweredSearches",
  "repeatedSearches",
  "searchesMissingNamedTool",
  "calls",
  "callsNotOffered",
  "callsToUnknownTools",
  "callsWithInvalidArguments",
  "callsFromCode",
  "toolErrors",
] as const;
export type Signal = (typeof SIGNALS)[number];

/** What a count counts. Its subject narrows it: an outcome, a cause, a score. */
export type CountName =
  | "turns"
  | "signal"
  | "calledRank"
  | "catalogueOrder"
  | "prompt"
  | "ambiguousLabels"
  | "exchanges"
  | "failures"
  | "removedToolFailures"
  | "removedTool"
  | "namedMiss"
  | "loop"
  | "found"
  | "searched"
  | "skippedBlocks"
  | "tokens"
  | "rate"
  | "outcome"
  | "labelSource"
  | "agreement"
  | "unanswered"
  | "steered"
  | "needRank"
  | "noTool"
  | "lookalike"
  | "toolRate"
  | "serverRate"
  | "lookalikePair"
  | "confusion"
  | "culprit"
  | "trials"
  | "events"
  | "toolTrials"
  | "toolEvents"
  | "lists";

/** What every count of a tally is filed under. */
export interface Slice {
  agent: string;
  model: string;
  mode: string;
  catalogue: string;
  evidence: Evidence;
  probe: boolean;
}

/** Hot loops take one apart as `{ 0: name }`, since `[name]` makes an iterator for each. */
export type Count = [name: CountName, subject: string, value: number];

/** What one turn or exchange adds to the figures. Tallies only ever add and subtract. */
export interface Tally {
  slice: Slice;
  counts: Count[];
}

/** A sum of counts over many tallies. */
export interface Total extends Slice {
  name: CountName;
  subject: string;
  value: number;
}

/** Names hold no control characters, so a tab can join the parts of a subject. */
export function subjectOf(...parts: (string | number | Tool | undefined)[]): string {
  let subject: string | undefined;
  for (const part of parts) {
    const text = typeof part === "object" ? toolId(part) : String(part ?? "");
    subject = subject === undefined ? text : `${subject}\t${text}`;
  }
  return subject ?? "";
}

export function partsOf(subject: string): string[] {
  return subject.split("\t");
}

/** No exchange or turn has more of anything. Beside a larger number, the true ones in a sum would be rounded away. */
const MAX_COUNT = 1e10;

/** Adds up counts of the same name and subject, and keeps no zeros. */
export class Counter {
  readonly counts: Count[] = [];
  readonly #bySubject = new Map<string, Count[]>();

  add(name: CountName, subject = "", value: number | boolean = 1): void {
    if (!value || Number(value) > MAX_COUNT) return;
    const alike = this.#bySubject.get(subject);
    let count = alike?.find((other) => other[0] === name);
    if (!count) {
      count = [name, subject, 0];
      if (alike) alike.push(count);
      else this.#bySubject.set(subject, [count]);
      this.counts.push(count);
    }
    count[2] += Number(value);
  }
}

/** Keeps one total for each slice, name and subject. */
export class RunningTotals {
  readonly #sums = new Map<string, Total>();

  add(totals: Iterable<Total>): this {
    for (const total of totals) {
      const { agent, model, mode, catalogue, evidence, probe, name, subject } = total;
      const key = `${agent}\t${model}\t${mode}\t${catalogue}\t${evidence}\t${probe}\t${name}\t${subject}`;
      const sum = this.#sums.get(key);
      if (sum) sum.value += total.value;
      else this.#sums.set(key, { ...total });
    }
    return this;
  }

  all(): Total[] {
    return [...this.#sums.values()];
  }
}

export function sumTotals(totals: Iterable<Total>): Total[] {
  return new RunningTotals().add(totals).all();
}
