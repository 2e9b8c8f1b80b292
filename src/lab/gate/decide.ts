import { groupBy, sum, uniqueBy } from "../../measure/collections.js";
import { compareText } from "../../measure/order.js";
import { barAmong, barFor, evidenceOf, leastLoss } from "../paired.js";
import { type Comparison, MEASURES, type Measure, type Pair } from "./pair.js";

/** So that one request in twenty is not more than 5 points. */
const ROUNDING = 1e-9;

export interface GateRules {
  /** As a share. */
  maxLoss: number;
  /** The requests are all that matters, not a sample, so nothing is put down to noise. */
  strict: boolean;
  /** Ids of tools whose loss is accepted. */
  allow: string[];
  examples: number;
}

/** One measure of one tool, or of all. Shares run from 0 to 1. */
export interface Change {
  measure: Measure;
  requests: number;
  before: number;
  after: number;
  loss: number;
  /** The loss less what noise may explain. */
  leastLoss: number;
  /** `unsure`: it lost more than the limit, but noise may explain that. */
  status: "failed" | "unsure" | "passed";
}

export interface Loser {
  /** `null` stands for the requests that need no tool. */
  tool: string | null;
  status: "failed" | "unsure" | "allowed";
  removed: boolean;
  changes: Change[];
  takenBy: { tool: string; requests: number; added: boolean }[];
  examples: { id: string; text?: string }[];
}

export interface Decision {
  passed: boolean;
  maxLoss: number;
  strict: boolean;
  requests: number;
  /** `tested`: existing tools that a request needs. `guarded`: those with enough requests to be able to fail. */
  tools: { before: number; after: number; added: number; removed: number; tested: number; guarded: number };
  overall: Change[];
  /** Every tool that lost more than the limit, the failed first. */
  losers: Loser[];
}

/** Each request's mean, by one measure. */
interface Series {
  measure: Measure;
  before: number[];
  differences: number[];
}

export function decide({ pairs, before, after }: Comparison, rules: GateRules): Decision {
  const groups = [...groupBy(pairs, ({ tool }) => tool)].map(([tool, own]) => ({ tool, own, series: seriesOf(own) }));
  const isAllowed = (tool: string | null): boolean => tool !== null && rules.allow.includes(tool);
  const overall = seriesOf(
    pairs.filter(({ tool, measure }) => tool !== null && !isAllowed(tool) && measure !== "kept"),
  );
  const candidates = [overall, ...groups.filter(({ tool }) => !isAllowed(tool)).map(({ series }) => series)];
  const suspects = candidates.filter((series) => series.some((each) => isSuspect(each, rules)));
  const bar = barAmong(
    suspects.map((series) => Math.max(...series.map(({ differences }) => evidenceOf(differences, rules.maxLoss)))),
  );

  const losers = groups.flatMap(({ tool, own, series }): Loser[] => {
    const removed = own.some((pair) => pair.removed);
    // That a tool is gone is no chance of the sample.
    const changes = series.map((each) => changeOf(each, bar, { ...rules, strict: rules.strict || removed }));
    const worse = changes.filter(({ status }) => status !== "passed");
    if (worse.length === 0 && !removed) return [];
    const status = removed || worse.some((change) => change.status === "failed") ? "failed" : "unsure";
    const lost = own.filter(
      (pair) => pair.removed || (pair.after < pair.before && worse.some(({ measure }) => measure === pair.measure)),
    );
    const examples = uniqueBy(lost, ({ request, text }) => text ?? request).slice(0, rules.examples);
    return [
      {
        tool,
        status: isAllowed(tool) ? "allowed" : status,
        removed,
        changes,
        takenBy: takersOf(lost).map((taker) => ({ ...taker, added: !before.has(taker.tool) })),
        examples: examples.map(({ request, text }) => ({ id: request, text })),
      },
    ];
  });

  const changes = overall.map((series) => changeOf(series, bar, rules));
  const tested = groups.filter(({ tool }) => tool !== null);
  return {
    passed: [...changes, ...losers].every(({ status }) => status !== "failed"),
    maxLoss: rules.maxLoss,
    strict: rules.strict,
    requests: new Set(pairs.map(({ request }) => request)).size,
    tools: {
      before: before.size,
      after: after.size,
      added: [...after].filter((id) => !before.has(id)).length,
      removed: [...before].filter((id) => !after.has(id)).length,
      tested: tested.length,
      guarded: tested.filter(({ series }) => series.some((each) => canFail(each, rules))).length,
    },
    overall: changes,
    losers: losers.sort(worstFirst),
  };
}

/** The needs of one request tend to fail together, so each request counts once. */
function seriesOf(pairs: Pair[]): Series[] {
  const byMeasure = groupBy(pairs, ({ measure }) => measure);
  return MEASURES.filter((measure) => byMeasure.has(measure)).map((measure) => {
    const requests = [...groupBy(byMeasure.get(measure) ?? [], ({ request }) => request).values()];
    return {
      measure,
      before: requests.map((own) => mean(own.map(({ before }) => before))),
      differences: requests.map((own) => mean(own.map(({ before, after }) => before - after))),
    };
  });
}

function mean(values: number[]): number {
  return sum(values) / values.length;
}

/** It lost more than the limit, and enough requests moved that it could fail. No other can raise a false alarm. */
function isSuspect({ differences }: Series, { maxLoss }: GateRules): boolean {
  return mean(differences) > maxLoss + ROUNDING && evidenceOf(differences.map(Math.abs), maxLoss) > barFor(1);
}

/** Whether losing all that it had would fail the gate. */
function canFail({ measure, before }: Series, rules: GateRules): boolean {
  return measure !== "kept" && changeOf({ measure, before, differences: before }, barFor(1), rules).status === "failed";
}

function changeOf({ measure, before, differences }: Series, bar: number, { maxLoss, strict }: GateRules): Change {
  const loss = mean(differences);
  const least = strict ? Math.max(0, loss) : leastLoss(differences, bar);
  const exceeds = (value: number): boolean => value > maxLoss + ROUNDING;
  const status = exceeds(least) ? "failed" : exceeds(loss) ? "unsure" : "passed";
  const after = mean(before.map((value, index) => value - (differences[index] ?? 0)));
  return { measure, requests: before.length, before: mean(before), after, loss, leastLoss: least, status };
}

/** A request that was lost by several measures counts once for its taker. */
function takersOf(lost: Pair[]): { tool: string; requests: number }[] {
  const takings = lost.flatMap(({ request, takers }) => takers.map(([tool, share]) => ({ request, tool, share })));
  const largestFirst = takings.sort((a, b) => b.share - a.share);
  return [...groupBy(largestFirst, ({ tool }) => tool)]
    .map(([tool, own]) => ({ tool, requests: sum(uniqueBy(own, ({ request }) => request).map(({ share }) => share)) }))
    .sort((a, b) => b.requests - a.requests || compareText(a.tool, b.tool));
}

function worstFirst(a: Loser, b: Loser): number {
  const order = ({ status }: Loser): number => ["failed", "unsure", "allowed"].indexOf(status);
  const sure = ({ changes }: Loser): number => Math.max(...changes.map((change) => change.leastLoss));
  const size = ({ changes }: Loser): number => Math.max(...changes.map((change) => change.loss * change.requests));
  return order(a) - order(b) || sure(b) - sure(a) || size(b) - size(a) || compareText(a.tool ?? "", b.tool ?? "");
}
