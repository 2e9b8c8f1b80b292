import { groupBy, sum } from "../../measure/collections.js";
import { type Rate, Z } from "../../measure/rate.js";
import { bisect, evidenceOf } from "../paired.js";
import { rateOfTrials } from "../replay/recall.js";

/** One trial, with the catalogue as it was and with the words. Those of a group tend to share a fate. */
export interface Trial {
  group: number;
  before: boolean;
  after: boolean;
}

export interface Gain {
  before: Rate;
  after: Rate;
  won: number;
  lost: number;
  /** How many groups the trials come from. */
  distinct: number;
  /** After less before, and the ends of its 95% interval. `null` with no trials. */
  change: { value: number; low: number; high: number } | null;
}

/** The interval is Tango's for paired proportions at `z` standard errors, widened for trials that come in groups. */
export function gainOf(trials: Trial[], z = Z): Gain {
  const groups = [...groupBy(trials, ({ group }) => group).values()];
  const rate = (side: "before" | "after"): Rate => rateOfTrials(groups.map((group) => group.map((it) => it[side])));
  const count = (change: number): number => trials.filter((trial) => changeIn(trial) === change).length;
  const figures = {
    before: rate("before"),
    after: rate("after"),
    won: count(1),
    lost: count(-1),
    distinct: groups.length,
  };
  if (trials.length === 0) return { ...figures, change: null };

  const changes = trials.map(changeIn);
  const value = sum(changes) / trials.length;
  const apart = sum(changes.map((change) => (change - value) ** 2));
  const together = sum(groups.map((group) => (sum(group.map(changeIn)) - value * group.length) ** 2));
  const worst = sum(groups.map(({ length }) => length ** 2)) / trials.length;
  const bar = z * Math.sqrt(apart === 0 ? worst : Math.max(1, together / apart));
  const endTowards = (limit: number): number => bisect(value, limit, (end) => Math.abs(evidenceOf(changes, end)) < bar);
  return { ...figures, change: { value, low: endTowards(-1), high: endTowards(1) } };
}

function changeIn({ before, after }: Trial): number {
  return Number(after) - Number(before);
}
