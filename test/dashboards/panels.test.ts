import { join } from "node:path";
import { Hono } from "hono";
import { describe, expect, onTestFinished, test } from "vitest";
import { Clock } from "../../src/demo/clock.js";
import { fillHistory } from "../../src/demo/scenario.js";
import { Simulation } from "../../src/demo/simulation.js";
import { createApp } from "../../src/server/app.js";
import { listen } from "../../src/server/listen.js";
import { startReceiver } from "../otel/receiver.js";
import { start } from "../support/command.js";
import { eventually, PROMETHEUS, startPrometheus } from "../support/prometheus.js";
import { newSight } from "../support/sight.js";
import { tempFolder } from "../support/stores.js";
import { DASHBOARDS, fill, panelQueries } from "./queries.js";

const PATIENT = { global: { scrape_interval: "3s", scrape_timeout: "3s" } };

async function serve(sight) {
  const { url, close } = await listen(createApp(sight), 0);
  onTestFinished(close);
  return url;
}

/** The estimated basis takes an audit, which the demo leaves to its user. */
async function reviewSome(url) {
  const headers = { "content-type": "application/json" };
  const post = async (path, body) =>
    (await fetch(`${url}${path}`, { method: "POST", headers, body: JSON.stringify(body) })).json();
  const drawn = await post("/v1/audits", { count: 40 });
  for (const { id } of drawn.items ?? drawn)
    await post("/v1/labels", { reference: id, confirmed: true, source: "reviewer" });
}

async function demoScraped() {
  const [, target] = await start(["demo", "--port", "0"]).until(/Serving (\S+) /);
  await reviewSome(target);
  return { ...(await startPrometheus([target], PATIENT)), instance: new URL(target).host };
}

/** The test stands in for a Collector: it receives OTLP, and offers it to Prometheus by the standard translation. */
async function demoExported() {
  const receiver = await startReceiver();
  const env = {
    ...receiver.env,
    OTEL_METRIC_EXPORT_INTERVAL: "3000",
    OTEL_RESOURCE_ATTRIBUTES: "service.instance.id=one",
  };
  const [, target] = await start(["demo", "--port", "0"], { env }).until(/Serving (\S+) /);
  await reviewSome(target);
  const collector = new Hono();
  collector.get("/metrics", (c) => c.text(receiver.prometheus()));
  const { url, close } = await listen(collector, 0);
  onTestFinished(close);
  const scrape_configs = [
    { job_name: "collector", honor_labels: true, static_configs: [{ targets: [new URL(url).host] }] },
  ];
  return { ...(await startPrometheus([], { ...PATIENT, scrape_configs })), instance: "one" };
}

/** A Prometheus that has one good scrape of each target, and is asked about that moment only. */
async function scraped(targets) {
  const { url, query } = await startPrometheus(targets, PATIENT);
  const time = await eventually(async () => {
    const [latest] = await query(`max(timestamp(up)) and count(toolsight_store_up == 1) == ${targets.length}`);
    return latest.value[1];
  });
  return async (expression) => {
    const body = new URLSearchParams({ query: expression, time });
    return (await (await fetch(`${url}/api/v1/query`, { method: "POST", body })).json()).data.result;
  };
}

/** What the Overview and Tools dashboards show: for each query, its values by their legend or labels. */
async function shown(query, variables = {}) {
  const panels = {};
  for (const { dashboard, name, expr, legend } of panelQueries(variables)) {
    if (dashboard === "health") continue;
    const rows = (await query(expr)).map(({ metric, value }) => [
      legend.replace(/\{\{(\w+)\}\}/g, (_, label) => metric[label]) || Object.values(metric).join(" "),
      Number(value[1]),
    ]);
    panels[name] = Object.fromEntries(rows);
  }
  return panels;
}

