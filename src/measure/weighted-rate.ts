import type { Pool } from "./audit.js";
import { groupBy, sum } from "./collections.js";
import { type Rate, type Score, Z } from "./rate.js";

/** Turns that stand for others. Those counted in full have no pool, and a weight of 1. */
export interface WeightedScore extends Score {
  pool?: Pool & { key: string };
  /** What its weight is multiplied by, to stand for unanswered draws too. */
  standIn?: number;
}

/** All that a weighted rate needs to know besides the scores. */
export interface Sampling {
  /** Turns that are in the sample and have no answer. Each might have scored anything. */
  unanswered: Omit<WeightedScore, "hits">[];
  /** That of the draws which the interval most depends on. */
  weight: number;
}

/** Agresti and Coull's: so many hits and as many misses are added, so that a sample with no miss is not taken for sure. */
const IMAGINED = (Z * Z) / 2;

export function weightOf({ pool }: Pick<WeightedScore, "pool">): number {
  return pool ? pool.size / pool.drawn : 1;
}

/** The variance of a rate in two parts: what the audit adds, and what would be left with every turn labelled. */
export interface Spread {
  centre: number;
  ofSampling: number;
  ofTraffic: number;
}

export function spreadOf(scores: WeightedScore[], { weight }: Pick<Sampling, "weight">): Spread {
  const weighted = (part: (score: WeightedScore) => number): number =>
    scores.reduce((all, score) => all + score.turns * weightOf(score) * part(score), 0);
  const needs = weighted(({ total }) => total) / weighted(() => 1);
  const imagined = IMAGINED * weight * needs;
  const total = weighted((score) => score.total) + 2 * imagined;
  const centre = (weighted(({ hits }) => hits) + imagined) / total;
  const residual = (score: Score): number => score.hits - centre * score.total;
  const ofImagined = imagined * needs * (centre ** 2 + (1 - centre) ** 2);

  // Drawn turns that are not among the scores count as zeros, which is what makes a part of a frame less certain.
  const ofPools = [...groupBy(scores, ({ pool }) => pool?.key).values()].map((group) => {
    const [{ pool } = {}] = group;
    if (!pool) return 0;
    const moment = (power: number): number =>
      group.reduce((all, score) => all + score.turns * residual(score) ** power, 0);
    const scatter =
      pool.drawn > 1 ? (moment(2) - moment(1) ** 2 / pool.drawn) * (pool.drawn / (pool.drawn - 1)) : moment(2);
    return weightOf({ pool }) * (weightOf({ pool }) - 1) * Math.max(0, scatter);
  });
  return {
    centre,
    ofSampling: (sum(ofPools) + ofImagined * (weight - 1)) / total ** 2,
    ofTraffic: (weighted((score) => residual(score) ** 2) + ofImagined) / total ** 2,
  };
}

/** `perNeed` is false for a rate in which a turn is one trial. Without `sampling` it gives only the counts, which is quick. */
export function weightedRate(scores: WeightedScore[], sampling: Sampling | undefined, perNeed: boolean): Rate {
  const weighted = (part: "hits" | "total"): number =>
    sum(scores.map((score) => score.turns * score[part] * weightOf(score) * (score.standIn ?? 1)));
  const [hits, total] = [weighted("hits"), weighted("total")];
  const sample = sum(scores.map((score) => score.turns * score.total));
  const counts = { hits: rounded(hits), total: rounded(total), value: null, low: null, high: null, sample };
  if (sample === 0 || !sampling) return counts;

  const usual = sample / sum(scores.map(({ turns }) => turns));
  const end = (side: 1 | -1): number => {
    const worst = sampling.unanswered.map(({ turns, total, pool }) => {
      const needs = perNeed ? Math.max(total, usual) : 1;
      return { turns, pool, total: needs, hits: side === 1 ? needs : 0 };
    });
    const { centre, ofSampling, ofTraffic } = spreadOf([...scores, ...worst], sampling);
    return centre + side * Z * Math.sqrt(ofSampling + ofTraffic);
  };
  const value = Math.min(1, hits / total);
  const [low, high] = [Math.max(0, Math.min(value, end(-1))), Math.min(1, Math.max(value, end(1)))];
  return { ...counts, value: rounded(value, 12), low: rounded(low, 12), high: rounded(high, 12) };
}

/** The last digits depend on the order of the sums. */
function rounded(value: number, digits = 6): number {
  return Number.isInteger(value) ? value : Number(value.toFixed(digits));
}
