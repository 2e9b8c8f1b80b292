import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { formatReport } from "../../src/cli/format-report.js";
import { positionAt } from "../../src/measure/order.js";
import { createApp } from "../../src/server/app.js";
import { SqlStore } from "../../src/store/sql-store.js";
import { readEverything } from "../fuzz/afterwards.js";
import { factsOf, histories } from "../store/history.js";
import { query } from "../store/released.js";
import { newSight, sample } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { BM25, deferred, play, URLS } from "../support/traffic.js";
import { simulate } from "./scripts/simulated-traffic.mjs";
import { chatOn, contentsOf, DAY, exchangesIn, figuresOf, HOUR, MINUTE, START, worldOn } from "./world.js";

const judge = (sight) => sight.judge({ client: () => JSON.stringify({ reason: "It says alpha.", needs: [["mail"]] }) });

function sqlStore(location) {
  const store = new SqlStore(location);
  onTestFinished(() => store.close());
  return store;
}

describe.each(STORES)("retention on $name", ({ name, create }) => {
  it("takes old text and judges' reasons out, changes no figure, and lets none of it back in", async () => {
    const store = await create();
    const { sight, clock } = worldOn(store);
    const old = await chatOn(sight).ask("alpha");
    const sent = (await sight.flush(), await exchangesIn(store));
    clock.now += 5 * HOUR;
    await judge(sight);
    await chatOn(sight).ask("beta");
    const before = await sight.report();

    expect(await sight.prune({ text: "2h" })).toMatchObject({ texts: 2, turns: 0, before: { turns: null } });
    expect(await sight.report()).toEqual(before);
    expect((await sight.turns()).items.map(({ text, label }) => [text, label?.source])).toEqual([
      ["beta", undefined],
      [undefined, "judge"],
    ]);

    const late = sent[0].replaceAll(old, "msg_01LATE00000000AA");
    const other = sqlStore(store);
    expect((await other.ingest({ exchanges: [...sent, late], catalogues: [] })).result).toBe(1);
    const label = { id: "late", reference: old, source: "judge", claim: {}, reason: "alpha again" };
    await other.label({ ...label, position: positionAt(clock.now), mayBeRetry: false });
    await sight.rebuild();
    expect(JSON.stringify(await contentsOf(store))).not.toContain("alpha");
  });

  it("keeps every figure and estimate of pruned turns, through a rebuild and a later audit", async () => {
    const store = await create();
    const { sight, clock } = worldOn(store, { agent: "support" });
    await simulate(sight, clock);
    const firstDay = { to: START + DAY };
    const figures = async () => [figuresOf(await sight.report()), figuresOf(await sight.report(firstDay))];
    const before = await figures();
    expect(before[1].estimated).not.toBeNull();

    clock.now += DAY;
    const pruned = await sight.prune({ turns: "1d" });
    expect(pruned).toMatchObject({ turns: 7, before: { turns: "2026-03-03T00:00:00.000Z" } });
    expect((await sight.turns(firstDay)).items).toEqual([]);
    expect(await sight.report()).toMatchObject({ pruned: { turns: 7 }, labels: { pending: 0 } });
    expect(await figures()).toEqual(before);
    await sight.rebuild();
    expect(await figures()).toEqual(before);
    await sight.audit(100);
    expect((await figures())[1]).toEqual(before[1]);
    expect(await sight.prune({ turns: "1d" })).toMatchObject({ turns: 0, exchanges: 0, labels: 0 });
    await readEverything(sight);
  });

  it("still charts the days that it has pruned", async () => {
    const store = await create();
    const { sight, clock } = worldOn(store, { agent: "support" });
    await simulate(sight, clock);
    const reader = sqlStore(store);
    const charted = async (range) => {
      const trends = await reader.run("trends", {
        ...range,
        probes: false,
        basis: "assumed",
        trials: 1,
        now: clock.now,
      });
      return trends?.retrievalRecall.points.reduce((sum, { rate }) => sum + rate.total, 0);
    };
    const ranges = [{}, { to: START + DAY }, { from: START + DAY }, { from: START - DAY, to: START }];
    const before = await Promise.all(ranges.map(charted));
    expect(before.map(Boolean)).toEqual([true, true, true, false]);

    clock.now += DAY;
    expect(await sight.prune({ turns: "1d" })).toMatchObject({ turns: 7 });
    expect(await Promise.all(ranges.map(charted))).toEqual(before);
  });

  it("leaves nothing in any table once the rollups have gone too, and takes a deleted catalogue again", async () => {
    const store = await create();
    const { sight, clock } = worldOn(store);
    await simulate(sight, clock);
    const id = await chatOn(sight).ask("alpha");
    await sight.flush();
    await sqlStore(store).run("claimTurn", { reviewer: "r", candidates: [id], now: clock.now });
    clock.now += 10 * DAY;
    await sight.prune({ turns: "1d" });
    expect((await sight.report()).searchFaults.turnsToRecount).toBe(0);
    expect(await contentsOf(store)).toHaveProperty("catalogues");

    clock.now += 10 * DAY;
    await sight.prune({ turns: "1d", rollups: "2d" });
    expect(Object.keys(await contentsOf(store)).sort()).toEqual(["audits", "definitions", "notices"]);
    expect(await sight.report()).toMatchObject({ turns: 0, estimated: null });

    await chatOn(sight).ask("beta");
    expect(await sight.report()).toMatchObject({ signals: { callsToUnknownTools: 0 }, catalogues: [{ tools: 3 }] });
  });

  it("deletes a catalogue with the figures of its last day, and keeps one that is still in use", async () => {
    const store = await create();
    const { sight, clock } = worldOn(store);
    await chatOn(sight, [BM25, deferred("mail"), deferred("once")]).ask("alpha");
    await chatOn(sight).ask("beta");
    clock.now += 3 * DAY;
    await chatOn(sight).ask("gamma");
    expect(await sight.prune({ turns: "1d" })).toMatchObject({ turns: 2, catalogues: 0 });
    expect(await sight.prune({ turns: "1d", rollups: "1d" })).toMatchObject({ catalogues: 1 });
    const { catalogues } = await contentsOf(store);
    expect([catalogues.includes("fax"), catalogues.includes("once")]).toEqual([true, false]);
  });

  it("rounds a range outwards to the hour where an end is in pruned time, and says so", async () => {
    const { sight, clock } = worldOn(await create());
    for (const minutes of [1, 9, 49, 3, 24 * 60, 2]) {
      clock.now += minutes * MINUTE;
      await chatOn(sight).ask(`after ${minutes}`);
    }
    const range = { from: "2026-03-02T09:07:00Z", to: "2026-03-03T10:03:00Z" };
    expect(await sight.report(range)).toMatchObject({ turns: 4 });
    clock.now += DAY;
    await sight.prune({ turns: "1d" });

    const report = await sight.report(range);
    expect(report).toMatchObject({ turns: 5, pruned: { turns: 4, roundedTo: { from: "2026-03-02T09:00:00.000Z" } } });
    expect(report.pruned.roundedTo.to).toBeUndefined();
    expect(formatReport(report)).toContain("2026-03-02 09:00");
    expect((await sight.report({ from: "2026-03-02T10:00:00Z" })).pruned.roundedTo).toBeUndefined();
    expect((await sight.report({ from: "2026-03-03" })).pruned).toBeUndefined();
    const page = await createApp(sight).request(`/ui?from=${range.from}`);
    expect(await page.text()).toContain("rounded");
  });

  it("counts nothing twice when a pruned turn's exchange or label comes late", async () => {
    const store = await create();
    const { sight, clock } = worldOn(store);
    const inTicket = (work) => sight.context({ key: "ticket" }, work);
    const id = await inTicket(() => chatOn(sight).ask("alpha"));
    await sight.correct("ticket", { expected: ["chat"] });
    const sent = await exchangesIn(store);
    clock.now += 3 * DAY;
    await inTicket(() => chatOn(sight).ask("beta"));
    await sight.prune({ turns: "1d" });
    const before = figuresOf(await sight.report());

    expect(await sqlStore(store).ingest({ exchanges: sent, catalogues: [] })).toMatchObject({
      result: 0,
      refused: { count: 2, reason: "too_old" },
    });
    const again = { expected: ["chat"], at: START + 10 * HOUR };
    expect(await sight.correct("ticket", again)).toMatchObject({ discarded: true });
    expect(await sight.confirm(id)).toMatchObject({ status: "pending" });
    const slow = worldOn(store).sight;
    await chatOn(slow).say("late", []);
    await slow.flush();
    expect(figuresOf(await sight.report())).toEqual(before);
    expect(sample(await slow.metrics(), "toolsight_dropped_exchanges_total", { reason: "too_old" })).toBe(1);

    const page = await createApp(sight).request(`/ui/turn?id=${id}`);
    expect([page.status, await page.text()]).toEqual([404, expect.stringContaining("2026-03-03")]);
  });

  it("keeps a turn whole until its last exchange is due", async () => {
    const { sight, clock } = worldOn(await create());
    const { id, end } = await chatOn(sight).begin("alpha");
    clock.now += DAY;
    await end();
    clock.now += DAY;
    expect(await sight.prune({ turns: "1d", rollups: "1d" })).toMatchObject({ turns: 0, rollups: 0 });
    await sight.confirm(id);
    await sight.rebuild();
    expect(await sight.report()).toMatchObject({ turns: 1, labelled: { turns: 1 }, signals: { exchanges: 2 } });
  });

  it("remembers what a pruned turn left loaded, where the provider holds the history", async () => {
    const { sight, clock } = worldOn(await create());
    const tools = [
      { type: "tool_search" },
      ...["mail", "chat"].map((name) => ({ type: "function", name, defer_loading: true })),
    ];
    const respond = (id, previous_response_id, output) =>
      play(
        sight,
        { model: "m", tools, input: "hi", previous_response_id },
        { id, status: "completed", output },
        { url: URLS["openai.responses"] },
      );
    await respond("resp_01FIRST0000000A1", undefined, [
      { type: "tool_search_call", id: "tsc_01A0000000000A1", execution: "server", arguments: { paths: ["mail"] } },
      { type: "tool_search_output", id: "tso_01A0000000000A1", execution: "server", tools: tools.slice(1, 2) },
    ]);
    clock.now += 3 * DAY;
    const call = { type: "function_call", call_id: "call_01A0000000000A1", name: "chat", arguments: "{}" };
    await respond("resp_01SECOND000000A1", "resp_01FIRST0000000A1", [call]);
    const before = figuresOf(await sight.report());
    expect(before.signals.callsNotOffered).toBe(1);
    expect(await sight.prune({ turns: "1d" })).toMatchObject({ turns: 1 });
    await sight.rebuild();
    expect(figuresOf(await sight.report())).toEqual(before);
  });

  it("goes on taking new turns after a prune by a clock that was years ahead", async () => {
    const { sight, clock } = worldOn(await create());
    await chatOn(sight).ask("alpha");
    clock.now += 1000 * DAY;
    await sight.prune({ text: "1d", turns: "30d" });
    clock.now = START + DAY;
    await chatOn(sight).ask("beta");
    expect((await sight.turns()).items).toMatchObject([{ text: "beta" }]);
  });

  it("is shared between processes that prune at once while another writes", async () => {
    const store = await create();
    const { sight, clock } = worldOn(store);
    for (let index = 0; index < 450; index++) await chatOn(sight).say(`old ${index}`, []);
    await sight.flush();
    clock.now += 3 * DAY;
    const pruners = [0, 1].map(() => newSight({ store, now: () => clock.now }).prune({ text: "1h", turns: "1d" }));
    for (let index = 0; index < 5; index++) await sight.confirm(await chatOn(sight).ask(`new ${index}`));
    const [first, second] = await Promise.all(pruners);
    expect(first.turns + second.turns).toBe(450);
    expect(await sight.report()).toMatchObject({ turns: 455, pruned: { turns: 450 }, labelled: { turns: 5 } });
  });

  it("gives the same figures for any history after a prune, every fact again, and a rebuild", async () => {
    const midnight = Date.UTC(2026, 0, 11);
    for (const history of fc.sample(histories, { seed: 8, numRuns: name === "SQLite" ? 12 : 2 })) {
      const store = new SqlStore(await create());
      const send = async () => {
        for (const { exchange, catalogues, label, withdraw, position } of factsOf(history)) {
          if (exchange) await store.ingest({ exchanges: [exchange], catalogues });
          else await (label ? store.label(label) : store.withdraw(withdraw, position));
        }
      };
      const figures = () =>
        Promise.all(
          [{}, { from: midnight }].map(async (it) => figuresOf(await store.report({ probes: false, ...it }, 99))),
        );
      await send();
      const expected = await figures();
      const prune = () => store.prune({ retention: { turns: "1d" }, compact: false, now: positionAt(midnight + DAY) });
      for (const step of [prune, send, () => store.rebuild(), prune]) {
        await step();
        expect(await figures()).toEqual(expected);
      }
      await store.close();
    }
  });
});

