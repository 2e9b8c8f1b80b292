import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { sql } from "kysely";
import { describe, expect, it, onTestFinished } from "vitest";
import { Database } from "../../src/store/database.js";
import { isPostgres } from "../../src/store/location.js";
import { postgresEngine } from "../../src/store/postgres.js";
import { sqliteEngine } from "../../src/store/sqlite.js";
import { newBuiltSight, newSight, sample } from "../support/sight.js";
import { POSTGRES_URL, queryPostgres, STORES, tempFolder } from "../support/stores.js";
import { BM25, deferred, turn } from "../support/traffic.js";
import { rollupsOf } from "./released.js";

const MINUTE = 60_000;
const tools = [BM25, deferred("send"), deferred("draft")];
const sendTurn = (sight, more = {}) => turn(sight, { tools, searches: [["send"]], calls: ["send"], ...more });

/** Runs SQL on a store behind toolsight's back. */
async function inspect(location) {
  const database = await Database.open(
    isPostgres(location) ? await postgresEngine(location) : await sqliteEngine(location, []),
  );
  onTestFinished(() => database.close());
  return async (text) => (await database.write((db) => sql.raw(text).execute(db))).rows;
}

describe.each(STORES)("on $name", ({ create }) => {
  it("works from its worker thread, and keeps everything over a restart", async () => {
    const store = await create();
    const first = newBuiltSight({ store });
    await first.correct((await sendTurn(first)).id, { expected: ["draft"] });
    const before = [await first.report(), await first.turns()];
    await first.close();

    const second = newBuiltSight({ store });
    expect([await second.report(), await second.turns()]).toEqual(before);
    expect(before[0].labelled.outcomes.not_retrieved).toBe(1);
  });

  it("counts everything once when four processes create it together and share each turn", async () => {
    const store = await create();
    const script = fileURLToPath(new URL("scripts/replica.mjs", import.meta.url));
    const runs = await Promise.all(
      [0, 1, 2, 3].map((share) => promisify(execFile)(process.execPath, [script, store, `${share}`, "80"])),
    );
    const report = await newSight({ store }).report();

    expect(runs.map(({ stderr }) => stderr).join("")).toBe("");
    expect(report).toMatchObject({ turns: 80, signals: { exchanges: 160, partialTurns: 0 }, labels: { pending: 0 } });
    expect(report.labelled.retrievalRecall).toMatchObject({ hits: 80, total: 80 });
    const scrapes = runs.map(({ stdout }) => stdout).join("\n");
    expect([sample(scrapes, "toolsight_turns_total"), sample(scrapes, "toolsight_exchanges_total")]).toEqual([80, 160]);
    expect(sample(scrapes, "toolsight_outcomes_total", { basis: "labelled" })).toBe(80);
  });

  it("reports any range exactly, wherever its ends fall among the buckets", async () => {
    const midnight = Date.UTC(2026, 2, 3);
    const times = [-2000, -1440, -61, -60, -5, -0.001, 0, 0.001, 4, 5, 59, 60, 1439, 1440, 3000].map(
      (minutes) => midnight + minutes * MINUTE,
    );
    let now = 0;
    const sight = newSight({ store: await create(), now: () => now });
    for (now of times) await sendTurn(sight);

    for (const [first, from] of times.entries()) {
      for (const last of [first, first + 1, first + 4, times.length - 1].filter((index) => index < times.length)) {
        const { turns, signals, assumed } = await sight.report({ from, to: times[last] });
        const expected = last - first;
        expect([turns, signals.exchanges, assumed.by.tool[0]?.retrievalRecall.total ?? 0]).toEqual([
          expected,
          2 * expected,
          expected,
        ]);
      }
    }
  });

  it("pages through turns newest first, also those of one millisecond", async () => {
    const sight = newSight({ store: await create(), now: () => 1_700_000_000_000 });
    const ids = [];
    for (let count = 0; count < 7; count++) ids.unshift((await sendTurn(sight)).id);

    const pages = [await sight.turns({ limit: 3 })];
    while (pages.at(-1).next) pages.push(await sight.turns({ limit: 3, cursor: pages.at(-1).next }));
    expect(pages.map(({ items }) => items.map(({ id }) => id))).toEqual([
      ids.slice(0, 3),
      ids.slice(3, 6),
      ids.slice(6),
    ]);
    await expect(sight.turns({ cursor: "nonsense" })).rejects.toThrow(/cursor/);
  });

  it("keeps agents apart", async () => {
    const sight = newSight({ store: await create(), agent: "support" });
    await sendTurn(sight);
    const { id } = await sight.context({ agent: "sales" }, () => sendTurn(sight));

    expect([(await sight.report()).turns, (await sight.report({ agent: "sales" })).turns]).toEqual([2, 1]);
    expect((await sight.turns({ agent: "sales" })).items).toMatchObject([{ id }]);
  });

  it("stores each definition once, however many catalogues hold it", async () => {
    const store = await create();
    const sight = newSight({ store });
    for (const list of [tools, tools.toReversed(), [...tools, deferred("archive")]])
      await sendTurn(sight, { tools: list });
    await sight.flush();

    const query = await inspect(store);
    expect(await query("select id from toolsight_catalogues")).toHaveLength(2);
    expect(await query("select hash from toolsight_definitions")).toHaveLength(4);
  });

  it("leaves no trace of a withdrawn label in the rollups, but keeps the label", async () => {
    const store = await create();
    const sight = newSight({ store });
    const { id } = await sendTurn(sight);
    await sight.flush();
    const query = await inspect(store);
    const rollups = () => rollupsOf(store);
    const before = await rollups();

    await sight.withdraw((await sight.correct(id, { expected: ["draft"] })).id);
    expect(await rollups()).toEqual(before);
    expect(await query("select id from toolsight_labels")).toHaveLength(2);
  });

  it("stores nothing of a batch that fails half-way, and all of it on the next try", async () => {
    const store = await create();
    const sight = newSight({ store });
    await sight.ready();
    const query = await inspect(store);
    await query("alter table toolsight_journal rename to elsewhere");
    await sendTurn(sight);
    await sight.flush();
    expect(await query("select id from toolsight_exchanges")).toEqual([]);

    await query("alter table elsewhere rename to toolsight_journal");
    expect(await sight.report()).toMatchObject({ turns: 1, signals: { exchanges: 2 } });
    expect(sight.warnings).toHaveLength(1);
  });

  it("refuses a store that a newer version wrote", async () => {
    const store = await create();
    await (await inspect(store))("insert into toolsight_migrations values ('9999-future')");
    await expect(newSight({ store }).ready()).rejects.toThrow(/newer version of toolsight \(migration 9999-future\)/);
  });
});

