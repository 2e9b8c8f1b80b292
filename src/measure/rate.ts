export interface Rate {
  hits: number;
  total: number;
  /** `null` when `total` is 0. */
  value: number | null;
  /** The ends of the 95% interval. It covers noise, not the bias of a basis. */
  low: number | null;
  high: number | null;
  /** Only on the `estimated` basis, where `hits` and `total` are weighted: the labelled trials that they rest on. */
  sample?: number;
}

/** So many turns each scored `hits` of `total`. */
export interface Score {
  hits: number;
  total: number;
  turns: number;
}

export const Z = 1.959963984540054;
/**
 * A few misses say little of how misses cluster, so the worst case (a turn's needs share one fate) weighs as much
 * as this many of them. Without it, simulated coverage falls to 91%.
 */
const CAUTION = 2;

export function wilson(share: number, n: number): { low: number; high: number } {
  const centre = share + (Z * Z) / (2 * n);
  const spread = Z * Math.sqrt((share * (1 - share)) / n + (Z * Z) / (4 * n * n));
  const scale = 1 + (Z * Z) / n;
  return { low: share === 0 ? 0 : (centre - spread) / scale, high: share === 1 ? 1 : (centre + spread) / scale };
}

export function rateOf(scores: Score[]): Rate {
  // Whole-number sums, so that the order of the scores cannot move the last digit.
  let [hits, total, hitsSquared, product, totalSquared] = [0, 0, 0, 0, 0];
  for (const score of scores) {
    hits += score.turns * score.hits;
    total += score.turns * score.total;
    hitsSquared += score.turns * score.hits ** 2;
    product += score.turns * score.hits * score.total;
    totalSquared += score.turns * score.total ** 2;
  }
  if (total === 0) return { hits, total, value: null, low: null, high: null };

  // The needs of one turn tend to fail together, so they are worth fewer independent trials than their number.
  const value = hits / total;
  const byTurn = hitsSquared - 2 * value * product + value * value * totalSquared;
  const evidence = Math.min(hits, total - hits);
  const worst = totalSquared / total;
  const observed = evidence === 0 || worst === 1 ? worst : Math.max(1, byTurn / (total * value * (1 - value)));
  const designEffect = (evidence * observed + CAUTION * worst) / (evidence + CAUTION);
  return { hits, total, value, ...wilson(value, total / designEffect) };
}
