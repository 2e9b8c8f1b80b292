import { sum } from "../measure/collections.js";
import type { Rate } from "../measure/rate.js";
import { type CountName, RATES, type RateName, SIGNALS, type Signal } from "../measure/tally.js";
import { OUTCOMES } from "../measure/verdict.js";
import type { Summary } from "../store/store.js";
import { DROP_REASONS, type Health } from "../support/health.js";
import type { Counters } from "./counters.js";
import { BASES, rateViews } from "./gauges.js";

/** Everything that a scrape reads. */
export interface Snapshot {
  counters: Counters;
  health: Health;
  queue: { exchanges: number; bytes: number };
  openCalls: number;
  /** Absent when the store did not answer in time. */
  summary?: Summary;
  closed: boolean;
}

export interface Sample {
  labels: Record<string, string>;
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

const snake = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

interface Counted {
  count: CountName;
  /** The one subject to count. Without this or `split`, all subjects are added up. */
  subject?: string;
  /** A label for the subject, with the values that start at zero. */
  split?: [label: string, subjects: readonly string[]];
  byBasis?: true;
}

function counter(name: string, help: string, { count, subject, split, byBasis }: Counted): Metric {
  const samplesOf = (values: ReadonlyMap<string, number>, labels: Sample["labels"]): Sample[] => {
    if (!split) return [{ labels, value: subject === undefined ? sum(values.values()) : (values.get(subject) ?? 0) }];
    const subjects = new Set([...split[1], ...values.keys()]);
    return [...subjects].map((each) => ({
      labels: { ...labels, [split[0]]: snake(each) },
      value: values.get(each) ?? 0,
    }));
  };
  return {
    name: `toolsight_${name}_total`,
    type: "counter",
    help,
    labels: ["agent", "model", ...(byBasis ? ["basis"] : []), ...(split ? [split[0]] : [])],
    combine: "sum",
    read: ({ counters }) =>
      counters.sources.flatMap((source) => {
        const labels = { agent: source.agent, model: source.model };
        if (!byBasis) return samplesOf(source.bySubject(count), labels);
        return BASES.flatMap((basis) => samplesOf(source.bySubject(count, basis === "labelled"), { ...labels, basis }));
      }),
  };
}

const RATE_HELP: Record<RateName, [title: string, hits: string, total: string]> = {
  retrievalRecall: ["Retrieval recall", "Searchable needs that a search returned", "Needs that a search had to find"],
  firstSearchRecall: [
    "First-search recall",
    "Turns whose first ranked search returned a searchable need",
    "Turns with a searchable need and a ranked search",
  ],
  selectionAccuracy: ["Selection accuracy", "Offered needs that were called", "Needs that the model was offered"],
  firstPickAccuracy: [
    "First-pick accuracy",
    "Turns whose first call was an expected tool",
    "Turns with an offered need",
  ],
  turnAccuracy: ["Turn accuracy", "Turns with the outcome correct", "Turns with any outcome but unknown"],
};

function rateGauges(rate: RateName): Metric[] {
  const [title, hits, total] = RATE_HELP[rate];
  const gauge = (suffix: string, help: string, part: keyof Rate): Metric => ({
    name: `toolsight_${snake(rate)}_${suffix}`,
    type: "gauge",
    help,
    labels: ["agent", "basis", "window"],
    combine: "max",
    read: ({ summary }) =>
      (summary ? rateViews(summary) : []).flatMap(({ labels, rates, measured }) => {
        const value = rates[rate][part];
        // With no label, only first-search recall can be anything but 100%, and a false 100% reads as healthy.
        const withheld = labels.basis === "assumed" && !measured && rate !== "firstSearchRecall";
        return value === null || withheld ? [] : [{ labels, value }];
      }),
  });
  return [
    gauge("ratio", `${title} over the window. Absent until it is measured.`, "value"),
    gauge("low_ratio", `${title}: the low end of its 95% interval.`, "low"),
    gauge("high_ratio", `${title}: the high end of its 95% interval.`, "high"),
    gauge("numerator", `${hits}.`, "hits"),
    gauge("denominator", `${total}.`, "total"),
  ];
}

const SIGNAL_HELP: Record<Exclude<Signal, "partialTurns" | "unansweredSearches">, string> = {
  forcedTurns: "Turns in which tool_choice named the tool. They enter no rate.",
  turnsWithSearch: "Turns that searched for a tool.",
  abandonedTurns: "Turns that searched and ended without a call.",
  searches: "Tool searches.",
  emptySearches: "Searches that found nothing.",
  failedSearches: "Searches that returned an error.",
  repeatedSearches: "Searches after a turn's first that found nothing new.",
  calls: "Tool calls.",
  callsNotOffered: "Calls to a deferred tool that was never loaded.",
  callsToUnknownTools: "Calls to a tool that is not in the catalogue.",
  callsWithInvalidArguments: "Calls whose arguments break the tool's schema.",
  callsFromCode: "Calls made by the model's program.",
  toolErrors: "Calls whose result was an error.",
};

function signalCounter(signal: Signal): Metric[] {
  // These two are passing states, which a counter could not take back.
  if (signal === "partialTurns" || signal === "unansweredSearches") return [];
  return [counter(snake(signal), SIGNAL_HELP[signal], { count: "signal", subject: signal })];
}

function own(
  name: string,
  help: string,
  read: (snapshot: Snapshot) => number | Sample[],
  labels: string[] = [],
): Metric {
  return {
    name: `toolsight_${name}`,
    type: name.endsWith("_total") ? "counter" : "gauge",
    help,
    labels,
    combine: "sum",
    read(snapshot) {
      const value = read(snapshot);
      return typeof value === "number" ? [{ labels: {}, value }] : value;
    },
  };
}

const noTool = (name: string, subject: string, help: string): Metric =>
  counter(`no_tool_${name}`, help, { count: "noTool", subject, byBasis: true });

/** Every metric. The names and labels are a public contract. */
export const METRICS: Metric[] = [
  ...RATES.flatMap(rateGauges),

  counter("outcomes", "Turns by outcome. A turn whose outcome changes counts under both.", {
    count: "outcome",
    split: ["outcome", OUTCOMES],
    byBasis: true,
  }),
  noTool("requests", "total", "Turns that needed no tool."),
  noTool("requests_searched", "searched", "Turns that needed no tool and searched."),
  noTool("requests_with_candidates", "withCandidates", "Turns that needed no tool and were returned one."),
  noTool("requests_with_call", "withCall", "Turns that needed no tool and called one."),
  noTool("candidates", "candidates", "Tools returned to turns that needed none."),
  counter("lookalike_ranked_first", "Turns in which a search ranked another tool above the needed one.", {
    count: "lookalike",
    split: ["rival_server", ["same", "other"]],
    byBasis: true,
  }),

  counter("turns", "Turns whose beginning was recorded.", { count: "turns" }),
  ...SIGNALS.flatMap(signalCounter),
  counter("exchanges", "Model calls, failed ones too.", { count: "exchanges" }),
  counter("failed_exchanges", "Model calls that failed or could not be read.", {
    count: "failures",
    split: ["cause", ["unreadable"]],
  }),
  counter("skipped_blocks", "Response blocks of a type that the reader does not know.", { count: "skippedBlocks" }),
  counter("tokens", "Tokens. Input includes cached ones; the two kinds for definitions are estimates.", {
    count: "tokens",
    split: ["kind", ["input", "output", "cacheRead", "cacheWrite", "definitionsLoaded", "definitionsSpared"]],
  }),

  own(
    "dropped_exchanges_total",
    "Model calls that were lost before they reached the store.",
    ({ health }) => DROP_REASONS.map((reason) => ({ labels: { reason }, value: health.dropped.get(reason) ?? 0 })),
    ["reason"],
  ),
  own("store_errors_total", "Failed attempts to use the store.", ({ health }) => health.storeErrors),
  own("callback_errors_total", "Errors thrown by the app's callbacks.", ({ health }) => health.callbackErrors),
  own("queue_exchanges", "Exchanges waiting for the store.", ({ queue }) => queue.exchanges),
  own("queue_bytes", "The size of what is waiting for the store.", ({ queue }) => queue.bytes),
  own("open_calls", "Model calls whose response has not been read to its end.", ({ openCalls }) => openCalls),
  {
    ...own("store_up", "1 if the store answered this scrape in time.", ({ summary }) => Number(summary !== undefined)),
    combine: "max",
  },
  {
    ...own(
      "unjoined_labels",
      "Labels whose reference names no turn yet, or several.",
      ({ summary }) =>
        Object.entries(summary?.unjoinedLabels ?? {}).map(([status, value]) => ({ labels: { status }, value })),
      ["status"],
    ),
    combine: "max",
  },
];
