export interface Span {
  /** Absent for a ragged end, no longer than half of any bucket. */
  grain?: number;
  from: number;
  to: number;
  /** -1 for what is to be taken away. */
  sign?: number;
}

/** Covers a range with as little reading as will do. `grains` come coarsest first. */
export function spansOf(from: number, to: number, grains: number[]): Span[] {
  return from < to ? cover(from, to, grains, 1) : [];
}

/** Each end goes to the nearest edge of a longer bucket, so 23 hours are read as a day less one. */
function cover(from: number, to: number, grains: number[], sign: number): Span[] {
  if (from === to) return [];
  if (from > to) return cover(to, from, grains, -sign);
  const [grain, ...finer] = grains;
  if (grain === undefined) return [{ from, to, sign }];
  if (2 * (to - from) <= grain) return cover(from, to, finer, sign);
  const [start, end] = [Math.round(from / grain) * grain, Math.round(to / grain) * grain];
  const whole = start < end ? [{ grain, from: start, to: end, sign }] : [];
  return [...cover(from, start, finer, sign), ...whole, ...cover(end, to, finer, sign)];
}
