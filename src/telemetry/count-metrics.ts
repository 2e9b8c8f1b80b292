import { sum } from "../measure/collections.js";
import type { Figures } from "../measure/figures.js";
import { TOKENS } from "../measure/report.js";
import { type CountName, SIGNALS, type Signal } from "../measure/tally.js";
import { OUTCOMES } from "../measure/verdict.js";
import type { WindowOverview } from "../watch/overview.js";
import { BASES, each, type Metric, type Sample, samples, snake } from "./metric.js";
import { basisGauge, windowGauge } from "./store-metrics.js";

type Value = number | Record<string, number>;

/** A count is exposed twice: as a counter of what this process saw first, and as a gauge of the store's windows. */
interface Count {
  name: string;
  help: string;
  /** Absent for a passing state, which a counter could not take back. */
  counter?: [count: CountName, subject?: string];
  /** A label for the subject, with the values that start at zero. */
  split?: [label: string, subjects: readonly string[]];
}

interface PlainCount extends Count {
  /** Absent for what says nothing about the agent. */
  inWindow?: (window: WindowOverview) => Value;
}

interface CountByBasis extends Count {
  onBasis: (figures: Figures, measured: boolean) => Value | undefined;
}

const SIGNAL_HELP: Record<Signal, string> = {
  partialTurns: "Turns whose beginning was not recorded. They enter no rate.",
  forcedTurns: "Turns in which tool_choice named the tool. They enter no rate.",
  turnsWithSearch: "Turns that searched for a tool.",
  abandonedTurns: "Turns that searched and ended without a call.",
  loopingTurns: "Turns that found one tool again and again and never called it.",
  searches: "Tool searches.",
  emptySearches: "Searches that found nothing.",
  failedSearches: "Searches that returned an error.",
  unansweredSearches: "Searches whose result has not been seen.",
  repeatedSearches: "Searches after a turn's first that found nothing new.",
  searchesMissingNamedTool: "Searches whose query held a tool's exact name and whose results lacked it.",
  calls: "Tool calls.",
  callsNotOffered: "Calls to a deferred tool that was never loaded.",
  callsToUnknownTools: "Calls to a tool that is not in the catalogue.",
  callsWithInvalidArguments: "Calls whose arguments break the tool's schema.",
  callsFromCode: "Calls made by the model's program.",
  toolErrors: "Calls whose result was an error.",
};

function noTool(name: string, subject: keyof Figures["noToolRequests"], help: string): CountByBasis {
  return {
    name: `no_tool_${name}`,
    help,
    counter: ["noTool", subject],
    onBasis: (figures) => figures.noToolRequests[subject],
  };
}

const BY_BASIS: CountByBasis[] = [
  {
    name: "outcomes",
    help: "Turns by outcome.",
    counter: ["outcome"],
    split: ["outcome", OUTCOMES],
    // With no label, every assumed turn is correct by construction.
    onBasis: ({ outcomes }, measured) => (measured ? outcomes : undefined),
  },
  {
    name: "steered_picks",
    help: "Wrong picks that came right after a failed or empty tool result.",
    counter: ["steered"],
    onBasis: ({ steered }) => steered,
  },
  noTool("requests", "total", "Turns that needed no tool."),
  noTool("requests_searched", "searched", "Turns that needed no tool and searched."),
  noTool("requests_with_candidates", "withCandidates", "Turns that needed no tool and were returned one."),
  noTool("requests_with_call", "withCall", "Turns that needed no tool and called one."),
  noTool("candidates", "candidates", "Tools returned to turns that needed none."),
  {
    name: "lookalike_ranked_first",
    help: "Turns in which a search ranked another tool above the needed one.",
    counter: ["lookalike"],
    split: ["rival_server", ["same", "other"]],
    onBasis: ({ lookalikeRankedFirst: { total, sameServer } }) => ({ same: sameServer, other: total - sameServer }),
  },
];

