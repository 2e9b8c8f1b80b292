import { sum } from "../measure/collections.js";
import { LABEL_AGES } from "../measure/watched.js";

/** What a span's trials count for: when looking for a rise, and, more warily, when looking for its end. */
interface Weights {
  weight: number;
  leastWeight: number;
}

/** One watched share in one span of time. */
export interface Point extends Weights {
  /** Epoch milliseconds. */
  from: number;
  trials: number;
  events: number;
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

/** A span is left out until this share of its labels should be in. */
const OLD_ENOUGH = 0.5;
/** Labels sent in a batch come sooner than is usual for their age. Allowing for more would make that look like a rise. */
const LEAST_WEIGHT = 0.8;

/**
 * Young turns have had less time to be corrected, so they are weighed by the share of labels that is in at their
 * age. `byAge` has the number of events reported at each of `LABEL_AGES`. The function that it returns takes the
 * ages of a span's youngest and oldest turn, in milliseconds, and gives nothing for a span that is too young.
 */
export function weigher(byAge: number[]): (youngest: number, oldest: number) => Weights | undefined {
  const total = sum(byAge) + PROMPT_REPORTS;
  const shares = LABEL_AGES.map((_, index) => (sum(byAge.slice(0, index + 1)) + PROMPT_REPORTS) / total);
  const stepAt = (minutes: number): number =>
    Math.max(
      0,
      LABEL_AGES.findLastIndex((age) => age <= minutes),
    );
  return (youngest, oldest) => {
    const minutes = (youngest + oldest) / 2 / 60_000;
    const step = stepAt(minutes);
    const [from = 0, to = Infinity] = LABEL_AGES.slice(step);
    const [low = 1, high = 1] = shares.slice(step);
    const share = low + ((high - low) * Math.max(0, minutes - from)) / (to - from);
    if (share < OLD_ENOUGH) return undefined;
    return { weight: Math.max(share, LEAST_WEIGHT), leastWeight: shares[stepAt(youngest / 60_000)] ?? 1 };
  };
}

interface Sums {
  trials: number;
  /** Trials, weighed. */
  exposure: number;
  events: number;
}

function logLikelihood({ exposure, events }: Omit<Sums, "trials">, share: number = events / exposure): number {
  const term = (count: number, chance: number): number => (count > 0 ? count * Math.log(chance) : 0);
  return term(events, share) + term(exposure - events, 1 - share);
}

/** For each point, the sums from it to the end. */
function tailsOf(points: Point[], by: keyof Weights): Sums[] {
  let [trials, exposure, events] = [0, 0, 0];
  const tails = points.toReversed().map((point) => {
    trials += point.trials;
    exposure += point.trials * point[by];
    events += point.events;
    return { trials, exposure: Math.max(exposure, events), events };
  });
  return tails.reverse();
}

/** Whether the latest turns are back near the old share, and clearly unlike the rest of those since the change. */
function showsRecovery(tail: Sums, recent: Sums, before: number, bar: Bar): boolean {
  const earlier = Math.min(1, (recent.events - tail.events) / (recent.trials - tail.trials));
  const isBack = !(bar.effect(before, tail.events / tail.exposure) >= 1);
  const share = Math.max(before, tail.events / tail.exposure);
  return isBack && earlier > share && logLikelihood(tail, share) - logLikelihood(tail, earlier) >= RECOVERY;
}

/**
 * Finds the likeliest moment, not before `earliest`, at which the share of bad events rose and stayed up. Each
 * boundary between points is tried, with all before it as the baseline, so a sharp rise shows within minutes and a
 * slight one, or one in thin traffic, when enough has gathered.
 */
export function findChange(points: Point[], earliest: number, bar: Bar): Change | undefined {
  const tails = tailsOf(points, "weight");
  let waryTails: Sums[] | undefined;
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
    // The size is judged with no allowance for labels to come, so that no way of sending them can make it up.
    const size = bar.effect(before, recent.events / Math.max(recent.trials, recent.events));
    const evidence = Math.min(likelihood / bar.likelihood, recent.events / bar.events, size);
    // Once the bar is cleared, the likeliest moment says most truly when it began.
    const better =
      best && Math.min(evidence, best.evidence) >= 1 ? againstSample > best.fit : evidence > (best?.evidence ?? 0);
    if (!better) continue;
    waryTails ??= tailsOf(points, "leastWeight");
    if (waryTails.slice(index + 1).some((tail) => showsRecovery(tail, recent, before, bar))) continue;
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
