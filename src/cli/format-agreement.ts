import type { Agreements } from "../measure/agreement.js";
import { paragraph, rateCells, table } from "./text.js";

export function agreement(agreements: Agreements): string[] {
  const rows = Object.entries(agreements)
    .filter(([, { overall }]) => overall.total > 0)
    .flatMap(([source, { whenRight, whenWrong }]) => [
      [source, "turns found right", ...rateCells(whenRight)],
      ["", "turns found wrong", ...rateCells(whenWrong)],
    ]);
  if (rows.length === 0) return [];
  return [
    "Guessed labels against reviewers",
    ...table("llrrl", [["", "", "agreed", "hits/n", "95% interval"], ...rows]),
    ...paragraph('Trust a source by the turns that reviewers found wrong: one that always says "right" gets the rest.'),
  ];
}
