import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { SqlStore } from "../../src/store/sql-store.js";
import { STORES } from "../support/stores.js";
import { factsOf, histories, START } from "./history.js";

const RUNS = Number(process.env.TOOLSIGHT_TEST_RUNS ?? 25);
const MINUTE = 60_000;

async function give(store, facts) {
  const exchanges = facts.filter((fact) => fact.exchange);
  const batch = {
    exchanges: exchanges.map((fact) => fact.exchange),
    catalogues: exchanges.flatMap((fact) => fact.catalogues),
  };
  const writes = exchanges.length > 0 ? [await store.ingest(batch)] : [];
  for (const { label, withdraw, position } of facts) {
    if (label) writes.push(await store.label(label));
    if (withdraw) writes.push(await store.withdraw(withdraw, position));
  }
  return writes.flatMap(({ firstSeen }) => firstSeen);
}

async function everything(store) {
  return {
    report: await store.report({ probes: false }, 1000),
    // Crosses midnight and ends inside buckets, so that it reads every grain and both ragged ends.
    part: await store.report(
      { probes: false, from: START + 7 * MINUTE + 1, to: START + 183 * MINUTE, agent: "support" },
      1000,
    ),
    turns: await store.turns({ probes: false, limit: 1000 }),
  };
}

const deliveries = histories.map(factsOf).chain((facts) =>
  fc.record({
    facts: fc.constant(facts),
    shuffled: fc
      .subarray(facts)
      .chain((repeats) => fc.shuffledSubarray([...facts, ...repeats], { minLength: facts.length + repeats.length })),
    batches: fc.infiniteStream(
      fc.record({ size: fc.integer({ min: 1, max: 4 }), restart: fc.nat(7).map((n) => n === 0) }),
    ),
  }),
);

describe.each(STORES)("on $name", ({ create }) => {
  it("gives the same report for any order, duplication and restart, equal to one rebuilt from the facts", async () => {
    const seen = new Set();
    const property = fc.asyncProperty(deliveries, async ({ facts, shuffled, batches }) => {
      const inOrder = new SqlStore(":memory:");
      await give(inOrder, facts);
      const expected = await everything(inOrder);
      await inOrder.close();

      const location = await create();
      let store = new SqlStore(location);
      try {
        let exchangesCounted = 0;
        for (const rest = [...shuffled]; rest.length > 0; ) {
          const { size, restart } = batches.next().value;
          const firstSeen = await give(store, rest.splice(0, size));
          for (const { name, value } of firstSeen) exchangesCounted += name === "exchanges" ? value : 0;
          if (!restart) continue;
          await store.close();
          store = new SqlStore(location);
        }
        expect(await everything(store)).toEqual(expected);
        expect(exchangesCounted).toBe(facts.filter((fact) => fact.exchange).length);
        await store.rebuild();
        expect(await everything(store)).toEqual(expected);
      } finally {
        await store.close();
      }
      for (const { flags, outcome } of expected.turns.items) for (const each of [...flags, outcome]) seen.add(each);
    });
    await fc.assert(property, { seed: 20_260_110, numRuns: RUNS, endOnFailure: true });

    // The histories have to reach the hard cases, or the property proves little.
    expect([...seen]).toEqual(expect.arrayContaining(["partial", "abandoned", "correct", "not_retrieved"]));
  }, 1_800_000);
});
