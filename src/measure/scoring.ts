import { countAgreement } from "./agreement.js";
import type { Assessment } from "./assessment.js";
import { groupBy } from "./collections.js";
import type { Exchange } from "./exchange.js";
import { USAGE_KINDS } from "./exchange.js";
import { toolsCalled } from "./expectation.js";
import { countSearchFaults } from "./search-faults.js";
import { Counter, DEFINITIONS, RATES, type RateName, type Signal, subjectOf, type Tally } from "./tally.js";
import { serverOf, ToolSet, toolId } from "./tool.js";
import { modeOf, type TurnRecord } from "./turn.js";
import { type Fate, type Outcome, rankOf, type Verdict } from "./verdict.js";
import { countWatched } from "./watched.js";

/** Ranks past this one are counted together, under the next. */
export const LAST_RANK = 10;
/** Prompts are counted by this much of their hash, so that one for every user cannot make a row for every user. */
const PROMPT_MARK = 2;

/** An exchange never changes, so it is tallied once, by itself: its cost stands whatever becomes of its turn. */
export function tallyExchange(exchange: Exchange): Tally {
  const counter = new Counter();
  counter.add("exchanges", "", !exchange.queued);
  counter.add("skippedBlocks", "", exchange.skipped ?? 0);
  if (exchange.failure !== undefined) counter.add("failures", exchange.failure);
  const removed = new ToolSet(exchange.failure === undefined ? [] : exchange.dangling);
  counter.add("removedToolFailures", "", removed.size > 0);
  for (const tool of removed) counter.add("removedTool", subjectOf(tool));
  for (const kind of USAGE_KINDS) {
    counter.add("tokens", kind, exchange.usage[kind]);
  }
  const { agent, model, probe = false } = exchange;
  return { slice: { agent, model, mode: "", catalogue: "", evidence: "none", probe }, counts: counter.counts };
}

export function tallyTurn(turn: TurnRecord, assessment: Assessment): Tally {
  const { agent, model, version = "", order = "", prompt, probe = false } = turn.first;
  const counter = new Counter();
  counter.add("turns", String(DEFINITIONS));
  counter.add("ambiguousLabels", "", assessment.ambiguous === true);
  counter.add("labelSource", assessment.label?.source, assessment.evidence !== "none");
  counter.add("catalogueOrder", order, version !== "");
  counter.add("prompt", prompt?.slice(0, PROMPT_MARK), prompt !== undefined);
  countSignals(counter, turn, assessment);
  countSearchFaults(counter, turn, assessment);
  if (assessment.verdict) countVerdict(counter, turn, assessment.verdict);
  countWatched(counter, turn, assessment);
  countAgreement(counter, turn, assessment);
  const slice = { agent, model, mode: modeOf(turn), catalogue: version, evidence: assessment.evidence, probe };
  return { slice, counts: counter.counts };
}

function countSignals(counter: Counter, turn: TurnRecord, { abandoned }: Assessment): void {
  const signal = (name: Signal, value: number | boolean): void => counter.add("signal", name, value);
  const { reach } = turn;
  signal("partialTurns", turn.partial);
  signal("forcedTurns", turn.forced);
  signal("turnsWithSearch", turn.searches.length > 0);
  signal("abandonedTurns", abandoned);

  const seen = new ToolSet();
  turn.searches.forEach(({ state, results }, index) => {
    const found = reach.candidates(results);
    signal("searches", 1);
    signal("emptySearches", state === "answered" && found.length === 0);
    signal("failedSearches", state === "failed");
    signal("unansweredSearches", state === "unanswered");
    signal("repeatedSearches", index > 0 && state === "answered" && found.every((tool) => seen.has(tool)));
    for (const tool of found) seen.add(tool);
  });

  // A search that was not seen, or whose result was not, may have offered the tool.
  const seesOffers = !turn.partial && turn.searches.every(({ state }) => state !== "unanswered");
  for (const call of turn.calls) {
    const { inCatalogue, atHand, retrieved, maybeAtHand } = reach.standing(call.tool);
    signal("calls", 1);
    signal("callsToUnknownTools", seesOffers && !inCatalogue);
    signal("callsNotOffered", seesOffers && inCatalogue && !atHand && !retrieved && !maybeAtHand);
    signal("callsWithInvalidArguments", call.invalidArguments === true);
    signal("callsFromCode", call.fromCode === true);
    signal("toolErrors", call.failed === true);
  }
  for (const tool of toolsCalled(turn)) countRank(counter, "calledRank", rankOf(turn, [tool]));

  const { loaded, spared } = reach.definitionTokens();
  const prompts = turn.exchanges.filter((exchange) => !exchange.queued).length;
  counter.add("tokens", "definitionsLoaded", loaded);
  counter.add("tokens", "definitionsSpared", spared * prompts);
}