it("goes on recording after a host whose clock was years ahead has pruned, a turn of its own too", async () => {
  const { sight, clock } = worldOn(":memory:");
  clock.now = Date.now() + 1000 * DAY;
  await chatOn(sight).ask("alpha");
  clock.now += 3 * DAY;
  await sight.prune({ turns: "1d" });
  clock.now = Date.now();
  await chatOn(sight).ask("beta");
  await sight.prune({ turns: "1d" });
  expect((await sight.turns()).items).toMatchObject([{ text: "beta" }]);
});

it("keeps the catalogue of a turn that stays, after such a host has pruned the rollups too", async () => {
  const { sight, clock } = worldOn(":memory:");
  clock.now = Date.now() + 1000 * DAY;
  await chatOn(sight).ask("alpha");
  clock.now += 3 * DAY;
  await sight.prune({ turns: "1d", rollups: "1d" });
  clock.now = Date.now();
  const tools = [BM25, deferred("mail"), deferred("once")];
  const { end } = await chatOn(sight, tools).begin("beta");
  tools.pop();
  clock.now += DAY;
  await end();
  clock.now += DAY;
  expect(await sight.prune({ turns: "1d", rollups: "1d" })).toMatchObject({ turns: 0, rollups: 0, catalogues: 0 });
});

