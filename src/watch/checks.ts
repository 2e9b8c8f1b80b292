import type { RateName } from "../measure/tally.js";
import type { Watched } from "../measure/watched.js";
import { type Bar, collapseFrom, oddsRise } from "./change.js";

export interface Check {
  /** The strongest evidence of these stands. Absent for the check on servers, which reads catalogues. */
  watched?: readonly Watched[];
  /** `agent` tests the agent's whole traffic. The others test each tool or server, and report the worst. */
  per: "agent" | "tool" | "server";
  /** The rate that it also watches on the `estimated` basis. */
  estimate?: RateName;
  /** What to name as the likeliest cause. */
  suspect: "tool" | "model" | "server";
  /** It is told as the share that went well, such as recall. */
  inverted?: true;
  bar: Bar;
}

// The likelihoods come from simulation: `npm run bench:detection` shows what each costs in delay and in false alarms.
const RATE: Bar = { likelihood: 10.5, rises: [1.5, 2.75], events: 10, baselineTrials: 100, effect: oddsRise(4 / 3) };
/** Higher, because every tool is another chance of a false alarm. */
const ONE_TOOL: Bar = { likelihood: 17, rises: [3, 10], events: 8, baselineTrials: 30, effect: oddsRise(2) };
/** These move with the mix of requests, from day to night say, so they must move further. */
const SIGNAL: Bar = { likelihood: 16, rises: [2, 5], events: 20, baselineTrials: 100, effect: oddsRise(2) };

export const CHECKS = {
  retrieval_recall: {
    watched: ["miss"],
    estimate: "retrievalRecall",
    per: "agent",
    suspect: "tool",
    inverted: true,
    bar: RATE,
  },
  selection_accuracy: {
    watched: ["passedOver"],
    estimate: "selectionAccuracy",
    per: "agent",
    suspect: "tool",
    inverted: true,
    bar: { ...RATE, likelihood: 14 },
  },
  tool_recall: { watched: ["miss"], per: "tool", suspect: "tool", inverted: true, bar: ONE_TOOL },
  tool_selection: {
    watched: ["passedOver"],
    per: "tool",
    suspect: "tool",
    inverted: true,
    bar: ONE_TOOL,
  },
  lookalikes: {
    watched: ["lookalike", "reportedLookalike"],
    per: "agent",
    suspect: "tool",
    bar: { ...SIGNAL, effect: oddsRise(1.5) },
  },
  no_tool_requests: {
    watched: ["needlessTool"],
    per: "agent",
    suspect: "tool",
    bar: { ...SIGNAL, events: 10 },
  },
  abandoned_turns: { watched: ["abandoned"], per: "agent", suspect: "model", bar: SIGNAL },
  empty_searches: { watched: ["emptySearch"], per: "agent", suspect: "model", bar: SIGNAL },
  failed_searches: { watched: ["failedSearch"], per: "agent", suspect: "model", bar: SIGNAL },
  searching: {
    watched: ["noSearch"],
    per: "agent",
    suspect: "model",
    inverted: true,
    bar: { ...SIGNAL, rises: [10], effect: collapseFrom(0.2) },
  },
  // A server that only some users have comes and goes with them, so only one that nearly every turn had is missed.
  server_tools: {
    per: "server",
    suspect: "server",
    inverted: true,
    bar: { ...SIGNAL, rises: [100], events: 10, effect: collapseFrom(0.8) },
  },
} as const satisfies Record<string, Check>;

export type CheckName = keyof typeof CHECKS;

function isCheckName(name: string): name is CheckName {
  return Object.hasOwn(CHECKS, name);
}

export const CHECK_NAMES = Object.keys(CHECKS).filter(isCheckName);
