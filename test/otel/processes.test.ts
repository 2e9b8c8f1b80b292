import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { sdkEnvironment } from "../../src/cli/otel.js";
import { run, start } from "../support/command.js";
import { newSight, sample } from "../support/sight.js";
import { tempFolder } from "../support/stores.js";
import { startReceiver } from "./receiver.js";
import { NO_OTEL, samplesIn, sendTurn } from "./sdk.js";

const script = (name) => new URL(`scripts/${name}.mjs`, import.meta.url);
const watched = (receiver, env) => ({
  ...NO_OTEL,
  NODE_OPTIONS: `--no-warnings --import=${script("watch").href}`,
  RECEIVER_PORT: new URL(receiver.url).port,
  ...env,
});
const LOADED = "loaded the SDK\n";

async function storeWithTurn() {
  const store = join(tempFolder(), "toolsight.db");
  const sight = newSight({ store });
  const { id } = await sendTurn(sight);
  await sight.close();
  return { store, id };
}

/** Serves a store with one turn, takes a correction, and stops at SIGTERM. */
async function serve(receiver, env) {
  const { store, id } = await storeWithTurn();
  const command = start(["serve", "--store", store, "--port", "0"], { env: watched(receiver, env) });
  const [url] = await command.until(/http:\/\/127\.0\.0\.1:\d+/);
  const body = JSON.stringify({ reference: id, expected: ["mail__draft"] });
  await fetch(`${url}/v1/labels`, { method: "POST", headers: { "content-type": "application/json" }, body });
  const scraped = await (await fetch(`${url}/metrics`)).text();
  command.child.kill("SIGTERM");
  return { ...(await command.ended), scraped };
}

describe("the commands", () => {
  it("export at SIGTERM what a scrape gives, as the job toolsight with an instance", async () => {
    const receiver = await startReceiver();
    const { code, stderr, scraped } = await serve(receiver, receiver.env);
    expect([code, stderr]).toEqual([0, LOADED]);
    expect(sample(scraped, "toolsight_outcomes_total", { outcome: "wrong_pick", basis: "labelled" })).toBe(1);
    expect(samplesIn(receiver.prometheus({ target: false }))).toEqual(samplesIn(scraped));
    expect(receiver.prometheus()).toMatch(/^toolsight_store_up\{job="toolsight",instance="[\w-]{36}"\} 1$/m);
    expect(JSON.stringify(receiver.exports)).not.toContain("toolsight.db");
  });

  it("take the service's name and instance from the environment", async () => {
    const receiver = await startReceiver();
    await serve(receiver, { ...receiver.env, OTEL_RESOURCE_ATTRIBUTES: "service.name=mine,service.instance.id=pod-1" });
    expect(receiver.prometheus()).toContain('toolsight_store_up{job="mine",instance="pod-1"} 1');
  });

  it("do not load the SDK unless asked to export, nor when it is disabled, nor for a report", async () => {
    const receiver = await startReceiver();
    const { store } = await storeWithTurn();
    const ends = [
      await serve(receiver, { OTEL_SERVICE_NAME: "mine" }),
      await serve(receiver, { ...receiver.env, OTEL_SDK_DISABLED: "TRUE" }),
      await run(["report", "--store", store], { env: watched(receiver, receiver.env) }),
    ];
    expect(ends).toMatchObject(ends.map(() => ({ code: 0, stderr: "" })));
    expect(receiver.paths).toEqual([]);
  });

  it.each(["traces", "metrics"])("send only %s when only that signal has an endpoint", async (signal) => {
    const receiver = await startReceiver();
    const env = {
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
      [`OTEL_EXPORTER_OTLP_${signal.toUpperCase()}_ENDPOINT`]: `${receiver.url}/v1/${signal}`,
    };
    const { code, stderr } = await run(["demo", "--once"], { env: watched(receiver, env) });
    expect([code, stderr]).toEqual([0, LOADED]);
    expect([...new Set(receiver.paths)]).toEqual([`/v1/${signal}`]);
    expect(receiver.spans.some(({ name }) => name === "retrieval tools")).toBe(signal === "traces");
    expect(receiver.prometheus().includes("toolsight_retrieval_recall_ratio{")).toBe(signal === "metrics");
  });

  it("end at SIGTERM though the receiver never answers", async () => {
    const receiver = await startReceiver({ silent: true });
    const hour = "3600000";
    const slow = {
      OTEL_EXPORTER_OTLP_TIMEOUT: hour,
      OTEL_METRIC_EXPORT_TIMEOUT: hour,
      OTEL_METRIC_EXPORT_INTERVAL: hour,
    };
    const { code, stderr } = await serve(receiver, { ...receiver.env, ...slow });
    expect([code, stderr]).toEqual([0, expect.stringContaining("the last OpenTelemetry export failed")]);
    expect(receiver.paths).toContain("/v1/metrics");
  });

  it.each([
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: " " }, undefined],
    [{ OTEL_TRACES_EXPORTER: "console,none" }, undefined],
    [{ OTEL_TRACES_EXPORTER: "null", OTEL_METRICS_EXPORTER: "," }, undefined],
    [{ OTEL_LOGS_EXPORTER: "otlp" }, undefined],
    [{ OTEL_TRACES_EXPORTER: "console" }, ["console", "none"]],
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:1", OTEL_TRACES_EXPORTER: "none" }, ["none", "otlp"]],
  ])("read %j as the exporters %j", (env, expected) => {
    const read = sdkEnvironment(env);
    expect(read && [read.OTEL_TRACES_EXPORTER, read.OTEL_METRICS_EXPORTER]).toEqual(expected);
  });
});

describe("the library", () => {
  it("holds no process open", async () => {
    const receiver = await startReceiver();
    const env = { ...process.env, ...watched(receiver, receiver.env) };
    const { stdout } = await promisify(execFile)(process.execPath, [fileURLToPath(script("host"))], {
      env,
      timeout: 50_000,
    });
    expect(stdout).toBe("1\n");
  });
});
