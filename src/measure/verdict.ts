import { isRanked, type Search } from "./activity.js";
import { type Need, toolsCalled } from "./expectation.js";
import { type Tool, ToolSet, toolId } from "./tool.js";
import type { TurnRecord } from "./turn.js";

/** In order: a turn gets the first that fits. */
export const OUTCOMES = [
  "unexplained",
  "needless_call",
  "not_in_catalogue",
  "unknown",
  "never_searched",
  "search_failed",
  "not_retrieved",
  "no_pick",
  "wrong_pick",
  "extra_call",
  "wrong_arguments",
  "correct",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What became of one need. Whatever holds for one alternative holds for the need. */
export interface Fate {
  need: Need;
  /** The alternative that the need is filed under: the one that got furthest. */
  tool: Tool;
  inCatalogue: boolean;
  /** It had to be found, and whether it was can be seen. */
  searchable: boolean;
  retrieved: boolean;
  /** The first ranked search returned it. Absent in a turn with no ranked search. */
  inFirstSearch?: boolean;
  /** It was at hand or retrieved, and whether it was called can be seen. */
  offered: boolean;
  met: boolean;
  /** Something that was not recorded could explain why it is unmet. */
  obscured: boolean;
  /** Its place in the first ranking that held it, from 1. */
  rank?: number;
}

export interface Lookalike {
  wanted: Tool;
  got: Tool;
}

export interface Verdict {
  outcome: Outcome;
  /** Absent when the label does not say what was needed. */
  fates?: Fate[];
  unexpected: Tool[];
  /** Absent for a turn outside the rate. */
  firstPickHit?: boolean;
  lookalike?: Lookalike;
  /** The wrong pick came right after a failed or empty tool result. */
  steered: boolean;
}

export function judge(turn: TurnRecord, needs: Need[] | undefined, wrongArguments = false): Verdict {
  if (!needs) return { outcome: "unexplained", unexpected: [], steered: false };

  const expected = new ToolSet(needs.flat());
  const fates = needs.map((need) => fateOf(turn, need));
  const unexpected = toolsCalled(turn).filter((tool) => !expected.has(tool));
  const outcome = outcomeOf(turn, fates, unexpected, wrongArguments);
  const searchable = fates.filter((fate) => fate.searchable);
  // A built-in tool is a pick only where it was expected.
  const picks = new ToolSet([...expected, ...unexpected]);
  const firstPick = [...turn.called].find((tool) => picks.has(tool));

  return {
    outcome,
    fates,
    unexpected,
    firstPickHit: fates.some((fate) => fate.offered) ? firstPick !== undefined && expected.has(firstPick) : undefined,
    lookalike: lookalikeOf(turn, searchable, expected),
    steered: outcome === "wrong_pick" && turn.calls.find((call) => !expected.has(call.tool))?.afterTrouble === true,
  };
}

/** The place of the best of `tools` in the first ranking that holds one, from 1. */
export function rankOf(turn: TurnRecord, tools: Tool[]): number | undefined {
  const wanted = new ToolSet(tools);
  const search = turn.searches.find((each) => each.ordered && holds(each, tools));
  return search && turn.reach.candidates(search.results).findIndex((tool) => wanted.has(tool)) + 1;
}

function holds(search: Search, need: Need): boolean {
  const results = new ToolSet(search.results);
  return need.some((tool) => results.has(tool));
}

function fateOf(turn: TurnRecord, need: Need): Fate {
  const options = need.map((tool) => ({ tool, met: turn.called.has(tool), ...turn.reach.standing(tool) }));
  const first = (key: "met" | "retrieved" | "atHand" | "inCatalogue" | "maybeAtHand"): Tool | undefined =>
    options.find((option) => option[key])?.tool;
  const met = first("met");
  const retrieved = first("retrieved");
  const atHand = first("atHand");
  const inCatalogue = first("inCatalogue");

  const unanswered = !atHand && !retrieved && turn.searches.some((search) => search.state === "unanswered");
  // Hits are left out with the misses: counting only the hits that can be seen would raise recall.
  const hiddenRetrieval = !atHand && (first("maybeAtHand") !== undefined || unanswered || turn.hiddenCalls);
  const hiddenCall = !met && (turn.hiddenCalls || need.some((tool) => turn.unseenCalls.has(tool)));
  const offered = (atHand ?? retrieved) !== undefined;
  const firstRanked = turn.searches.find(isRanked);

  return {
    need,
    tool: met ?? retrieved ?? atHand ?? inCatalogue ?? need[0] ?? { name: "" },
    inCatalogue: inCatalogue !== undefined,
    searchable: inCatalogue !== undefined && !atHand && !hiddenRetrieval && !(hiddenCall && !retrieved),
    retrieved: retrieved !== undefined,
    inFirstSearch: firstRanked && holds(firstRanked, need),
    offered: offered && !hiddenCall,
    met: met !== undefined,
    obscured: !met && (hiddenCall || (hiddenRetrieval && !offered)),
    rank: rankOf(turn, need),
  };
}

function outcomeOf(turn: TurnRecord, fates: Fate[], unexpected: Tool[], wrongArguments: boolean): Outcome {
  const unmet = fates.filter((fate) => !fate.met);
  if (fates.length === 0 && unexpected.length > 0) return "needless_call";
  if (fates.length === 0 && turn.hiddenCalls) return "unknown";
  if (fates.some((fate) => !fate.inCatalogue)) return "not_in_catalogue";
  if (unmet.some((fate) => fate.obscured)) return "unknown";
  if (unmet.some((fate) => !fate.offered)) {
    if (turn.searches.length === 0) return "never_searched";
    return turn.searches.every((search) => search.state === "failed") ? "search_failed" : "not_retrieved";
  }
  if (unmet.length > 0) return unexpected.length === 0 ? "no_pick" : "wrong_pick";
  if (unexpected.length > 0) return "extra_call";
  return wrongArguments ? "wrong_arguments" : "correct";
}

function lookalikeOf(turn: TurnRecord, searchable: Fate[], expected: ToolSet): Lookalike | undefined {
  const earlier = new ToolSet();
  for (const search of turn.searches) {
    const [got, ...rest] = turn.reach.candidates(search.results);
    if (got && search.ordered && !expected.has(got)) {
      const fresh = searchable.filter((fate) => !fate.need.some((tool) => earlier.has(tool)));
      const freshIds = new Set(fresh.flatMap((fate) => fate.need.map(toolId)));
      const onlyNeed = earlier.size === 0 && searchable.length === 1 ? searchable[0]?.tool : undefined;
      const wanted = rest.find((tool) => freshIds.has(toolId(tool))) ?? onlyNeed;
      if (wanted) return { wanted, got };
    }
    for (const tool of got ? [got, ...rest] : []) earlier.add(tool);
  }
  return undefined;
}
