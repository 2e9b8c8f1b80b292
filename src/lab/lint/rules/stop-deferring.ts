import { sum } from "../../../measure/collections.js";
import { rateOf } from "../../../measure/rate.js";
import { number, percent } from "../../../support/numbers.js";
import type { Context, Remark } from "../rule.js";

const MOST_TOOLS = 5;
/** A tool earns its place in every request by this share of the turns that searched, and this many of them. */
const LEAST_SHARE = 0.03;
const LEAST_TURNS = 5;

const whole = (share: number | null): string => percent(share ?? 0, 0);

export function stopDeferring({ tools, deferral, usage }: Context): Remark[] {
  if (!usage || deferral === "none") return [];
  const { turns, needed, sharedNeeds } = usage;
  const chosen = tools
    .map((tool) => ({ ...tool, turns: Math.min(needed.get(tool.id) ?? 0, turns) }))
    .filter((tool) => tool.deferred && tool.turns >= Math.max(LEAST_TURNS, LEAST_SHARE * turns))
    .sort((a, b) => b.turns - a.turns || a.tokens - b.tokens)
    .slice(0, MOST_TOOLS);
  if (chosen.length === 0) return [];

  // Rollups do not say which tools were needed together, so turns with several needs make this a range.
  const needs = sum(chosen.map((tool) => tool.turns));
  const most = Math.min(needs, turns);
  const least = Math.min(Math.max(0, needs - sharedNeeds), most);
  const { low, high } = rateOf([
    { hits: 1, total: 1, turns: most },
    { hits: 0, total: 1, turns: turns - most },
  ]);
  const spared =
    least === most
      ? `${number(most)} of the ${number(turns)} turns that searched (${whole(most / turns)}; 95% interval ${whole(low)} to ${whole(high)})`
      : `${number(least)} to ${number(most)} of the ${number(turns)} turns that searched (${whole(least / turns)} to ${whole(most / turns)}: some needed several tools)`;
  const cost = number(sum(chosen.map(({ tokens }) => tokens)));
  const each = chosen.map((tool) => `${tool.id} ${whole(tool.turns / turns)} for ${number(tool.tokens)} tokens`);
  return [
    {
      severity: "note",
      tools: chosen.map(({ id }) => id),
      evidence: `at hand, they would spare the search in ${spared}, for about ${cost} more tokens in every request: ${each.join(", ")}`,
      fix: "Take defer_loading off these tools. Turns with no label are assumed to have needed what they called.",
    },
  ];
}
