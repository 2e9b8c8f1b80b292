import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { parse, stringify } from "yaml";
import { DEPLOY } from "../../src/demo/catalogue.js";
import { Clock } from "../../src/demo/clock.js";
import { Simulation } from "../../src/demo/simulation.js";
import { HOUR, MINUTE } from "../../src/measure/time.js";
import { createApp } from "../../src/server/app.js";
import { listen } from "../../src/server/listen.js";
import { ALERTMANAGER, PROMETHEUS, startPrometheus, startServer } from "../support/prometheus.js";
import { newSight, sample } from "../support/sight.js";
import { tempFolder } from "../support/stores.js";

const AGENT = 'help "desk" \\ Zürich';

const shipped = (name) => parse(readFileSync(new URL(`../../dashboards/${name}`, import.meta.url), "utf8"));
const until = (check) => vi.waitFor(check, { timeout: 300_000, interval: 500 });

async function startWebhook() {
  const received = [];
  const server = createServer((request, response) => {
    void json(request).then((body) => response.end(String(received.push(body))));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, received };
}

/** The shipped configuration, with an address for each receiver and shorter waits. */
function startAlertmanager(url) {
  const config = shipped("alertmanager.yml");
  for (const receiver of config.receivers) receiver.webhook_configs = [{ url }];
  for (const route of [config.route, ...config.route.routes]) {
    Object.assign(route, { group_wait: "1s", group_interval: "1s" });
  }
  return startServer(ALERTMANAGER, config, (folder) => [`--storage.path=${folder}`, "--cluster.listen-address="]);
}

/** The shipped rules, evaluated more often. */
function ruleFiles() {
  const folder = tempFolder();
  return ["quality.rules.yml", "health.rules.yml"].map((name) => {
    const groups = shipped(name).groups.map((group) => ({ ...group, interval: "2s" }));
    writeFileSync(join(folder, name), stringify({ groups }));
    return join(folder, name);
  });
}

/** A healthy day, then an hour in which new tools crowd out a busy one, and users correct the agent throughout. */
async function liveThroughBadDeploy(sight, clock) {
  const simulation = await Simulation.start(sight, { now: clock.now });
  onTestFinished(() => simulation.close());
  simulation.habits = { corrects: 0.8, thumbsDown: 0, confirms: 0, delay: [MINUTE, 4 * MINUTE] };
  const play = async (from, to, turns) => {
    for (let turn = 0; turn < turns; turn++) {
      await clock.at(from + Math.floor(((to - from) * turn) / turns), () => simulation.turn());
    }
    await simulation.sendFeedback();
    return sample(await sight.metrics(), "toolsight_change_evidence_ratio", { check: "retrieval_recall" });
  };
  const now = Date.now();
  simulation.requests = simulation.requests.map((request) =>
    request.needs.includes(DEPLOY.victim) ? { ...request, weight: 8 * request.weight } : request,
  );
  expect(await play(now - 24 * HOUR, now - 2 * HOUR, 300)).toBeLessThan(0.5);
  simulation.catalogue = DEPLOY.catalogue;
  expect(await play(now - HOUR, now - 5 * MINUTE, 200)).toBeGreaterThanOrEqual(1);
}

describe.runIf(PROMETHEUS && ALERTMANAGER)("with the real Prometheus and Alertmanager", () => {
  it("a broken catalogue and its corrections page once, and the page says what changed", async () => {
    const clock = new Clock();
    const sight = newSight({ agent: AGENT, now: clock.now });
    await liveThroughBadDeploy(sight, clock);

    const target = await listen(createApp(sight), 0);
    onTestFinished(() => target.close());
    const webhook = await startWebhook();
    const alertmanager = await startAlertmanager(webhook.url);
    const { query } = await startPrometheus([target.url], {
      global: { scrape_interval: "5s", scrape_timeout: "5s", external_labels: { cluster: "test" } },
      rule_files: ruleFiles(),
      alerting: { alertmanagers: [{ static_configs: [{ targets: [new URL(alertmanager).host] }] }] },
    });
    const names = async (expression) => (await query(expression)).map(({ metric }) => metric.alertname);

    await until(() => expect(webhook.received).not.toEqual([]));
    // A second page would have come within these further rounds of the rules.
    await until(async () =>
      expect(await names('count_over_time(ALERTS{alertstate="firing"}[1h]) > 5')).not.toEqual([]),
    );

    expect(await names('count_over_time(ALERTS{alertstate="pending"}[1h])')).toContain("ToolsightToolCollapse");
    expect(await names('ALERTS{severity="critical"}')).toEqual(["ToolsightRecallDrop"]);
    expect(webhook.received).toMatchObject([{ receiver: "pager", status: "firing", alerts: [{}] }]);
    const [{ labels, annotations }] = webhook.received[0].alerts;
    expect(labels).toEqual({ alertname: "ToolsightRecallDrop", agent: AGENT, severity: "critical", cluster: "test" });
    expect(annotations.runbook_url).toBe("http://127.0.0.1:7117/runbook#toolsightrecalldrop");
    expect(new URL(annotations.dashboard_url).searchParams.get("var-agent")).toBe(AGENT);

    const text = await sight.metrics();
    const gauge = (name) => sample(text, `toolsight_change_${name}`, { check: "retrieval_recall" });
    const [before, after] = /fell from ([\d.]+)% to ([\d.]+)%/.exec(annotations.description).slice(1).map(Number);
    expect(before).toBeCloseTo(100 * gauge("before_ratio"), 0);
    expect(after).toBeCloseTo(100 * gauge("after_ratio"), 0);
    expect(before - after).toBeGreaterThan(10);
    expect(annotations.description).toContain(`${gauge("events")} of ${gauge("trials")} needed tools were not found`);
    expect(annotations.description).toContain("basis: assumed");
    expect(annotations.description).toContain(`Worst tool: ${DEPLOY.victim}.`);
  }, 900_000);
});
