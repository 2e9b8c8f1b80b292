import fc from "fast-check";
import { expect, it } from "vitest";
import { firstBy } from "../../src/measure/collections.js";

const rising = (a, b) => a - b;

it("firstBy gives the start of the sorted list, and leaves the list alone", () => {
  const lists = fc.uniqueArray(fc.integer(), { maxLength: 200, size: "max" });
  const property = fc.property(lists, fc.constantFrom(0, 1, 2, 5, 30, Infinity), (items, count) => {
    expect(firstBy(Object.freeze(items), count, rising)).toEqual(items.toSorted(rising).slice(0, count));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
