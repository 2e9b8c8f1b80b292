import { describe, expect, it, onTestFinished } from "vitest";
import { formatReport } from "../../src/cli/format-report.js";
import { DEFINITIONS } from "../../src/measure/tally.js";
import { storeTurns } from "../../src/store/derive.js";
import { CatalogueCache } from "../../src/store/facts.js";
import { inspect } from "../../src/store/inspect.js";
import { migrate } from "../../src/store/migrate.js";
import { selectReport } from "../../src/store/queries.js";
import { RollupChanges } from "../../src/store/rollup-changes.js";
import { selectShards } from "../../src/store/schema.js";
import { SqlStore } from "../../src/store/sql-store.js";
import { Workspace } from "../../src/store/workspace.js";
import { newBuiltSight, newSight, sample } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { BM25, deferred, turn } from "../support/traffic.js";
import { behindItsBack, dumpFor, fixture, query, releasedStore, rollupsOf } from "./released.js";

const tools = [BM25, ...["mail", "chat", "fax", "post"].map((name) => deferred(name))];
const ALL = { probes: false };
const asItIs = (store) => inspect(store, (workspace) => selectReport(workspace, ALL, 1000));

/** Makes every turn one that the definitions before today's tallied. */
async function makeStale(store) {
  await behindItsBack(store, async (_run, db) => {
    const workspace = new Workspace(db, await selectShards(db), new CatalogueCache());
    const rows = await workspace.turns.load(
      (await db.selectFrom("toolsight_turns").select("id").execute()).map(({ id }) => id),
    );
    const changes = new RollupChanges();
    for (const row of rows) {
      changes.add(row.position, row.tally, -1);
      const kept = row.tally.counts.filter(([name]) => !["turns", "found", "searched", "loop"].includes(name));
      row.tally.counts = [["turns", String(DEFINITIONS - 1), 1], ...kept];
      row.definitions = DEFINITIONS - 1;
      changes.add(row.position, row.tally, 1);
    }
    await storeTurns(workspace, await workspace.judge(rows));
    await changes.write(db);
  });
}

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

  it("is read as it stands, and left so", async () => {
    const store = await releasedStore(await create());
    expect(await asItIs(store)).toMatchObject(JSON.parse(fixture("0.1.0-report.jsonl")));
    expect(await query(store, "select name from toolsight_migrations")).toHaveLength(1);
  });

  it("is carried over by two processes at once, to just what a rebuild gives, and moves no counter", async () => {
    const store = await releasedStore(await create());
    const sights = [newSight({ store }), newSight({ store })];
    await Promise.all(sights.map((sight) => sight.report()));
    for (const sight of sights) expect(sample(await sight.metrics(), "toolsight_turns_total")).toBe(0);
    expect((await asItIs(store)).turns).toBe(2);
    await expectAsRebuilt(store);
  });

  it("goes on with an upgrade that was cut short, and until then is not read as it stands", async () => {
    const store = await releasedStore(await create());
    await behindItsBack(store, (_run, db, engine) => migrate(db, engine));
    await expect(asItIs(store)).rejects.toThrow(/upgrade is not finished/);
    expect(await newSight({ store }).report()).toMatchObject(JSON.parse(fixture("0.1.0-report.jsonl")));
  });

  it("takes calls and labels while its upgrade is stuck, gives no report of a part, and ends whole", async () => {
    const store = await releasedStore(await create());
    await behindItsBack(store, (_run, db, engine) => migrate(db, engine));
    await query(store, "insert into toolsight_former_exchanges values ('broken', 0, '{')");
    const sight = newSight({ store });
    await turn(sight, { tools, searches: [["fax"]], calls: ["fax"] });
    await sight.flush();
    const [{ id }] = await query(store, "select id from toolsight_turns");
    expect(await sight.confirm(id)).toMatchObject({ status: "joined" });
    await expect(sight.report()).rejects.toThrow(/upgrade failed: .*JSON/);

    await query(store, "delete from toolsight_former_exchanges where id = 'broken'");
    await expect.poll(() => sight.report()).toMatchObject({ turns: 3, labelled: { turns: 2 } });
    await expectAsRebuilt(store);
  });

  it("fails the earlier version's writes of links, references and rollups, of which its every write has one", async () => {
    const store = await releasedStore(await create());
    await newSight({ store }).ready();
    const writes = dumpFor(store).filter((statement) =>
      /^insert into toolsight_(links|references|rollups)/.test(statement),
    );
    expect(writes).toHaveLength(3);
    for (const statement of writes) await expect(query(store, statement)).rejects.toThrow(/table|relation|column/);
  });
});

async function expectAsRebuilt(store) {
  const before = await rollupsOf(store);
  const rebuilt = new SqlStore(store);
  onTestFinished(() => rebuilt.close());
  await rebuilt.rebuild();
  expect(before).toEqual(await rollupsOf(store));
}

describe.each(STORES)("turns that earlier definitions tallied on $name", ({ create }) => {
  it("are recounted with nobody asking, by two processes at once, to just what a rebuild gives", async () => {
    const store = await releasedStore(await create());
    const first = newSight({ store });
    await first.report();
    await first.close();
    await makeStale(store);
    expect((await asItIs(store)).searchFaults.turnsToRecount).toBe(2);

    const sights = [newSight({ store }), newSight({ store })];
    await Promise.all(sights.map((sight) => sight.ready()));
    await expect.poll(async () => (await asItIs(store)).searchFaults.turnsToRecount, { timeout: 60_000 }).toBe(0);
    for (const sight of sights) expect(sample(await sight.metrics(), "toolsight_turns_total")).toBe(0);
    await expectAsRebuilt(store);
  });

  it("withhold the lists and say so while any are left", async () => {
    const store = await releasedStore(await create());
    const sight = newSight({ store });
    await turn(sight, { tools, searches: [["fax"]], calls: ["fax"] });
    await sight.report();
    await makeStale(store);

    const partial = await asItIs(store);
    expect(partial.searchFaults).toMatchObject({ turnsToRecount: 3, neverRetrieved: { total: 0, tools: [] } });
    expect(formatReport(partial)).toContain("3 older turns still to recount");
    expect((await sight.report()).searchFaults).toMatchObject({ turnsToRecount: 0, neverRetrieved: { total: 1 } });
  });
});
