import { groupBy, sum } from "./collections.js";
import type { Totals } from "./figures.js";
import { compareText } from "./order.js";
import { partsOf } from "./tally.js";
import type { Outcome } from "./verdict.js";

const AREAS = {
  catalogue: ["not_retrieved", "not_in_catalogue", "wrong_arguments"],
  prompt_and_model: ["never_searched", "no_pick", "wrong_pick", "extra_call", "needless_call"],
  search_back_end: ["search_failed"],
} as const satisfies Record<string, Outcome[]>;

export type Area = keyof typeof AREAS;

/** Where most of the explained failures lie, on the `labelled` basis. */
export interface Mend {
  area: Area;
  /** The failed turns of this area, and of all areas. */
  turns: number;
  of: number;
  /** The commonest outcome among them. */
  outcome: Outcome;
  /** The tool that most often caused that outcome, and what was most often called in its place. */
  tool?: { name: string; misses: number; rival?: string };
}

export function whatToMend(totals: Totals): Mend | null {
  const all = (outcome: Outcome): number => totals.count("outcome", outcome);
  // A turn with an extra call still did what was asked, and agents that explore make many. Real misses come first.
  const missed = Object.values(AREAS).some((area) =>
    area.some((outcome) => outcome !== "extra_call" && all(outcome) > 0),
  );
  const count = (outcome: Outcome): number => (missed && outcome === "extra_call" ? 0 : all(outcome));
  const areas = (["catalogue", "prompt_and_model", "search_back_end"] as const).map((area) => {
    const outcomes = AREAS[area].toSorted((a, b) => count(b) - count(a));
    return { area, outcome: outcomes[0], turns: sum(outcomes.map(count)) };
  });
  const [worst] = areas.toSorted((a, b) => b.turns - a.turns);
  if (!worst?.outcome || worst.turns === 0) return null;

  const { area, outcome, turns } = worst;
  const tool = worstTool(totals, outcome);
  return { area, turns, of: sum(areas.map((each) => each.turns)), outcome, ...(tool && { tool }) };
}

function worstTool(totals: Totals, outcome: Outcome): Mend["tool"] {
  const culprits = totals.ranking("culprit").flatMap(([subject, count]) => {
    const [of, name = "", rival] = partsOf(subject);
    return of === outcome ? [{ name, rival, count }] : [];
  });
  const tools = [...groupBy(culprits, ({ name }) => name)].map(([name, rows]) => {
    const rival = rows.find((row) => row.rival)?.rival;
    return { name, misses: sum(rows.map(({ count }) => count)), ...(rival && { rival }) };
  });
  return tools.sort((a, b) => b.misses - a.misses || compareText(a.name, b.name))[0];
}
