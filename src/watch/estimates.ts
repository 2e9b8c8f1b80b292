import type { Figures } from "../measure/figures.js";
import type { RateName } from "../measure/tally.js";
import type { Bar, Change } from "./change.js";

/** The gap must be this many times its own 95% margin, about three standard errors, since every scrape looks again. */
const MARGINS = 1.6;
const LEAST_SAMPLE = 30;

/** The `estimated` basis for the latest day, which began at `since`, and for the week before it. */
export interface Estimates {
  since: number;
  before: Figures | null;
  after: Figures | null;
}

/** Unanswered draws widen the intervals, so a review that is half done cannot make a drop. */
export function estimatedChange({ since, before, after }: Estimates, rate: RateName, bar: Bar): Change | undefined {
  if (!before || !after) return undefined;
  const { value: was, low, sample: earlier = 0 } = before[rate];
  const { value: is, high, hits, total, sample = 0 } = after[rate];
  if (was === null || low === null || is === null || high === null || is >= was) return undefined;
  const sureness = (was - is) / (MARGINS * Math.hypot(was - low, high - is));
  const evidence = Math.min(sureness, bar.effect(1 - was, 1 - is), sample / LEAST_SAMPLE, earlier / LEAST_SAMPLE);
  return {
    evidence,
    since,
    before: 1 - was,
    after: 1 - is,
    trials: Math.round(total),
    events: Math.round(total - hits),
  };
}
