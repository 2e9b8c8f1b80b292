import { sum } from "./collections.js";
import { type Figures, misses } from "./figures.js";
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
  /** The tool with the most misses at that stage, and what was most often called in its place. */
  tool?: { name: string; misses: number; rival?: string };
}

export function whatToMend(figures: Figures): Mend | null {
  const areas = (["catalogue", "prompt_and_model", "search_back_end"] as const).map((area) => {
    const outcomes = AREAS[area].toSorted((a, b) => figures.outcomes[b] - figures.outcomes[a]);
    return { area, outcome: outcomes[0], turns: sum(outcomes.map((outcome) => figures.outcomes[outcome])) };
  });
  const [worst] = areas.toSorted((a, b) => b.turns - a.turns);
  if (!worst?.outcome || worst.turns === 0) return null;

  const { area, outcome, turns } = worst;
  const tool = worstTool(figures, outcome);
  return { area, turns, of: sum(areas.map((each) => each.turns)), outcome, ...(tool && { tool }) };
}

function worstTool(figures: Figures, outcome: Outcome): Mend["tool"] {
  const searchStage = outcome === "not_retrieved" || outcome === "never_searched";
  if (!searchStage && outcome !== "wrong_pick" && outcome !== "no_pick") return undefined;
  const [worst] = figures.by.tool
    .map((row) => ({ name: row.name, misses: misses(searchStage ? row.retrievalRecall : row.selectionAccuracy) }))
    .sort((a, b) => b.misses - a.misses);
  if (!worst) return undefined;
  const rival = figures.confusion.find(({ wanted, called }) => wanted === worst.name && called && called !== wanted);
  return rival?.called ? { ...worst, rival: rival.called } : worst;
}
