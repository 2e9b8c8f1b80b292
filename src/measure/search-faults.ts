import type { Search } from "./activity.js";
import type { Assessment } from "./assessment.js";
import { type Catalogue, indexOf } from "./catalogue.js";
import { groupBy } from "./collections.js";
import { type Counter, subjectOf } from "./tally.js";
import { bareTool, type Tool, ToolSet, toolId } from "./tool.js";
import type { TurnRecord } from "./turn.js";

/** A task of many steps meets the same tool in many searches, so a loop takes this many more finds than steps. */
const LOOP_FINDS = 5;

/** A tool whose exact name a query held, and that the results lacked. */
export interface NamedMiss extends Tool {
  /** At the time. `null` where the catalogue is hidden and the tool was never seen. */
  inCatalogue: boolean | null;
  /** The model could already call it, and a search need not return such a tool. */
  atHand?: true;
}

/** How a turn's subjects say what became of a tool that a search returned. */
export const FOUND = { lower: "", first: "f", firstAndCalled: "c" };

export function namedMisses({ reach }: TurnRecord, { state, named = [], results }: Search): NamedMiss[] {
  if (state !== "answered" || named.length === 0) return [];
  const found = new ToolSet(results);
  return reach
    .candidates(named)
    .filter((tool) => !found.has(tool))
    .map((tool) => {
      const { inCatalogue, atHand, retrieved, maybeAtHand } = reach.standing(tool);
      const presumed = inCatalogue && !atHand && !retrieved && reach.entry(toolId(tool)) === undefined;
      // Recall presumes that an unseen tool exists, but a list that shows its deferred tools would have shown this one.
      const unseen = reach.showsDeferred && !maybeAtHand ? false : null;
      return { ...bareTool(tool), inCatalogue: presumed ? unseen : inCatalogue, ...(atHand && { atHand }) };
    });
}

/** The tool that the model found again and again, and never called. A pre-filter runs whatever the model does. */
export function loopOf({ searches, reach, called, unseenCalls, hiddenCalls }: TurnRecord): Tool | undefined {
  const least = LOOP_FINDS + called.size;
  if (hiddenCalls || searches.length < least) return undefined;
  const finds = searches
    .flatMap(({ mode, results }) => (mode === "prefilter" ? [] : [...new ToolSet(reach.candidates(results))]))
    .filter((tool) => !called.has(tool) && !unseenCalls.has(tool));
  const [most = []] = [...groupBy(finds, toolId).values()].sort((a, b) => b.length - a.length);
  return most.length >= least ? most[0] : undefined;
}

/** The lists that say what the agent has. Those of a pre-filter's requests say only what it picked this time. */
export function standingLists({ searches, reach }: TurnRecord): Catalogue[] {
  const prefiltered = searches.some(({ mode }) => mode === "prefilter");
  return prefiltered ? reach.atStart.filter(({ source }) => source !== "request") : reach.atStart;
}

export function countSearchFaults(counter: Counter, turn: TurnRecord, assessment: Assessment): void {
  for (const search of turn.searches) {
    const misses = namedMisses(turn, search);
    counter.add("signal", "searchesMissingNamedTool", misses.length > 0);
    for (const miss of misses) counter.add("namedMiss", subjectOf(miss, String(miss.inCatalogue), miss.atHand && "h"));
  }
  const loop = loopOf(turn);
  counter.add("signal", "loopingTurns", loop !== undefined);
  if (loop) counter.add("loop", subjectOf(loop));
  if (turn.searches.some(({ state }) => state === "answered")) countFinds(counter, turn, assessment);
}

/** One count for each tool found, however often, so that a loop is not fifteen hits and the rollups stay small. */
function countFinds(counter: Counter, turn: TurnRecord, assessment: Assessment): void {
  const { reach, searches, called, unseenCalls } = turn;
  // Where the choice was not the model's, is unseen or is still to come, a tool's going uncalled says nothing.
  const chose = !turn.partial && !turn.forced && !turn.hiddenCalls && !(turn.underWay && called.size === 0);
  const rankings = chose ? searches.filter(({ ordered }) => ordered) : [];
  const firsts = new ToolSet(rankings.flatMap(({ results }) => reach.candidates(results).slice(0, 1)));
  // With no label, needs are what was called, in this turn or after the agent's question.
  const taken = (assessment.unlabelled ?? assessment).verdict?.fates?.map(({ tool }) => tool) ?? [];
  const used = new ToolSet([...called, ...unseenCalls, ...taken]);

  for (const tool of reach.candidates([...reach.retrieved])) {
    const fate = firsts.has(tool) ? (used.has(tool) ? "firstAndCalled" : "first") : "lower";
    counter.add("found", subjectOf(tool, FOUND[fate]));
  }
  const lists = standingLists(turn).flatMap((list) => (indexOf(list).defers ? [list.id] : []));
  counter.add("searched", subjectOf(Number(firsts.size > 0), ...lists.sort()));
}
