import type { CountName } from "../measure/tally.js";
import { MINUTE } from "../measure/time.js";
import type { Facet } from "./sums.js";

export const FINEST_GRAIN = 5 * MINUTE;
/** Coarsest first. Buckets start at multiples of their length, in UTC. */
export const GRAINS = [24 * 60 * MINUTE, 60 * MINUTE, FINEST_GRAIN];

/** Counts are kept in sections, so that a reader skips those that it has no use for. Those by tool can be many. */
export const SECTION = {
  summary: 0,
  byTool: 1,
  watched: 2,
  toolTrials: 3,
  faults: 4,
  finds: 5,
  audited: 6,
  prompts: 7,
};
const SECTIONS: Partial<Record<CountName, number>> = {
  toolRate: SECTION.byTool,
  serverRate: SECTION.byTool,
  lookalikePair: SECTION.byTool,
  confusion: SECTION.byTool,
  culprit: SECTION.byTool,
  trials: SECTION.watched,
  events: SECTION.watched,
  toolEvents: SECTION.watched,
  lists: SECTION.watched,
  toolTrials: SECTION.toolTrials,
  namedMiss: SECTION.faults,
  loop: SECTION.faults,
  removedTool: SECTION.faults,
  found: SECTION.finds,
  searched: SECTION.finds,
  prompt: SECTION.prompts,
};

export function sectionOf(name: CountName): number {
  return SECTIONS[name] ?? SECTION.summary;
}

/** Every tool that a search returns has a count, and few turns would share one of five minutes. */
export function grainsOf(section: number): number[] {
  return section === SECTION.finds || section === SECTION.prompts ? GRAINS.slice(0, -1) : GRAINS;
}

/** A section is filed under no more than it is read by, so that more turns share each count. */
export function facetIn(section: number, facet: Facet): Facet {
  if (section === SECTION.summary || section === SECTION.audited) return facet;
  return {
    model: section === SECTION.watched ? facet.model : "",
    mode: "",
    catalogue: "",
    evidence: section === SECTION.byTool ? facet.evidence : "none",
  };
}
