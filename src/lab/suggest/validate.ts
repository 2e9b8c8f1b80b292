import { groupBy } from "../../measure/collections.js";
import { compareText } from "../../measure/order.js";
import { toolId } from "../../measure/tool.js";
import { commonest } from "../../watch/overview.js";
import { barFor } from "../paired.js";
import { anyTrial, searchableFates } from "../replay/recall.js";
import type { Replayed } from "../replay/run.js";
import { type Gain, gainOf, type Trial } from "./gain.js";

export const FOLDS = 5;
/** With fewer distinct requests that need a search, no verdict is given. */
export const LEAST_DISTINCT = 20;
const TAKERS = 3;
/** In standard errors. Less than a verdict takes, since fillers that are wrongly left out cost more than idle ones. */
const FILLERS_BAR = 1;

/** A request, replayed without the words and with words that were learnt from other requests. */
export interface HeldOut {
  group: number;
  before: Replayed;
  after: Replayed;
}

export interface Loser extends Gain {
  tool: string;
  /** Allowing for how many tools could have lost by chance. */
  beyondNoise: boolean;
  /** Tools that came into the results of the requests that it lost, the commonest first. */
  takers: string[];
}

export interface Validation {
  /** On `anyHit` and `retrievalRecall`. `unclear`: both intervals take in 0. */
  verdict: "helps" | "harms" | "unclear" | "too_few";
  folds: number;
  /** Of requests, those with any expected tool in the top k. */
  anyHit: Gain;
  retrievalRecall: Gain;
  /** Of requests that need no tool, those that got a candidate. */
  noToolWithCandidates: Gain;
  /** Every tool that lost more needs than it won, the worst first. */
  losers: Loser[];
}

/** The fold of each request. A group stays whole, and each tool's groups are dealt out in turn. */
export function foldsOf(requests: { group: number; tools: string[] }[]): number[] {
  const firsts = [...groupBy(requests, ({ group }) => group)].map(([group, [first]]) => ({
    group,
    tool: first?.tools[0] ?? "",
  }));
  const dealt = firsts.sort((a, b) => compareText(a.tool, b.tool));
  const folds = new Map(dealt.map(({ group }, place) => [group, place % FOLDS]));
  return requests.map(({ group }) => folds.get(group) ?? 0);
}

function trialsIn(heldOut: HeldOut[], trialsOf: (side: Replayed) => boolean[]): Trial[] {
  return heldOut.flatMap(({ group, before, after }) =>
    trialsOf(before).map((hit, place) => ({ group, before: hit, after: trialsOf(after)[place] === true })),
  );
}

function anyHitOf({ verdict }: Replayed): boolean[] {
  return anyTrial(verdict, (fate) => fate.retrieved);
}

/** The same requests in the same order, held out from words alone and from words with fillers. */
export function fillersPay(plain: HeldOut[], filled: HeldOut[]): { gain: Gain; pay: boolean } {
  const pairs = filled.map((pair, place) => ({ ...pair, before: plain[place]?.after ?? pair.after }));
  const trials = trialsIn(pairs, anyHitOf);
  const { distinct, change } = gainOf(trials, FILLERS_BAR);
  return { gain: gainOf(trials), pay: distinct >= LEAST_DISTINCT && (change?.low ?? 0) > 0 };
}

export function validationOf(heldOut: HeldOut[]): Validation {
  const paired = (trialsOf: (side: Replayed) => boolean[]): Gain => gainOf(trialsIn(heldOut, trialsOf));
  const anyHit = paired(anyHitOf);
  const retrievalRecall = paired(({ verdict }) => searchableFates(verdict).map((fate) => fate.retrieved));
  return {
    verdict: verdictOn([anyHit, retrievalRecall]),
    folds: FOLDS,
    anyHit,
    retrievalRecall,
    noToolWithCandidates: paired((side) => (side.request.needs.length === 0 ? [returnedTo(side).length > 0] : [])),
    losers: losersIn(heldOut),
  };
}

/** A request with several needs may keep one and lose another, which only recall shows. */
function verdictOn(gains: Gain[]): Validation["verdict"] {
  const changes = gains.flatMap(({ distinct, change }) => (change && distinct >= LEAST_DISTINCT ? change : []));
  if (changes.length === 0) return "too_few";
  if (changes.some(({ high }) => high < 0)) return "harms";
  return changes.some(({ low }) => low > 0) ? "helps" : "unclear";
}

function returnedTo({ rankings }: Replayed): string[] {
  return rankings.flatMap(({ results }) => results.map(({ id }) => id));
}

function losersIn(heldOut: HeldOut[]): Loser[] {
  const needs = heldOut.flatMap((pair) =>
    searchableFates(pair.before.verdict).map((fate, place): Trial & { tool: string; pair: HeldOut } => ({
      pair,
      group: pair.group,
      tool: toolId(fate.tool),
      before: fate.retrieved,
      after: searchableFates(pair.after.verdict)[place]?.retrieved === true,
    })),
  );
  const byTool = groupBy(needs, ({ tool }) => tool);
  const bar = barFor(byTool.size);
  const losers = [...byTool].flatMap(([tool, trials]) => {
    const lost = trials.filter(({ before, after }) => before && !after);
    if (lost.length <= trials.filter(({ before, after }) => after && !before).length) return [];
    const newcomers = lost.flatMap(({ pair }) =>
      returnedTo(pair.after).filter((id) => !returnedTo(pair.before).includes(id)),
    );
    const takers = commonest(
      newcomers.map((id) => [id, 1]),
      TAKERS,
    );
    return { tool, ...gainOf(trials), beyondNoise: (gainOf(trials, bar).change?.high ?? 0) < 0, takers };
  });
  return losers.sort((a, b) => b.lost - b.won - (a.lost - a.won) || compareText(a.tool, b.tool));
}