describe.runIf(PROMETHEUS)("with a real Prometheus", () => {
  test.each([
    ["prom-client", demoScraped],
    ["OTLP", demoExported],
  ])("every panel, variable and annotation has data from the demo, by %s", async (_how, feed) => {
    const { url, query, instance } = await feed();
    const annotations = Object.values(DASHBOARDS).flatMap((dashboard) => dashboard.annotations.list);
    let waiting = [
      ...[{}, { window: "7d", basis: "labelled" }].flatMap((variables) => panelQueries(variables)),
      ...annotations.map(({ name, expr }) => ({ name, expr: fill(expr) })),
      // One day of the demo has too few turns for that precision, and the panel then says so.
    ].filter(({ name }) => !name.includes("Reviews for ±5 points (1d)"));
    await eventually(async () => {
      const results = await Promise.all(waiting.map(({ expr }) => query(expr)));
      waiting = waiting.filter(
        (_, index) => results[index].length === 0 || results[index].some(({ value }) => !Number.isFinite(+value[1])),
      );
      expect(waiting.map(({ name }) => name)).toEqual([]);
    });

    const expected = { job: "toolsight", instance, agent: "demo" };
    for (const variable of Object.values(DASHBOARDS).flatMap(({ templating }) => templating.list)) {
      if (variable.type !== "query") continue;
      const [, selector, label] = /^label_values\((.*), (\w+)\)$/.exec(fill(variable.query));
      const answer = await fetch(`${url}/api/v1/label/${label}/values?match[]=${encodeURIComponent(selector)}`);
      expect((await answer.json()).data).toEqual([expected[variable.name]]);
    }
  });

  test("two replicas on one store show the same as either alone, and as the report", async () => {
    const [clock, end, store] = [new Clock(), Date.now(), join(tempFolder(), "toolsight.db")];
    // The clocks stop, so that the windows do not move between two scrapes.
    const now = () => Math.min(clock.now(), end);
    const app = newSight({ agent: "demo", store, now });
    const simulation = await Simulation.start(app, { now });
    onTestFinished(() => simulation.close());
    await fillHistory(simulation, clock, { end });
    const { turns, assumed, labelled } = await app.report();
    // Like `toolsight serve`, the second has seen no traffic of its own.
    const targets = [await serve(app), await serve(newSight({ store, now }))];
    const query = await scraped(targets);

    const both = await shown(query, { window: "7d" });
    for (const target of targets) {
      expect(await shown(query, { window: "7d", instance: new URL(target).host })).toEqual(both);
    }

    const { value, low, high, total } = assumed.retrievalRecall;
    const [from, to] = [low, high].map((bound) => Math.round(bound * 1000) / 10);
    const known = Object.values<number>(labelled.outcomes).reduce((a, b) => a + b);
    expect(both["overview / Retrieval recall (assumed, 7d) / A"]).toEqual({
      [`95% CI ${from}–${to}% · n = ${total} · ${known}/${turns} turns labelled`]: value,
    });
    expect(Object.values(both["overview / Is it the search or the pick? (7d) / A"])).toEqual([1]);
    expect(Object.keys(both["overview / What changed / A"])).toContain(
      "assumed tool_recall tool calendar__create_event",
    );

    const victim = assumed.by.tool.find(({ name }) => name === "calendar__create_event").retrievalRecall;
    const cell = (column) => both[`tools / Retrieval recall by tool (assumed, 7d) / ${column}`].calendar__create_event;
    expect([cell("B"), cell("E")]).toEqual([victim.value, victim.total]);
    expect(cell("C")).toBeCloseTo(victim.low, 2);
    expect(cell("D")).toBeCloseTo(victim.high, 2);

    const mistakes = assumed.confusion.filter(({ wanted, called }) => wanted !== called);
    const pairs = both["tools / Wanted against called (assumed, 7d) / A"];
    expect(pairs[`${mistakes[0].called ?? "(nothing)"} ${mistakes[0].wanted ?? "(nothing)"}`]).toBe(mistakes[0].count);
    expect(Object.keys(pairs).filter((pair) => new Set(pair.split(" ")).size === 1)).toEqual([]);
  });

  test("with no labels, the signals have data and nothing reads as perfect", async () => {
    const sight = newSight({ agent: "demo" });
    const simulation = await Simulation.start(sight);
    onTestFinished(() => simulation.close());
    for (let turn = 0; turn < 80; turn++) await simulation.turn();
    await sight.flush();
    const query = await scraped([await serve(sight)]);

    for (const basis of ["assumed", "labelled"]) {
      const panels = Object.entries(await shown(query, { basis }));
      const values = (pattern) => panels.flatMap(([name, rows]) => (pattern.test(name) ? [Object.values(rows)] : []));
      const unmeasured = values(/Retrieval recall|Selection accuracy|search or the pick|by outcome|needed no tool/);
      expect(new Set(unmeasured.map((rows) => rows.length))).toEqual(new Set([0]));
      expect(values(/Every rate.* \/ A$|First-search recall/)).toEqual([[expect.any(Number)], [expect.any(Number)]]);
      expect(values(/Every rate|First-search recall/).flat()).not.toContain(1);
      const signals = values(/Abandoned|Empty searches|that searched|led nowhere|went wrong|Tokens|called tool/);
      expect(new Set(signals.map((rows) => rows.length))).toEqual(new Set([1]));
    }
  });
});
