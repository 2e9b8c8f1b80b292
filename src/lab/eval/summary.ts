import { groupBy, sum } from "../../measure/collections.js";
import { type Figures, figuresOf, type Rates, ratesOf, recordOf } from "../../measure/figures.js";
import { compareText } from "../../measure/order.js";
import { type Rate, rateOf } from "../../measure/rate.js";
import { RATES, type Total } from "../../measure/tally.js";
import { type Difference, meanDifference } from "../paired.js";
import { totalsOf } from "../scorer.js";
import { type Arm, type EvalResults, type ScoredTrial, scoreTrials, type Trial } from "./results.js";

/** A lead under this is odds of less than e to 1. */
export const NARROW_NATS = 1;

export interface Pairs {
  /** The cells of the confusion matrix that are off its diagonal, commonest first. */
  list: Figures["confusion"];
  mistakes: number;
  /** How many of the first hold half of the mistakes, and four fifths. */
  holdingHalf: number;
  holdingMost: number;
}

export interface Flip {
  request: string;
  right: number;
  trials: number;
  /** Each set of tools that was called, commonest first. */
  picks: { calls: string[]; count: number }[];
}

export interface Control {
  /** Those with a trial that was answered in both arms. Only such trials are compared. */
  requests: number;
  real: Rate;
  control: Rate;
  /** Control less real: what the look-alikes cost. */
  overlap: Difference;
  /** The control's trials that called a filler, which is what number alone costs. */
  calledFiller: Rate;
}

export interface Margins {
  trials: number;
  median: number;
  /** Right picks that led by less than `NARROW_NATS`, narrowest first. */
  narrow: { request: string; trial: number; pick: string; runnerUp: string; nats: number }[];
}

export interface Summary {
  requests: number;
  /** Of both arms. */
  answered: number;
  failed: { total: number; causes: { cause: string; count: number }[] };
  figures: Omit<Figures, "by"> & { by: Pick<Figures["by"], "tool" | "server"> };
  pairs: Pairs;
  /** Of the requests with several trials: those never right, and those right only at times. */
  stability: { requests: number; alwaysWrong: string[]; flips: Flip[] };
  control: Control | null;
  margins: Margins | null;
}

export function summarise(results: EvalResults): Summary {
  const [real, control] = [scoreTrials(results), scoreTrials(results, "control")];
  const { by, ...figures } = figuresByRequest(real);
  const errors = results.trials.flatMap(({ error }) => error ?? []);
  return {
    requests: byRequest(real).length,
    answered: real.length + control.length,
    failed: { total: errors.length, causes: commonest(errors, String).map(([cause, count]) => ({ cause, count })) },
    figures: { ...figures, by: { tool: by.tool, server: by.server } },
    pairs: pairsOf(figures.confusion),
    stability: stabilityOf(real),
    control: controlOf(real, control),
    margins: marginsOf(real),
  };
}

const isRight = ({ verdict }: ScoredTrial): boolean => verdict.outcome === "correct";

function byRequest(scored: ScoredTrial[]): [string, ScoredTrial[]][] {
  return [...groupBy(scored, ({ trial }) => trial.request)].sort(([a], [b]) => compareText(a, b));
}

function commonest<T>(items: T[], keyOf: (item: T) => string): [T, number][] {
  return [...groupBy(items, keyOf)]
    .sort(([a, some], [b, others]) => others.length - some.length || compareText(a, b))
    .flatMap(([, group]) => group.slice(0, 1).map((first): [T, number] => [first, group.length]));
}

/** Production's figures, with intervals in which a request's trials cluster as a turn's needs do there. */
function figuresByRequest(scored: ScoredTrial[]): Figures {
  const totals = byRequest(scored).flatMap(([agent, group]) => totalsOf(group).map((total) => ({ ...total, agent })));
  const clustered = (some: Total[]): Rates => {
    const each = [...groupBy(some, ({ agent }) => agent).values()].map(ratesOf);
    return recordOf(RATES, (name) => rateOf(each.map((rates) => ({ ...rates[name], turns: 1 }))));
  };
  return figuresOf(totals, Number.POSITIVE_INFINITY, clustered);
}

function shareOf(scored: ScoredTrial[], counts: (trial: ScoredTrial) => boolean): Rate {
  return rateOf(
    byRequest(scored).map(([, group]) => ({ hits: group.filter(counts).length, total: group.length, turns: 1 })),
  );
}

function pairsOf(confusion: Figures["confusion"]): Pairs {
  const list = confusion.filter(({ wanted, called }) => wanted !== called);
  const mistakes = sum(list.map(({ count }) => count));
  const holding = (percent: number): number => {
    let held = 0;
    return list.findIndex(({ count }) => 100 * (held += count) >= percent * mistakes) + 1;
  };
  return { list, mistakes, holdingHalf: holding(50), holdingMost: holding(80) };
}

function stabilityOf(scored: ScoredTrial[]): Summary["stability"] {
  const repeated = byRequest(scored)
    .filter(([, group]) => group.length > 1)
    .map(([request, group]): Flip => {
      const sets = group.map(({ trial }) => [...new Set(trial.calls)].sort());
      const picks = commonest(sets, (calls) => calls.join("\n")).map(([calls, count]) => ({ calls, count }));
      return { request, right: group.filter(isRight).length, trials: group.length, picks };
    });
  return {
    requests: repeated.length,
    alwaysWrong: repeated.filter(({ right }) => right === 0).map(({ request }) => request),
    flips: repeated
      .filter(({ right, trials }) => right > 0 && right < trials)
      .sort((a, b) => a.right / a.trials - b.right / b.trials),
  };
}

function controlOf(allReal: ScoredTrial[], allControl: ScoredTrial[]): Control | null {
  const pairOf = ({ trial, request }: Trial): string => `${trial} ${request}`;
  const matched = (some: ScoredTrial[], others: ScoredTrial[]): ScoredTrial[] => {
    const keys = new Set(others.map(({ trial }) => pairOf(trial)));
    return some.filter(({ trial }) => keys.has(pairOf(trial)));
  };
  const [real, control] = [matched(allReal, allControl), matched(allControl, allReal)];
  if (real.length === 0) return null;
  const differences = byRequest([...real, ...control]).map(([, pairs]) => {
    const right = (arm: Arm): number => pairs.filter((each) => each.trial.arm === arm && isRight(each)).length;
    return (right("control") - right("real")) / (pairs.length / 2);
  });
  return {
    requests: differences.length,
    real: shareOf(real, isRight),
    control: shareOf(control, isRight),
    overlap: meanDifference(differences),
    calledFiller: shareOf(control, ({ verdict }) => verdict.unexpected.length > 0),
  };
}

function marginsOf(scored: ScoredTrial[]): Margins | null {
  const margins = scored
    .flatMap(({ trial: { request, trial, calls, margin, needs } }) => {
      const [pick = ""] = calls;
      // A runner-up that would have done as well is no danger.
      const isClose = (nats: number, rival: string): boolean =>
        nats < NARROW_NATS && needs.flat().includes(pick) && !needs.flat().includes(rival);
      return margin
        ? [{ entry: { request, trial, pick, ...margin }, close: isClose(margin.nats, margin.runnerUp) }]
        : [];
    })
    .sort((a, b) => a.entry.nats - b.entry.nats);
  if (margins.length === 0) return null;
  const middle = [Math.floor, Math.ceil].map((round) => margins[round((margins.length - 1) / 2)]?.entry.nats ?? 0);
  return {
    trials: margins.length,
    median: sum(middle) / 2,
    narrow: margins.filter(({ close }) => close).map(({ entry }) => entry),
  };
}
