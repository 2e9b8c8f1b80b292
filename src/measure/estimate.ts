import type { Pool } from "./audit.js";
import { groupBy, sum } from "./collections.js";
import { type Figures, figuresOf, type Rates, recordOf, scoresOf } from "./figures.js";
import { Z } from "./rate.js";
import { type Count, type CountName, partsOf, RATES, type RateName, type Tally, type Total } from "./tally.js";
import { type Sampling, spreadOf, type WeightedScore, weightedRate, weightOf } from "./weighted-rate.js";

/** What a verdict adds to a tally, and so what an estimate is made of. */
const SCORES = new Set<CountName>(["rate", "toolRate", "serverRate"]);
const OF_VERDICT = new Set<CountName>([
  ...SCORES,
  "outcome",
  "steered",
  "needRank",
  "noTool",
  "lookalike",
  "lookalikePair",
  "confusion",
  "culprit",
]);
const PER_NEED = new Set<RateName>(["retrievalRecall", "selectionAccuracy"]);
export const DEFAULT_PRECISION = 0.05;
/** Fewer may be most of an audit's draws by chance. */
const LEAST_UNMARKED_REVIEWS = 10;

export interface Draw {
  tally: Tally;
  /** The number of the audit that drew it. */
  audit: number;
  pool: Pool & { key: string };
}

/** What the audits have of some turns. */
export interface Sample {
  /** The `auditedTally` of the turns that had a known label when an audit first held them, added up. */
  known: Total[];
  draws: Draw[];
  /** The audits drew every turn of their frames. */
  inFull: boolean;
}

/** How far the audits have got. */
export interface AuditSummary {
  /** Turns counted in full, turns drawn from the rest, and those of the drawn whose label says what they needed. */
  known: number;
  drawn: number;
  answered: number;
  /** The half-width wanted of an interval. */
  precision: number;
  /**
   * About how many more reviews each rate takes to get there, unanswered draws included. `null`: there are too few
   * turns, even with all of them reviewed, or no answer bears on the rate. Before any answer, it is the most that a
   * rate with a trial a turn takes.
   */
  reviewsNeeded: Record<RateName, number | null>;
}

/** The part of a sample that is of some agents. */
export function sampleOf({ known, draws, inFull }: Sample, isOwn: (agent: string) => boolean): Sample {
  return {
    known: known.filter(({ agent }) => isOwn(agent)),
    draws: draws.filter(({ tally }) => isOwn(tally.slice.agent)),
    inFull,
  };
}

function isAnswered({ slice, counts }: Tally): boolean {
  return (
    slice.evidence === "known" && counts.some(([name, subject]) => name === "outcome" && subject !== "unexplained")
  );
}

/** A partial or a forced turn may be drawn, and is in no rate. */
export function isUnrated({ counts }: Tally): boolean {
  return counts.some(
    ([name, subject]) => name === "signal" && (subject === "partialTurns" || subject === "forcedTurns"),
  );
}

/** It is in the rates, and no known label says what it needed. A bare thumbs-down does not. */
export function awaitsAnswer(tally: Tally): boolean {
  return !isUnrated(tally) && !isAnswered(tally);
}

/** What a turn adds to an estimate. */
export function auditedTally(tally: Tally): Tally {
  const counts: Count[] = isAnswered(tally) ? tally.counts.filter(([name]) => OF_VERDICT.has(name)) : [];
  if (awaitsAnswer(tally)) counts.push(["unanswered", "", 1]);
  return { slice: tally.slice, counts };
}

type WeightedTotal = Total & Pick<WeightedScore, "pool" | "standIn">;

function weights(draws: Draw[], power = 1): number {
  return sum(draws.map((draw) => weightOf(draw) ** power));
}

/** Each draw counts by this power of its weight. */
function meanWeight(draws: Draw[], power: number): number {
  return draws.length > 0 ? weights(draws, power + 1) / weights(draws, power) : 1;
}

function waitingIn({ draws }: Sample): Draw[] {
  return draws.filter(({ tally }) => awaitsAnswer(tally));
}

/** A reviewer's label decides the turn. */
export function isReviewed({ tally }: { tally?: Tally }): boolean {
  return tally?.counts.some(([name, source]) => name === "labelSource" && source === "reviewer") === true;
}

/**
 * The draws that stand for the unanswered. Not those that users corrected, which chose themselves by failing,
 * unless reviews plainly come in as users' labels: they answer most of an audit, or of a sample with no reviewer.
 */
function standInsOf(sample: Sample): Draw[] {
  const answered = sample.draws.filter(({ tally }) => isAnswered(tally));
  if (!answered.some(isReviewed) && answered.length >= waitingIn(sample).length) return answered;
  return [...groupBy(sample.draws, ({ audit }) => audit).values()].flatMap((draws) => {
    const answers = draws.filter(({ tally }) => isAnswered(tally));
    const reviews = answers.filter(isReviewed);
    const unmarked = answers.length - reviews.length;
    return unmarked >= LEAST_UNMARKED_REVIEWS && 2 * unmarked > draws.length ? answers : reviews;
  });
}

