import { sum } from "../measure/collections.js";
import { LABEL_AGES } from "../measure/watched.js";

/** One watched share in one span of time. */
export interface Point {
  /** Epoch milliseconds. */
  from: number;
  trials: number;
  events: number;
  /** The share of this span's events that should have been reported by now. */
  maturity: number;
}

/** What it takes to call a rise real. */
export interface Bar {
  /** The log-likelihood ratio. It is high because the test is repeated at every scrape. */
  likelihood: number;
  /** The rises in the odds of a bad event that the test is tuned to. Larger ones show sooner still. */
  rises: readonly number[];
  events: number;
  baselineTrials: number;
  /** 1 for a change just large enough to matter, given the shares of bad events before and after. */
  effect(before: number, after: number): number;
}

export interface Change {
  /** The least of the three parts of the bar, each as a fraction of what it takes. At 1 the change is real. */
  evidence: number;
  since: number;
  /** Shares of bad events, as they will stand once their labels are all in. */
  before: number;
  after: number;
  /** As counted so far, since the change. */
  trials: number;
  events: number;
}

/** The log-likelihood ratio with which the latest data must favour the old share for a change to be over. */
const RECOVERY = 8;
/** With few reports to go by, this many are taken to have come at once, which errs towards silence. */
const PROMPT_REPORTS = 5;

/**
 * From the number of events reported at each of `LABEL_AGES`, the share that is in by a given age. A span of young
 * turns is weighed by it, so that it is compared with the past at equal label age.
 */
export function maturityCurve(byAge: number[]): (milliseconds: number) => number {
  const total = sum(byAge) + PROMPT_REPORTS;
  const shares = LABEL_AGES.map((_, index) => (sum(byAge.slice(0, index + 1)) + PROMPT_REPORTS) / total);
  return (milliseconds) => shares[LABEL_AGES.findIndex((age) => milliseconds <= age * 60_000)] ?? 1;
}

interface Sums {
  trials: number;
  /** Trials weighed by maturity. */
  exposure: number;
  events: number;
}

function logLikelihood({ exposure, events }: Omit<Sums, "trials">, share: number = events / exposure): number {
  const term = (count: number, chance: number): number => (count > 0 ? count * Math.log(chance) : 0);
  return term(events, share) + term(exposure - events, 1 - share);
}

/** For each point, the sums from it to the end. */
function tailsOf(points: Point[]): Sums[] {
  let [trials, exposure, events] = [0, 0, 0];
  const tails = points.toReversed().map((point) => {
    trials += point.trials;
    exposure += point.trials * point.maturity;
    events += point.events;
    return { trials, exposure: Math.max(exposure, events), events };
  });
  return tails.reverse();
}

/**
 * Finds the likeliest moment, not before `earliest`, at which the share of bad events rose and stayed up. Each
 * boundary between points is tried, with all before it as the baseline, so a sharp rise shows within minutes and a
 * slight one, or one in thin traffic, when enough has gathered.
 */
export function findChange(points: Point[], earliest: number, bar: Bar): Change | undefined {
  const tails = tailsOf(points);
  let best: (Change & { fit: number }) | undefined;
  for (const [index, { from: since }] of points.entries()) {
    const [whole, recent] = [tails[0], tails[index]];
    if (!whole || !recent || since < earliest || whole.trials - recent.trials < bar.baselineTrials) continue;
    const events = whole.events - recent.events;
    const baseline = { exposure: Math.max(whole.exposure - recent.exposure, events), events };
    const [before, after] = [baseline.events / baseline.exposure, recent.events / recent.exposure];
    if (!(after > before)) continue;

    // Fixed rises, as in a CUSUM, raise far fewer false alarms than fitting one to every brief spike would.
    const tuned = (rise: number): number =>
      recent.events * Math.log(rise) - recent.exposure * Math.log1p(before * (rise - 1));
    const againstKnown = Math.max(...bar.rises.map(tuned));
    if (againstKnown <= 0) continue;
    // That takes the baseline as exact. This does not, and decides while there is little of it.
    const againstSample = logLikelihood(recent) + logLikelihood(baseline) - logLikelihood(whole);
    const likelihood = Math.min(againstKnown, againstSample);
    const evidence = Math.min(likelihood / bar.likelihood, recent.events / bar.events, bar.effect(before, after));
    // Once the bar is cleared, the likeliest moment says most truly when it began.
    const better =
      best && Math.min(evidence, best.evidence) >= 1 ? againstSample > best.fit : evidence > (best?.evidence ?? 0);
    const isOver = (tail: Sums): boolean => logLikelihood(tail, before) - logLikelihood(tail, after) >= RECOVERY;
    if (!better || tails.slice(index + 1).some(isOver)) continue;
    best = { evidence, since, before, after, trials: recent.trials, events: recent.events, fit: againstSample };
  }
  return best;
}

/** For `Bar.effect`: the odds of a bad event must have risen by this factor. */
export function oddsRise(factor: number): Bar["effect"] {
  return (before, after) => Math.log((after * (1 - before)) / (before * (1 - after))) / Math.log(factor);
}

/** For `Bar.effect`: something that held in at least `usual` of the trials must have lost four fifths of that. */
export function collapseFrom(usual: number): Bar["effect"] {
  return (before, after) => (1 - before < usual ? 0 : (1 - (1 - after) / (1 - before)) / 0.8);
}
