import { describe, expect, it } from "vitest";
import { MIGRATIONS } from "../../migrations/index.js";
import { newSight } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { BM25, deferred, turn } from "../support/traffic.js";
import { FORMATS, loadFixture } from "./fixtures.js";

/** Later versions may add fields and series, and may change none. */
async function expectToGive(sight, { reports, turns, gauges }) {
  for (const { query, report } of reports) expect(await sight.report(query)).toMatchObject(report);
  expect((await sight.turns()).items).toMatchObject(turns);
  const lines = new Set((await sight.metrics()).split("\n"));
  expect(gauges.filter((line) => !lines.has(line))).toEqual([]);
}

it("has a fixture of today's format, which `npm run fixture` makes", () => {
  expect(FORMATS).toContain(MIGRATIONS.at(-1).name);
});

describe.each(STORES)("on $name, the store of format", ({ create }) => {
  it.each(FORMATS)("%s gives its reports, turns and gauges, also after a rebuild, and goes on", async (format) => {
    const store = await create();
    const expected = await loadFixture(format, store);
    const sight = newSight({ store, agent: "support", now: () => expected.now });
    await expectToGive(sight, expected);
    await sight.rebuild();
    await expectToGive(sight, expected);

    expect(await sight.correct("ticket-1", { expected: [] })).toMatchObject({ status: "ambiguous" });
    await sight.withdraw("wrong-pick");
    await turn(sight, { tools: [BM25, deferred("mail")], searches: [["mail"]], calls: ["mail"] });
    const [{ report: before }] = expected.reports;
    expect(await sight.report()).toMatchObject({
      turns: before.turns + 1,
      labelled: { turns: before.labelled.turns - 1 },
    });
    expect(await sight.erase("conversation-1")).toMatchObject({ turns: 2 });
  });
});
