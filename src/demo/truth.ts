import type { Episode } from "./simulation.js";

export interface Share {
  hits: number;
  total: number;
}

/** Retrieval recall as if every turn had been labelled, over all tools or for one. */
export function trueRecall(episodes: readonly Episode[], tool?: string): Share {
  const found = episodes.flatMap(({ searchable, retrieved }) =>
    searchable.filter((need) => tool === undefined || need === tool).map((need) => retrieved.includes(need)),
  );
  return { hits: found.filter(Boolean).length, total: found.length };
}
