import { describe, expect, it, onTestFinished } from "vitest";
import { formatReport } from "../../src/cli/format-report.js";
import { inspect } from "../../src/store/inspect.js";
import { selectReport } from "../../src/store/queries.js";
import { SqlStore } from "../../src/store/sql-store.js";
import { newBuiltSight, newSight, sample } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { BM25, deferred, turn } from "../support/traffic.js";
import { behindItsBack, dumpFor, fixture, query, releasedStore } from "./released.js";

const tools = [BM25, ...["mail", "chat", "fax", "post"].map((name) => deferred(name))];
const ALL = { probes: false };
const asItIs = (store) => inspect(store, (workspace) => selectReport(workspace, ALL, 1000));
const rollups = async (store) =>
  (await query(store, "select * from toolsight_rollups")).map((row) => JSON.stringify(row)).sort();

describe.each(STORES)("a store that 0.1.0 wrote on $name", ({ create }) => {
  it("keeps every figure that it had, and gains the new ones", async () => {
    const sight = newBuiltSight({ store: await releasedStore(await create()) });
    const report = await sight.report();
    expect(report).toMatchObject(JSON.parse(fixture("0.1.0-report.jsonl")));
    expect(report.searchFaults).toMatchObject({ loops: [{ name: "chat", turns: 1 }], turnsToRecount: 0 });
    expect((await sight.turns()).items.map(({ flags }) => flags)).toEqual([["abandoned", "loop"], []]);
  });

  it("never lists as never retrieved what an older turn retrieved", async () => {
    const sight = newSight({ store: await releasedStore(await create()) });
    await turn(sight, { tools, searches: [["fax"]], calls: ["fax"] });
    expect((await sight.report()).searchFaults.neverRetrieved).toEqual({
      total: 1,
      of: 4,
      tools: [{ agent: "default", name: "post", turns: 3 }],
    });
  });

  it("is recounted with nobody asking, by two processes at once, to just what a rebuild gives", async () => {
    const store = await releasedStore(await create());
    const sights = [newSight({ store }), newSight({ store })];
    await Promise.all(sights.map((sight) => sight.ready()));
    await expect.poll(async () => (await asItIs(store)).searchFaults.turnsToRecount, { timeout: 60_000 }).toBe(0);
    for (const sight of sights) expect(sample(await sight.metrics(), "toolsight_turns_total")).toBe(0);

    const recounted = await rollups(store);
    const rebuilt = new SqlStore(store);
    onTestFinished(() => rebuilt.close());
    await rebuilt.rebuild();
    expect(recounted).toEqual(await rollups(store));
  });

  it("withholds the lists and says so while turns are left, as when an older process still writes", async () => {
    const store = await create();
    const sight = newSight({ store });
    await turn(sight, { tools, searches: [["fax"]], calls: ["fax"] });
    await sight.report();
    await behindItsBack(store, async (run) => {
      for (const statement of dumpFor(store).slice(1)) await run(`${statement} on conflict do nothing`);
    });

    const partial = await asItIs(store);
    expect(partial.searchFaults).toMatchObject({ turnsToRecount: 2, neverRetrieved: { total: 0, tools: [] } });
    expect(formatReport(partial)).toContain("2 older turns still to recount");
    expect((await sight.report()).searchFaults).toMatchObject({ turnsToRecount: 0, neverRetrieved: { total: 1 } });
  });
});