const PLAIN: PlainCount[] = [
  { name: "turns", help: "Turns.", counter: ["turns"], inWindow: ({ turns }) => turns },
  ...SIGNALS.map(
    (signal): PlainCount => ({
      name: snake(signal),
      help: SIGNAL_HELP[signal],
      counter: signal === "partialTurns" || signal === "unansweredSearches" ? undefined : ["signal", signal],
      inWindow: ({ signals }) => signals[signal],
    }),
  ),
  {
    name: "exchanges",
    help: "Model calls, failed ones too.",
    counter: ["exchanges"],
    inWindow: ({ signals }) => signals.exchanges,
  },
  {
    name: "failed_exchanges",
    help: "Model calls that failed or could not be read.",
    counter: ["failures"],
    split: ["cause", ["unreadable"]],
    inWindow: ({ signals }) => signals.failures,
  },
  {
    name: "removed_tool_failures",
    help: "Model calls refused with HTTP 400 whose history refers to a tool that the request lacks.",
    counter: ["removedToolFailures"],
    inWindow: ({ signals }) => signals.removedToolFailures,
  },
  {
    name: "tokens",
    help: "Tokens. Input includes cached ones; the two kinds for definitions are estimates.",
    counter: ["tokens"],
    split: ["kind", TOKENS],
    inWindow: ({ signals }) => signals.tokens,
  },
  { name: "catalogue_changes", help: "Catalogue versions seen, less one.", inWindow: ({ changes }) => changes },
  {
    name: "catalogue_reorderings",
    help: "Other orders seen of one catalogue version. Each voids the prompt cache.",
    inWindow: ({ reorderings }) => reorderings,
  },
  {
    name: "skipped_blocks",
    help: "Response blocks of a type that the reader does not know.",
    counter: ["skippedBlocks"],
  },
];

function samplesOf({ split }: Count, value: Value | undefined): Sample[] {
  if (!split || typeof value !== "object")
    return samples(typeof value === "object" ? sum(Object.values(value)) : value);
  const [label, known] = split;
  const subjects = [...new Set([...known, ...Object.keys(value)])];
  return subjects.map((subject) => ({ labels: { [label]: snake(subject) }, value: value[subject] ?? 0 }));
}

function counterOf(count: PlainCount | CountByBasis): Metric[] {
  if (!count.counter) return [];
  const [name, subject] = count.counter;
  const byBasis = "onBasis" in count;
  const read = (values: ReadonlyMap<string, number>): Sample[] =>
    samplesOf(count, subject === undefined ? Object.fromEntries(values) : (values.get(subject) ?? 0));
  return [
    {
      name: `toolsight_${count.name}_total`,
      type: "counter",
      help: count.help,
      labels: ["agent", "model", ...(byBasis ? ["basis"] : []), ...splitLabel(count)],
      combine: "sum",
      read: ({ counters }) =>
        each(
          counters.sources,
          ({ agent, model }) => ({ agent, model }),
          (source) =>
            byBasis
              ? each(
                  BASES,
                  (basis) => ({ basis }),
                  (basis) => read(source.bySubject(name, basis === "labelled")),
                )
              : read(source.bySubject(name)),
        ),
    },
  ];
}

function splitLabel({ split }: Count): string[] {
  return split ? [split[0]] : [];
}

export const COUNTERS: Metric[] = [...BY_BASIS, ...PLAIN].flatMap(counterOf);

export const WINDOW_COUNTS: Metric[] = [
  ...BY_BASIS.map((count) =>
    basisGauge(`window_${count.name}`, count.help, splitLabel(count), (figures, measured) =>
      samplesOf(count, count.onBasis(figures, measured)),
    ),
  ),
  ...PLAIN.flatMap(({ inWindow, ...count }) =>
    inWindow
      ? [
          windowGauge(`window_${count.name}`, count.help, splitLabel(count), (window) =>
            samplesOf(count, inWindow(window)),
          ),
        ]
      : [],
  ),
];
