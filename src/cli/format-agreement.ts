import type { Agreements } from "../measure/agreement.js";
import type { Rate } from "../measure/rate.js";
import { fraction, paragraph, percent, table } from "./text.js";

export function agreement(agreements: Agreements): string[] {
  const rows = Object.entries(agreements)
    .filter(([, { overall }]) => overall.total > 0)
    .flatMap(([source, { whenRight, whenWrong }]) => [
      [source, "turns found right", ...cells(whenRight)],
      ["", "turns found wrong", ...cells(whenWrong)],
    ]);
  if (rows.length === 0) return [];
  return [
    "Guessed labels against reviewers",
    ...table("llrrl", [["", "", "agreed", "hits/n", "95% interval"], ...rows]),
    ...paragraph('Trust a source by the turns that reviewers found wrong: one that always says "right" gets the rest.'),
  ];
}

function cells(rate: Rate): string[] {
  const { value, low, high } = rate;
  if (value === null || low === null || high === null) return ["no data"];
  return [percent(value), fraction(rate), `${percent(low)} to ${percent(high)}`];
}