describe("a SQLite store", () => {
  it("is made in a folder that does not exist yet", async () => {
    const store = join(tempFolder(), "a", "b", "toolsight.db");
    await newSight({ store }).ready();
    expect(readFileSync(store, "latin1")).toMatch(/^SQLite format 3/);
  });

  it("refuses a file that is no database, and leaves it as it was", async () => {
    const store = join(tempFolder(), "notes.txt");
    writeFileSync(store, "Not a database. ".repeat(100));
    await expect(newSight({ store }).ready()).rejects.toThrow(/notes\.txt: file is not a database/);
    expect(readFileSync(store, "utf8")).toBe("Not a database. ".repeat(100));
  });

  it("refuses a folder", async () => {
    await expect(newSight({ store: tempFolder() }).ready()).rejects.toThrow(/is a folder/);
  });
});

describe.runIf(POSTGRES_URL)("a PostgreSQL store", () => {
  it("spreads turns over shards, and has the shard in each of their unique indexes", async () => {
    const store = await STORES[1].create();
    const sight = newSight({ store });
    for (let count = 0; count < 20; count++) await sendTurn(sight);
    await sight.flush();

    expect((await queryPostgres(store, "select distinct shard from toolsight_turns")).length).toBeGreaterThan(1);
    // A filter on `pg_indexes` can open the indexes of other tests while they drop them.
    const indexes = await queryPostgres(
      store,
      `select pg_get_indexdef(indexrelid) as indexdef from pg_index
       where indrelid = 'toolsight_turns'::regclass and indisunique`,
    );
    expect(indexes.map(({ indexdef }) => indexdef.includes("shard"))).toEqual([true]);
  });

  it("carries on after the server drops its connections", async () => {
    const url = new URL(await STORES[1].create());
    url.searchParams.set("application_name", "dropped");
    const sight = newBuiltSight({ store: url.href });
    await sendTurn(sight);
    await sight.flush();
    await queryPostgres(
      POSTGRES_URL,
      "select pg_terminate_backend(pid, 5000) from pg_stat_activity where application_name = 'dropped'",
    );

    await sendTurn(sight);
    await sight.flush();
    expect((await sight.report()).turns).toBe(2);
  });

  it("keeps the password out of its errors and warnings", async () => {
    const url = new URL(POSTGRES_URL);
    Object.assign(url, { password: "hunter2", pathname: "/absent" });
    const sight = newSight({ store: url.href });
    const error = await sight.ready().catch((caught) => caught);

    expect(error.message).toMatch(/postgres:\/\/.*\/absent: .*does not exist/);
    expect([error.message, ...sight.warnings].join()).not.toContain("hunter2");
  });
});
