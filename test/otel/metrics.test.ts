import { metrics } from "@opentelemetry/api";
import { describe, expect, it, vi } from "vitest";
import { Health } from "../../src/support/health.js";
import { Counters } from "../../src/telemetry/counters.js";
import { METRICS } from "../../src/telemetry/metrics.js";
import { OpenTelemetry } from "../../src/telemetry/otel/index.js";
import { observeMetrics } from "../../src/telemetry/otel/instruments.js";
import { newBuiltSight, newSight, sample } from "../support/sight.js";
import { isolate, samplesIn, sendTurn, startSdk } from "./sdk.js";

const eventually = (check) => vi.waitFor(check, { timeout: 100_000, interval: 50 });
const LABELLED = { window: "1h", basis: "labelled" };
const named = (name) => METRICS.find((metric) => metric.name === `toolsight_${name}`);
const giving = (samples) => async () => (metric) => samples().get(metric) ?? [];

describe("metrics over OTLP", () => {
  it("equal prom-client's after the translation, in name, type, labels and value", async () => {
    const sdk = await startSdk();
    const sight = newSight({ agent: 'sup"port' });
    await sight.correct((await sendTurn(sight)).id, { expected: ["mail__draft"] });
    await sight.correct((await sendTurn(sight)).id, { expected: [] });
    await sendTurn(sight);

    const [exported, scraped] = [await sdk.metrics(), await sight.metrics()];
    expect(sample(exported, "toolsight_selection_accuracy_ratio", { window: "1h", basis: "assumed" })).toBe(0.5);
    expect(samplesIn(exported)).toEqual(samplesIn(scraped));
    expect(scraped.split("\n")).toEqual(expect.arrayContaining(exported.match(/^# TYPE .*/gm)));
  });

  it("reach a provider that is registered later, with no further use of the toolsight", async () => {
    const sight = newSight();
    await sendTurn(sight);
    await sight.flush();
    const { receiver } = await startSdk({}, { OTEL_METRIC_EXPORT_INTERVAL: "1000" });
    await eventually(() => expect(sample(receiver.prometheus(), "toolsight_turns_total")).toBe(1));
    expect(sight.warnings).toEqual([]);
  });

  it("add up over two copies of the module, and do not fall when one closes", async () => {
    const sdk = await startSdk();
    const [first, second] = [newSight(), newBuiltSight()];
    for (const sight of [first, second]) await sendTurn(sight);
    await Promise.all([first.flush(), second.flush()]);
    const read = (text) => [sample(text, "toolsight_turns_total"), sample(text, "toolsight_store_up")];

    expect(read(await sdk.metrics())).toEqual([2, 1]);
    await first.close();
    await sendTurn(second);
    await second.flush();
    expect(read(await sdk.metrics())).toEqual([3, 1]);
  });

  it("have every count in the last export after close(), and no gauge", async () => {
    const sdk = await startSdk();
    const sight = newSight();
    await sendTurn(sight);
    await sdk.metrics();
    await sendTurn(sight);
    await sight.close();
    await sdk.shutdown();

    expect(sample(sdk.receiver.prometheus(), "toolsight_turns_total")).toBe(2);
    expect(sdk.receiver.prometheus()).not.toMatch(/ gauge$/m);
  });

  it("end a gauge's series when its label is withdrawn, and start it again with the next", async () => {
    const sdk = await startSdk();
    const sight = newSight();
    const reply = await sendTurn(sight);
    const accuracy = async () => sample(await sdk.metrics(), "toolsight_selection_accuracy_ratio", LABELLED);
    const { id } = await sight.correct(reply.id, { expected: ["mail__draft"] });
    expect(await accuracy()).toBe(0);

    await sight.withdraw(id);
    await eventually(async () => expect(await accuracy()).toBeUndefined());
    expect(samplesIn(await sdk.metrics())).toEqual(samplesIn(await sight.metrics()));
    await sight.confirm(reply.id);
    await eventually(async () => expect(await accuracy()).toBe(1));
  });

  it("stay clear of the SDK's cardinality limit while the names in a gauge come and go", async () => {
    const sdk = await startSdk();
    let current = [];
    observeMetrics(
      metrics.getMeter("toolsight"),
      giving(() => new Map([[named("tool_extra_misses"), current]])),
    );
    for (let round = 0; round < 3; round++) {
      current = Array.from({ length: 900 }, (_, index) => ({ labels: { tool: `t${round}_${index}` }, value: 1 }));
      const expected = current.map(({ labels }) => `toolsight_tool_extra_misses{tool="${labels.tool}"} 1`);
      expect(samplesIn(await sdk.metrics())).toEqual(expected.sort());
    }
  });

  it("give an SDK of another make a last value for a series that ends", async () => {
    const callbacks = [];
    const create = (name) => ({ name });
    const meter = {
      createObservableGauge: create,
      createObservableCounter: create,
      addBatchObservableCallback: (callback) => callbacks.push(callback),
    };
    const values = new Map(
      ["retrieval_recall_ratio", "window_turns"].map((name) => [named(name), [{ labels: {}, value: 1 }]]),
    );
    observeMetrics(
      meter,
      giving(() => values),
    );
    const collect = async () => {
      const observed = [];
      await callbacks[0]({ observe: (_instrument, value) => observed.push(value) });
      values.clear();
      return observed;
    };
    expect(callbacks).toHaveLength(1);
    expect([await collect(), await collect(), await collect()]).toEqual([[1, 1], [Number.NaN, 0], []]);
  });

  it("keep coming from a store that never answers, to a reader with a short time-out", async () => {
    const { receiver } = await startSdk({}, { OTEL_METRIC_EXPORT_INTERVAL: "1500" });
    const health = new Health(() => undefined);
    const own = {
      agent: "a",
      counters: new Counters("a"),
      health,
      queue: { exchanges: 0, bytes: 0 },
      calls: { seen: 7, open: 0 },
    };
    const otel = new OpenTelemetry({ own: () => own, snapshot: () => new Promise(() => undefined) }, health);
    await eventually(() => expect(sample(receiver.prometheus(), "toolsight_seen_calls_total")).toBe(7));
    expect(sample(receiver.prometheus(), "toolsight_store_up")).toBe(0);
    otel.close();
  });

  it("cost one warning when the provider throws", async () => {
    isolate();
    metrics.setGlobalMeterProvider({
      getMeter() {
        throw new Error("broken");
      },
    });
    const sight = newSight();
    await sendTurn(sight);
    expect((await sight.report()).turns).toBe(1);
    expect(sight.warnings).toEqual([expect.stringContaining("meter provider threw")]);
  });
});
