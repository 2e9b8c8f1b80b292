import { describe, expect, it } from "vitest";
import { rateOf, wilson } from "../../src/measure/rate.js";

const singles = (hits, total) => [
  { hits: 1, total: 1, turns: hits },
  { hits: 0, total: 1, turns: total - hits },
];

function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

describe("a rate", () => {
  it.each([
    [18, 20, 0.699, 0.9721],
    [0, 10, 0, 0.2775],
    [10, 10, 0.7225, 1],
    [1, 1, 0.2065, 1],
    [50, 100, 0.4038, 0.5962],
  ])("of %i in %i has the Wilson interval %f to %f", (hits, total, low, high) => {
    const bounds = { low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) };
    expect(rateOf(singles(hits, total))).toEqual({ hits, total, value: hits / total, ...bounds });
  });

  it("has no value without a trial", () => {
    expect(rateOf([])).toEqual({ hits: 0, total: 0, value: null, low: null, high: null });
  });

  it.each([18, 20])("counts needs that always fail together as one trial a turn (%i of 20)", (hits) => {
    const tripled = singles(hits, 20).map((score) => ({ ...score, hits: 3 * score.hits, total: 3 }));
    const { low, high } = wilson(hits / 20, 20);
    expect(rateOf(tripled)).toMatchObject({ total: 60, low: expect.closeTo(low, 9), high: expect.closeTo(high, 9) });
  });

  it("is never surer than independent needs would make it", () => {
    const { low } = rateOf([{ hits: 1, total: 2, turns: 100 }]);
    expect(low).toBeLessThanOrEqual(wilson(0.5, 200).low);
    expect(low).toBeGreaterThan(wilson(0.5, 190).low);
  });

  it.each([
    [0.8, 15],
    [0.8, 30],
    [0.8, 200],
    [0.5, 60],
    [0.95, 100],
    [0.98, 200],
  ])("covers a true %f about 95 times in 100 over %i turns of clustered needs", (truth, turns) => {
    const random = seeded(turns);
    const draw = () => {
      const total = 1 + Math.floor(random() * 4);
      const shared = random() < truth;
      const needs = Array.from({ length: total }, () => (random() < 0.8 ? shared : random() < truth));
      return { hits: needs.filter(Boolean).length, total, turns: 1 };
    };
    const rates = Array.from({ length: 2000 }, () => rateOf(Array.from({ length: turns }, draw)));
    const coverage = (list) => list.filter(({ low, high }) => low <= truth && truth <= high).length / list.length;
    expect(coverage(rates)).toBeGreaterThan(0.935);
    expect(coverage(rates)).toBeLessThan(0.98);
    expect(coverage(rates.map(({ value, total }) => wilson(value, total)))).toBeLessThan(0.9);
  });
});
