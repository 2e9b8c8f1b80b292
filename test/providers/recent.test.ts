import fc from "fast-check";
import { expect, it } from "vitest";
import { Recent, RecentMap } from "../../src/providers/recent.js";

it("keeps the newest keys, through any additions and deletions", () => {
  const steps = fc.array(fc.tuple(fc.nat(7), fc.nat(3)), { maxLength: 60, size: "max" });
  const agrees = (changes) => {
    const [set, map] = [new Recent(3), new RecentMap(3)];
    let newest = [];
    for (const [key, value] of changes) {
      newest = newest.filter(([other]) => other !== key);
      if (value === 0) for (const each of [set, map]) each.delete(key);
      else {
        newest = [...newest, [key, value]].slice(-3);
        set.add(key);
        map.set(key, value);
      }
      expect([[...set], [...map]]).toEqual([newest.map(([each]) => each), newest]);
    }
  };
  fc.assert(fc.property(steps, agrees), { seed: 7 });
});
