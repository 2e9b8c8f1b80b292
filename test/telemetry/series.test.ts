import { execFile, execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { DAY } from "../../src/measure/time.js";
import { createApp } from "../../src/server/app.js";
import { SqlStore } from "../../src/store/sql-store.js";
import { COLLECTOR } from "../../src/telemetry/collector-metrics.js";
import { METRICS } from "../../src/telemetry/metrics.js";
import { CHECK_NAMES } from "../../src/watch/checks.js";
import { PROMTOOL } from "../support/prometheus.js";
import { newSight, sample } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { BM25, deferred, message, newId, play, search, turn, use } from "../support/traffic.js";

/** As the metrics page states it. */
const MAX_SERIES = 30_000;
const tools = [BM25, deferred("mail__send"), deferred("mail__draft"), deferred("chat__post")];
const sendTurn = (sight, more = {}) =>
  turn(sight, { tools, searches: [["mail__send", "mail__draft"]], calls: ["mail__send"], ...more });
const seriesIn = (text, prefix = "toolsight_") => text.split("\n").filter((line) => line.startsWith(prefix));

describe.each(STORES)("the gauges of a $name store", ({ create }) => {
  it("equal the report, by tool and by model too, on a replica that saw no traffic", async () => {
    const store = await create();
    const sight = newSight({ store });
    await sight.correct((await sendTurn(sight)).id, { expected: ["chat__post"] });
    await sight.correct((await sendTurn(sight, { model: "second" })).id, { expected: ["mail__draft"] });
    await sendTurn(sight, { searches: [[]], calls: [] });
    await sendTurn(sight);
    const { assumed, signals } = await sight.report();
    const text = await newSight({ store }).metrics();
    const gauge = (name, labels = {}) => sample(text, `toolsight_${name}`, { window: "1h", ...labels });
    const basis = "assumed";

    expect([gauge("window_turns"), gauge("window_empty_searches"), gauge("window_abandoned_turns")]).toEqual([4, 1, 1]);
    expect(gauge("window_tokens", { kind: "definitions_spared" })).toBe(signals.tokens.definitionsSpared);
    expect(gauge("retrieval_recall_high_ratio", { basis })).toBe(assumed.retrievalRecall.high);
    expect(gauge("window_outcomes", { basis, outcome: "wrong_pick" })).toBe(1);
    expect(gauge("tool_rate_denominator", { basis, rate: "retrieval_recall" })).toBe(assumed.retrievalRecall.total);
    expect(gauge("server_rate_numerator", { basis, rate: "retrieval_recall", server: "chat" })).toBe(0);
    expect(gauge("model_rate_numerator", { basis, rate: "selection_accuracy", model: "second" })).toBe(0);
    expect(gauge("window_lookalike_pairs", { basis, wanted: "mail__draft", got: "mail__send" })).toBe(1);
    expect(gauge("window_confusion", { basis, wanted: "chat__post", called: "mail__send" })).toBe(1);
    expect([gauge("window_need_ranks", { basis, rank: 2 }), gauge("window_called_ranks", { rank: 1 })]).toEqual([1, 3]);
    expect(sample(text, "toolsight_catalogue_server_tools", { server: "mail" })).toBe(2);
  });

  it("give a tool's misses beyond its usual rate, the last turn's time, and the time of a catalogue change", async () => {
    const start = Date.UTC(2026, 4, 1, 9);
    let now = start;
    const sight = newSight({ store: await create(), now: () => now });
    const needing = async (found, more = {}) =>
      sight.correct((await sendTurn(sight, { searches: [found], ...more })).id, { expected: ["chat__post"] });
    for (const found of [["chat__post"], ["chat__post"], ["chat__post"], []]) await needing(found);
    now = start + 2 * DAY + 7 * 60_000;
    for (let count = 0; count < 4; count++) await needing([], { tools: [...tools, deferred("thief")] });

    const text = await sight.metrics();
    expect(sample(text, "toolsight_tool_extra_misses", { window: "1d", tool: "chat__post", stage: "search" })).toBe(3);
    expect(sample(text, "toolsight_last_turn_timestamp_seconds")).toBe(now / 1000);
    expect(sample(text, "toolsight_catalogue_change_timestamp_seconds")).toBe((now - 2 * 60_000) / 1000);
  });
});

describe("series", () => {
  it("mark the newest of many catalogue versions, and ignore a turn from the future", async () => {
    let now = Date.UTC(2026, 4, 1);
    const sight = newSight({ now: () => now });
    for (let version = 0; version < 12; version++) {
      now += DAY / 2;
      const turns = version < 11 ? 3 : 1;
      for (let count = 0; count < turns; count++)
        await sendTurn(sight, { tools: [...tools, deferred(`new${version}`)] });
    }
    now += 365 * DAY;
    await sendTurn(sight);
    now -= 365 * DAY;

    const text = await sight.metrics();
    const marks = seriesIn(text, "toolsight_catalogue_change").map((line) => Number(line.split(" ")[1]));
    expect(marks).toContain(now / 1000);
    expect(sample(text, "toolsight_last_turn_timestamp_seconds")).toBe(now / 1000);
    expect(sample(text, "toolsight_window_turns", { window: "1h" })).toBe(1);
  });

  it("stay under the cap for 10,000 invented tools, models and pairs, and totals stay exact", async () => {
    const sight = newSight();
    for (let count = 0; count < 2500; count++) {
      const [got, ...wanted] = [0, 1, 2, 3].map((each) => `server${count % 400}__tool${4 * count + each}`);
      const reply = message([...search([got, ...wanted]), ...wanted.map((name) => use(name))], {
        model: `model${count}`,
      });
      const request = {
        tools: [BM25, ...[got, ...wanted].map((name) => deferred(name))],
        messages: [{ role: "user", content: "hi" }],
      };
      await sight.context({ agent: `agent${count % 25}` }, () => play(sight, request, reply));
      if (count < 200) await sight.correct(reply.id, { expected: wanted });
    }
    await sight.flush();
    const text = await vi.waitFor(async () => {
      const scrape = await sight.metrics();
      expect(sample(scrape, "toolsight_store_up")).toBe(1);
      return scrape;
    }, 60_000);
    const labels = { window: "1h", basis: "assumed", rate: "retrieval_recall" };

    expect(seriesIn(text).length).toBeLessThan(MAX_SERIES);
    for (const by of ["tool", "server", "model", "catalogue"]) {
      expect(sample(text, `toolsight_${by}_rate_denominator`, labels)).toBe(7500);
      expect(sample(text, `toolsight_${by}_rate_denominator`, { ...labels, [by]: "other" })).toBeGreaterThan(6000);
    }
    expect(sample(text, "toolsight_window_lookalike_pairs", { window: "1h", basis: "assumed" })).toBe(2500);
    expect(sample(text, "toolsight_window_turns", { window: "1h", agent: "other" })).toBe(500);
    expect(sample(text, "toolsight_calls_total")).toBe(7500);
  });

  it("that alerts read are there, at zero, before any traffic", async () => {
    const text = await newSight({ agent: "support" }).metrics();
    expect(
      CHECK_NAMES.map((check) => sample(text, "toolsight_change_evidence_ratio", { agent: "support", check })),
    ).toEqual(CHECK_NAMES.map(() => 0));
    // A collector's own are only in a process that serves the API.
    const counters = METRICS.filter((metric) => metric.type === "counter" && !COLLECTOR.includes(metric));
    expect(counters.filter(({ name }) => sample(text, name) !== 0)).toEqual([]);
  });

  it("of a collector are there, at zero, before any sender", async () => {
    const text = await (await createApp(newSight()).request("/metrics")).text();
    const counters = COLLECTOR.filter(({ type }) => type === "counter");
    expect(counters.map(({ name }) => sample(text, name))).toEqual(counters.map(() => 0));
  });

  it("that the very first miss raises were there before it", async () => {
    const sight = newSight();
    const { id } = await sendTurn(sight);
    const counters = async () => seriesIn(await sight.metrics()).flatMap((line) => /^\w+_total\S*/.exec(line) ?? []);
    const before = await counters();
    await sight.correct(id, { expected: ["chat__post"] });
    expect(await counters()).toEqual(before);
  });

  it("carry just the labels that the list declares, and no text of the user's", async () => {
    const sight = newSight({ captureText: true });
    const text = "my private words";
    const reply = await sight.context({ key: text, conversation: text }, () => sendTurn(sight, { text }));
    await sight.correct(reply.id, { expected: ["mail__draft"], id: text });
    await sight.correct(newId("msg"));
    const scrape = await sight.metrics();

    expect(scrape).not.toMatch(/private|a query|msg_/);
    for (const line of seriesIn(scrape)) {
      const { labels } = METRICS.find(({ name }) => name === /^\w+/.exec(line)[0]);
      expect([...line.matchAll(/(\w+)="/g)].map(([, label]) => label)).toEqual(labels);
    }
  });

  it.runIf(PROMTOOL)("pass promtool's checks", async () => {
    const sight = newSight();
    await sight.correct((await sendTurn(sight)).id, { expected: ["mail__draft"] });
    // promtool skips a metric with no sample.
    const blank = (await sight.metrics()).replaceAll(/^# TYPE (\w+) \w+\n(?=\n|$)/gm, "$&$1 0\n");
    expect(execFileSync(PROMTOOL, ["check", "metrics"], { input: blank, encoding: "utf8" })).toBe("");
  });

  it("give true totals from four workers that share a port", async () => {
    const script = fileURLToPath(new URL("scripts/cluster.mjs", import.meta.url));
    const { stdout } = await promisify(execFile)(process.execPath, [script, await STORES[0].create(), "20"]);
    expect([
      sample(stdout, "toolsight_turns_total"),
      sample(stdout, "toolsight_window_turns", { window: "1h" }),
    ]).toEqual([20, 20]);
  });
});

describe("a store that stops answering", () => {
  it("never fails a scrape, which first shows the last figures and then says that they are gone", async () => {
    const sight = newSight();
    await sendTurn(sight);
    await sight.metrics();
    const overview = vi.spyOn(SqlStore.prototype, "overview").mockReturnValue(new Promise(() => undefined));
    onTestFinished(() => void vi.restoreAllMocks());
    const scrape = async () => {
      const text = await sight.metrics();
      return ["store_up", "window_turns", "turns_total"].map((name) => sample(text, `toolsight_${name}`));
    };

    expect(await scrape()).toEqual([1, 3, 1]);
    vi.spyOn(performance, "now").mockReturnValue(performance.now() + 180_000);
    expect(await scrape()).toEqual([0, undefined, 1]);
    expect(overview).toHaveBeenCalledOnce();
  });
});