function samplingOf(sample: Sample): Sampling {
  const { known, draws } = sample;
  const withdrawn = sum(known.map(({ name, value }) => (name === "unanswered" ? value : 0)));
  const waiting = waitingIn(sample).map(({ tally, pool }) => ({ total: needsAssumed(tally), pool }));
  // For speed: every rate of every tool goes through them all, and most are alike.
  const alike = [...groupBy(waiting, ({ total, pool }) => `${total} ${pool?.key}`).values()];
  return {
    unanswered: [
      ...alike.map((group) => ({ total: 0, ...group[0], turns: group.length })),
      { turns: withdrawn, total: 1 },
    ],
    // By their share of the variance: by that of the turns, the interval on five draws of new traffic covers only 85%.
    weight: meanWeight(draws, 2),
  };
}

function needsAssumed({ counts }: Tally): number {
  return Math.max(0, ...counts.map(([name, subject]) => (name === "rate" ? Number(partsOf(subject)[2]) : 0)));
}

function totalsOf(sample: Sample): WeightedTotal[] {
  const standIns = new Set(standInsOf(sample));
  const factor = 1 + weights(waitingIn(sample)) / weights([...standIns]);
  const drawn = sample.draws.flatMap((draw) => {
    const { pool } = draw;
    const standIn = standIns.has(draw) ? factor : 1;
    const { slice, counts } = auditedTally(draw.tally);
    const { agent, model, mode, catalogue, evidence, probe } = slice;
    // For speed: a spread would take most of an estimate's time.
    return counts.map(([name, subject, value]) => ({
      agent,
      model,
      mode,
      catalogue,
      evidence,
      probe,
      name,
      subject,
      value,
      pool,
      standIn,
    }));
  });
  return [...sample.known, ...drawn];
}

/** Without a reviewed draw, all that is known is what users chose to report. */
function hasEstimate(sample: Sample): boolean {
  return standInsOf(sample).length > 0 || (sample.inFull && sample.known.length > 0 && waitingIn(sample).length === 0);
}

function scoresByRate(totals: WeightedTotal[]): Map<string | undefined, WeightedScore[]> {
  const scores = scoresOf(totals).map(({ rate, hits, total, turns }, index) => {
    const { pool, standIn } = totals[index] ?? {};
    return { rate, hits, total, turns, pool, standIn };
  });
  return groupBy(scores, ({ rate }) => rate);
}

/** The `estimated` basis. Counts are weighted and rounded. */
export function estimateOf(sample: Sample, top: number): Figures | null {
  if (!hasEstimate(sample)) return null;
  const sampling = samplingOf(sample);
  const ratesOf = (totals: WeightedTotal[], rough = false): Rates => {
    const scores = scoresByRate(totals);
    const own = rough ? undefined : sampling;
    return recordOf(RATES, (rate) => weightedRate(scores.get(rate) ?? [], own, PER_NEED.has(rate)));
  };
  const weighted = totalsOf(sample).map((total) =>
    total.pool && !SCORES.has(total.name)
      ? { ...total, value: total.value * weightOf(total) * (total.standIn ?? 1) }
      : total,
  );
  return figuresOf(weighted, top, ratesOf);
}

/** `turns` is how many there are in all, for a forecast before the first audit. */
export function summariseAudits(sample: Sample, turns: number, precision: number): AuditSummary {
  const { known, draws } = sample;
  const answers = draws.filter(({ tally }) => isAnswered(tally));
  const [answered, waiting] = [answers.length, waitingIn(sample).length];
  const thinning = 1 + waiting / Math.max(1, answered);
  const weight = meanWeight(draws, 1) * thinning;
  const scores = scoresByRate(totalsOf(sample).filter(({ name }) => name === "rate"));
  const allowed = (precision / Z) ** 2;
  const isEstimated = hasEstimate(sample);

  const needed = (rate: RateName): number | null => {
    const own = scores.get(rate) ?? [];
    if (!isEstimated) {
      const worst = Math.ceil(0.25 / allowed);
      return worst > turns ? null : Math.max(waiting, worst - answered);
    }
    if (own.length === 0) return null;
    // As if the unanswered draws had not been made, and the rest stood for them.
    const thinned = own.map(({ pool, standIn = 1, ...score }) => ({
      ...score,
      pool: pool && { ...pool, drawn: pool.drawn / standIn },
    }));
    const { ofSampling, ofTraffic } = spreadOf(thinned, { weight });
    if (ofTraffic > allowed) return null;
    // The audit's part of the variance goes with the weight, less one.
    const wanted = ofSampling > 0 ? 1 + ((weight - 1) * (allowed - ofTraffic)) / ofSampling : weight;
    if (wanted >= weight) return waiting;
    // New draws go only where each stands for more than that.
    const more = sum(answers.map((draw) => Math.max(0, (weightOf(draw) * thinning) / wanted - 1)));
    return Math.max(waiting, Math.ceil(more));
  };
  return {
    known: sum(known.map(({ name, value }) => (name === "outcome" || name === "unanswered" ? value : 0))),
    drawn: answered + waiting,
    answered,
    precision,
    reviewsNeeded: recordOf(RATES, needed),
  };
}
