import fc from "fast-check";
import { expect, it } from "vitest";
import { GRAINS } from "../../src/store/rollups.js";
import { spansOf } from "../../src/store/spans.js";

const SEEDED = { seed: 1, numRuns: 300 };

it("the spans of a range count each of its moments once, and no other", () => {
  const minutes = fc.integer({ min: 0, max: 4 * 1440 }).map((minute) => minute * 60_000);
  const property = fc.property(minutes, minutes, fc.constantFrom(2, 3), (from, to, depth) => {
    const spans = spansOf(from, to, GRAINS.slice(0, depth));
    for (const at of [from, to, ...spans.flatMap((span) => [span.from, span.to])].flatMap((edge) => [edge - 1, edge])) {
      const times = spans.reduce((sum, span) => sum + (span.from <= at && at < span.to ? (span.sign ?? 1) : 0), 0);
      expect(times).toBe(Number(from <= at && at < to));
    }
    expect(spans.filter(({ grain, ...span }) => grain && (span.from % grain || span.to % grain))).toEqual([]);
    expect(spans.filter(({ grain, ...span }) => !grain && 2 * (span.to - span.from) > GRAINS[depth - 1])).toEqual([]);
  });
  fc.assert(property, SEEDED);
});