function countRank(counter: Counter, name: "calledRank" | "needRank", rank: number | undefined): void {
  if (rank) counter.add(name, String(Math.min(rank, LAST_RANK + 1)));
}

function countVerdict(counter: Counter, turn: TurnRecord, verdict: Verdict): void {
  const { fates = [], lookalike } = verdict;
  counter.add("outcome", verdict.outcome);
  counter.add("steered", "", verdict.steered);

  countRates(counter, verdict, fates);
  for (const fate of fates) if (fate.searchable) countRank(counter, "needRank", fate.rank);
  if (lookalike) {
    const server = serverOf(lookalike.wanted);
    counter.add("lookalike", server !== undefined && server === serverOf(lookalike.got) ? "same" : "other");
    counter.add("lookalikePair", subjectOf(lookalike.wanted, lookalike.got));
  }
  if (verdict.fates?.length === 0) {
    const candidates = turn.reach.candidates([...turn.reach.retrieved]).length;
    counter.add("noTool", "total");
    counter.add("noTool", "searched", turn.searches.length > 0);
    counter.add("noTool", "withCandidates", candidates > 0);
    counter.add("noTool", "candidates", candidates);
    counter.add("noTool", "withCall", turn.calls.length > 0);
  }
  if (verdict.fates && verdict.outcome !== "unknown") countConfusion(counter, turn, verdict);
}

/** A rate is tallied as "so many turns scored h of n", which is what its interval needs. */
function countRates(counter: Counter, verdict: Verdict, fates: Fate[]): void {
  const count = (name: "rate" | "toolRate" | "serverRate", group: Fate[], key?: string): void => {
    const trials = trialsOf(verdict, group);
    for (const rate of RATES) {
      const total = trials[rate].length;
      if (total > 0) counter.add(name, subjectOf(rate, trials[rate].filter(Boolean).length, total, key));
    }
  };
  count("rate", fates);
  for (const [tool, group] of groupBy(fates, (fate) => toolId(fate.tool))) count("toolRate", group, tool);
  for (const [server, group] of groupBy(fates, (fate) => serverOf(fate.tool))) {
    if (server !== undefined) count("serverRate", group, server);
  }
}

function trialsOf(verdict: Verdict, fates: Fate[]): Record<RateName, boolean[]> {
  const searchable = fates.filter((fate) => fate.searchable);
  const offered = fates.filter((fate) => fate.offered);
  const ranked = searchable.filter((fate) => fate.inFirstSearch !== undefined);
  return {
    retrievalRecall: searchable.map((fate) => fate.retrieved),
    firstSearchRecall: ranked.length > 0 ? [ranked.some((fate) => fate.inFirstSearch)] : [],
    selectionAccuracy: offered.map((fate) => fate.met),
    firstPickAccuracy: offered.length > 0 ? [verdict.firstPickHit === true] : [],
    turnAccuracy: verdict.outcome === "unknown" ? [] : [verdict.outcome === "correct"],
  };
}

/** Unmet needs pair with unexpected calls in order, and whatever is left over pairs with nothing. */
function countConfusion(counter: Counter, turn: TurnRecord, { fates = [], unexpected, outcome }: Verdict): void {
  const made = fates.filter((fate) => fate.need.some((tool) => turn.called.has(tool)));
  const unmet = fates.filter((fate) => !fate.met && !fate.obscured);
  for (const { tool } of made) counter.add("confusion", subjectOf(tool, tool));
  for (let index = 0; index < Math.max(unmet.length, unexpected.length, fates.length === 0 ? 1 : 0); index++) {
    counter.add("confusion", subjectOf(unmet[index]?.tool, unexpected[index]));
  }
  for (const fate of fates.filter((each) => explains(each, outcome))) {
    counter.add("culprit", subjectOf(outcome, fate.tool, unexpected[unmet.indexOf(fate)]));
  }
}

/** Whether this need is one of those that gave the turn its outcome. */
function explains(fate: Fate, outcome: Outcome): boolean {
  if (outcome === "not_in_catalogue") return !fate.inCatalogue;
  if (outcome === "never_searched" || outcome === "not_retrieved") return !fate.met && !fate.offered;
  return (outcome === "no_pick" || outcome === "wrong_pick") && !fate.met;
}