it("rebuilds a store whose derived tables are damaged", async () => {
  const store = await STORES[0].create();
  const { sight, clock } = worldOn(store);
  await simulate(sight, clock);
  const before = await sight.report();
  for (const table of ["turns", "rollups", "journal"])
    await query(store, `update toolsight_${table} set body = x'00ff'`);
  await query(store, "delete from toolsight_lookups");
  await expect(sight.report()).rejects.toThrow(/./);
  await sight.rebuild();
  expect(await sight.report()).toEqual(before);
});

describe("the retention option", () => {
  it("prunes by itself, and without it nothing is deleted", async () => {
    const store = await STORES[0].create();
    const { sight, clock } = worldOn(store);
    await chatOn(sight).ask("alpha");
    clock.now += 1000 * DAY;
    await expect(sight.prune()).rejects.toThrow("say how long to keep");
    expect((await sight.turns()).items).toHaveLength(1);
    newSight({ store, now: () => clock.now, retention: { turns: " 30D " } });
    await expect.poll(async () => (await sight.turns()).items, { timeout: 60_000 }).toEqual([]);
  });

  it.each([
    [{ turns: 30 }, "turns: expected hours, days or weeks"],
    [{ text: "6m" }, "text: expected hours"],
    [{ text: "1 week" }, "text: expected"],
    [{ turn: "30d" }, 'unknown key "turn"'],
    [{ turns: "12h" }, "1d or more"],
    [{ rollups: "30d" }, "rollups cannot go before their turns"],
    [{ turns: "31d", rollups: "30d" }, "rollups cannot go before their turns"],
    ["30d", "expected an object"],
  ])("refuses %j", async (retention, cause) => {
    expect(() => newSight({ retention })).toThrow(cause);
    await expect(newSight().prune(retention)).rejects.toThrow(cause);
  });
});
