import { sum } from "../measure/collections.js";
import { Z } from "../measure/rate.js";

/** The chance that noise alone fails a gate, on the side of a loss. */
const ALPHA = 0.025;
const BISECTIONS = 50;

/**
 * How many standard errors a mean loss lies above `loss`, by Tango's score test for paired proportions.
 * `differences` has one entry for each request, from -1 to 1: what it scored before, less what it scores after.
 */
export function evidenceOf(differences: number[], loss: number): number {
  const moved = sum(differences.map(Math.abs));
  // A mean over trials moves by less than 1, so the test counts in steps of the usual move.
  const step = moved === 0 ? 1 : sum(differences.map((each) => each * each)) / moved;
  const [n, delta] = [differences.length, loss / step];
  if (delta >= 1) return Number.NEGATIVE_INFINITY;
  const lost = sum(differences.filter((each) => each > 0)) / step;
  const gained = moved / step - lost;
  const linear = -lost - gained + (2 * n - lost + gained) * delta;
  // The likeliest chance of a gain, were the loss exactly `delta`.
  const gain = (Math.sqrt(Math.max(0, linear ** 2 + 8 * n * gained * delta * (1 - delta))) - linear) / (4 * n);
  const excess = lost - gained - n * delta;
  return excess === 0 ? 0 : excess / Math.sqrt(n * (2 * gain + delta * (1 - delta)));
}

/** The smallest loss that the differences allow at `z` standard errors. It is 0 where they allow none. */
export function leastLoss(differences: number[], z: number): number {
  if (evidenceOf(differences, 0) <= z) return 0;
  return bisect(0, 1, (loss) => evidenceOf(differences, loss) > z);
}

/** The standard errors that one of so many suspects must show, since each is a chance of a false alarm. */
export function barFor(suspects: number): number {
  return bisect(0, 10, (z) => tailAbove(z) > ALPHA / Math.max(1, suspects));
}

/**
 * The bar for suspects with this evidence, by Benjamini and Hochberg's steps: it falls with each one that passes it.
 * Otherwise a change would be the harder to fail, the more tools it harms.
 */
export function barAmong(evidence: number[]): number {
  const strongestFirst = evidence.toSorted((a, b) => b - a);
  const beyond = strongestFirst.findLastIndex(
    (z, place) => z > 1 && tailAbove(z) < (ALPHA * (place + 1)) / evidence.length,
  );
  return barFor(evidence.length / Math.max(1, beyond + 1));
}

/** Of the standard normal distribution, by Laplace's continued fraction, which is close from about 1 upwards. */
function tailAbove(z: number): number {
  let fraction = z;
  for (let term = 100; term > 0; term--) fraction = z + term / fraction;
  return Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI) / fraction;
}

/** The last value on the way from `start` to `end` of which `holds` is true. */
export function bisect(start: number, end: number, holds: (value: number) => boolean): number {
  let [from, to] = [start, end];
  for (let round = 0; round < BISECTIONS; round++) {
    const middle = (from + to) / 2;
    if (holds(middle)) from = middle;
    else to = middle;
  }
  return from;
}

export interface Difference {
  value: number;
  low: number;
  high: number;
}

/**
 * The mean of one difference for each request, each from -1 to 1, with its 95% interval. The request is the unit,
 * since its trials share its fate. The interval adds a request that went each way, as Bonett and Price's does for
 * paired proportions, so that a few requests which all agree do not look certain.
 */
export function meanDifference(differences: number[]): Difference {
  const padded = [...differences, -1, 1];
  const centre = sum(padded) / padded.length;
  const spread = (Z * Math.sqrt(sum(padded.map((each) => (each - centre) ** 2)))) / padded.length;
  const value = sum(differences) / differences.length;
  return {
    value,
    low: Math.min(value, Math.max(-1, centre - spread)),
    high: Math.max(value, Math.min(1, centre + spread)),
  };
}
