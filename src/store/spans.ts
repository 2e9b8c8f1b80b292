export interface Span {
  /** Absent for a ragged end, shorter than any bucket. */
  grain?: number;
  from: number;
  to: number;
  /** -1 for buckets to take away. */
  sign?: number;
}

/** Covers a range with as few buckets as will do. `grains` come coarsest first. */
export function spansOf(from: number, to: number, grains: number[]): Span[] {
  const finest = grains.at(-1) ?? 1;
  const [start, end] = [Math.ceil(from / finest) * finest, Math.floor(to / finest) * finest];
  const spans =
    start < end ? [{ from, to: start }, ...whole(start, end, grains, 1), { from: end, to }] : [{ from, to }];
  return spans.filter((span) => span.from < span.to);
}

/** Each end goes to the nearest edge of a longer bucket, so 23 hours are read as a day less one. */
function whole(from: number, to: number, [grain, ...finer]: number[], sign: number): Span[] {
  if (grain === undefined || from === to) return [];
  if (from > to) return whole(to, from, [grain, ...finer], -sign);
  const [start, end] = [Math.round(from / grain) * grain, Math.round(to / grain) * grain];
  if (start === end || 2 * (to - from) <= grain) return whole(from, to, finer, sign);
  return [...whole(from, start, finer, sign), { grain, from: start, to: end, sign }, ...whole(end, to, finer, sign)];
}
