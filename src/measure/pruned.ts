/** How a range meets what retention has deleted. Times are ISO 8601. */
export interface PrunedTime {
  /** Turns from before this are known from the rollups alone. */
  before: string;
  /** Nothing is known from before this. */
  rollupsBefore?: string;
  /** The ends that were used in place of those asked for. In pruned time they go outwards to the hour. */
  roundedTo?: { from?: string; to?: string };
}

/** The subject of a pruned turn's `turns` count, in place of the version that tallied it: it can never be recounted. */
export const PRUNED = "pruned";

/** For people, in the terminal and on the page alike. */
export function describePruned({ before, rollupsBefore, roundedTo = {} }: PrunedTime): string {
  const minute = (time: string): string => `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`;
  const ends = [
    roundedTo.from && `start at ${minute(roundedTo.from)}`,
    roundedTo.to && `end at ${minute(roundedTo.to)}`,
  ];
  const rounding = ends.filter(Boolean).join(" and ");
  const isAllGone = rollupsBefore === before;
  return [
    `Turns from before ${before.slice(0, 10)} were pruned, and ${isAllGone ? "so were their figures" : "only their figures are kept"}.`,
    ...(rollupsBefore && !isAllGone ? [`Figures from before ${rollupsBefore.slice(0, 10)} are gone too.`] : []),
    ...(rounding ? [`The range is rounded to ${rounding}.`] : []),
  ].join(" ");
}
