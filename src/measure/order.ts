/**
 * Facts are ordered by position: epoch milliseconds times 1,000, plus a count that keeps the order of
 * facts made in the same millisecond.
 */
const PER_MILLISECOND = 1000;

/** A whole number of days, and small enough for its position to be exact. */
export const END_OF_TIME = Date.UTC(2200, 0, 1);

export interface Positioned {
  id: string;
  position: number;
}

export function positionAt(time: number): number {
  return Math.floor(time) * PER_MILLISECOND;
}

export function timeAt(position: number): number {
  return Math.floor(position / PER_MILLISECOND);
}

/** By code unit, so that no locale can change a figure. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** A total order, earliest first, that does not depend on the order of arrival. */
export function byPosition(a: Positioned, b: Positioned): number {
  return a.position - b.position || compareText(a.id, b.id);
}

/** Returns a source of positions that never repeats within a millisecond. */
export function createClock(now: () => number): () => number {
  let last = 0;
  return () => {
    const position = positionAt(now());
    last = timeAt(last) === timeAt(position) ? Math.min(last + 1, position + PER_MILLISECOND - 1) : position;
    return last;
  };
}
