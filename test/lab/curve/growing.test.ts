import fc from "fast-check";
import { expect, it } from "vitest";
import { GrowingBm25 } from "../../../src/lab/curve/growing.js";
import { bm25Ranker } from "../../../src/lab/rank/bm25.js";
import { tool } from "../kit.js";

// Few words, so that ties, floored weights and weights of zero are common.
const word = fc.constantFrom("mail", "mails", "send", "send", "send", "rain", "map", "the", "the", "météo", "天気");
const text = fc.array(word, { maxLength: 8 }).map((words) => words.join(" "));
const catalogue = fc.array(fc.record({ text, turn: fc.nat(), isStep: fc.boolean() }), { minLength: 1, size: "medium" });
const options = fc.record(
  { k1: fc.constantFrom(0, 0.9, 4), b: fc.constantFrom(0, 0.4, 1), plurals: fc.boolean(), unicode: fc.boolean() },
  { requiredKeys: [] },
);

it("ranks every catalogue along a lineup as a new index of it does", async () => {
  const property = fc.asyncProperty(
    catalogue,
    fc.array(text, { minLength: 1, maxLength: 3 }),
    options,
    fc.integer({ min: 1, max: 12 }),
    async (entries, queries, settings, limit) => {
      const tools = entries.map((entry, place) => tool(place % 2 ? `t${place}` : "_".repeat(place + 1), entry.text));
      const order = entries.toSorted((a, b) => a.turn - b.turn);
      const lineup = Int32Array.from(entries, (entry) => order.indexOf(entry));
      const sizes = order.flatMap(({ isStep }, at) => (isStep ? [at + 1] : []));
      const tops = new GrowingBm25(tools, bm25Ranker(settings).bm25!).search(queries, lineup, sizes, limit);

      const anew = sizes.map(async (size) => {
        const index = await bm25Ranker(settings).index(tools.filter((_, place) => lineup[place] < size));
        return (await index.search(queries, limit)).map(({ results }) => results.map((each) => tools.indexOf(each)));
      });
      expect(tops).toEqual(await Promise.all(anew));
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 100 });
});
