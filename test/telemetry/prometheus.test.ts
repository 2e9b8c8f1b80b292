import { setTimeout as sleep } from "node:timers/promises";
import { Counter, Registry } from "prom-client";
import { describe, expect, it } from "vitest";
import { createToolsight } from "../../src/index.js";
import { MAX_SOURCES } from "../../src/telemetry/counters.js";
import { newBuiltSight, newSight, sample } from "../support/sight.js";
import { BM25, deferred, turn } from "../support/traffic.js";

const tools = [BM25, deferred("mail__send"), deferred("mail__draft")];
const sendTurn = (sight, more = {}) =>
  turn(sight, { tools, searches: [["mail__send", "mail__draft"]], calls: ["mail__send"], ...more });

describe("metrics", () => {
  it("give the two rates with their parts, and the two counts, by basis", async () => {
    const sight = newSight({ agent: "support" });
    await sight.correct((await sendTurn(sight)).id, { expected: ["mail__draft"] });
    await sight.correct((await sendTurn(sight)).id, { expected: [] });
    await sendTurn(sight);
    const text = await sight.metrics();
    const both = (name, labels = {}) =>
      ["labelled", "assumed"].map((basis) => sample(text, `toolsight_${name}`, { agent: "support", basis, ...labels }));

    expect(both("retrieval_recall_ratio", { window: "1h" })).toEqual([1, 1]);
    expect(both("selection_accuracy_ratio", { window: "1h" })).toEqual([0, 0.5]);
    expect(both("selection_accuracy_numerator", { window: "1h" })).toEqual([0, 1]);
    expect(both("selection_accuracy_denominator", { window: "1h" })).toEqual([1, 2]);
    expect(both("selection_accuracy_low_ratio", { window: "1h" })[1]).toBeCloseTo(0.0945, 4);
    expect(both("no_tool_requests_total")).toEqual([1, 1]);
    expect(both("lookalike_ranked_first_total", { rival_server: "same" })).toEqual([1, 1]);
    expect(sample(text, "toolsight_tokens_total", { kind: "input" })).toBe(600);
  });

  it("join the host's registry, which keeps its own", async () => {
    const registry = new Registry();
    new Counter({ name: "host_requests_total", help: "The host's.", registers: [registry] }).inc(3);
    await sendTurn(newSight({ registry }));

    const text = await registry.metrics();
    expect([sample(text, "host_requests_total"), sample(text, "toolsight_turns_total")]).toEqual([3, 1]);
  });

  it("add up over two copies of the module on one registry, and do not fall when one closes", async () => {
    const registry = new Registry();
    const [first, second] = [newSight({ registry }), newBuiltSight({ registry })];
    for (const sight of [first, second]) await sendTurn(sight);
    await Promise.all([first.close(), second.flush()]);
    expect(sample(await registry.metrics(), "toolsight_turns_total")).toBe(2);
  });

  it("let a registry free a closed toolsight", async () => {
    const registry = new Registry();
    const used = async () => {
      const redact = (text) => text;
      const sight = createToolsight({ store: ":memory:", registry, captureText: true, redact });
      await sendTurn(sight);
      await sight.close();
      return new WeakRef(redact);
    };
    const held = await used();
    for (let round = 0; round < 5; round++) {
      await sleep(20);
      globalThis.gc();
    }
    expect(held.deref()).toBeUndefined();
    expect(sample(await registry.metrics(), "toolsight_turns_total")).toBe(1);
  });

  it("work in an OpenMetrics registry", async () => {
    const registry = new Registry();
    registry.setContentType(Registry.OPENMETRICS_CONTENT_TYPE);
    const sight = newSight({ registry });
    await sendTurn(sight);
    for (const text of [await sight.metrics(), await sight.metrics()])
      expect(sample(text, "toolsight_turns_total")).toBe(1);
  });

  it("cap the number of models, and keep the total exact", async () => {
    const sight = newSight();
    for (let count = 0; count < MAX_SOURCES + 10; count++) await sendTurn(sight, { model: `model-${count}` });
    const text = await sight.metrics();

    expect(text.match(/^toolsight_turns_total/gm)).toHaveLength(MAX_SOURCES + 1);
    expect(sample(text, "toolsight_turns_total")).toBe(MAX_SOURCES + 10);
    expect(sample(text, "toolsight_turns_total", { model: "other" })).toBe(11);
  });

  it("keep an agent's name as text", async () => {
    const sight = newSight({ agent: 'a"} 9\\' });
    await sendTurn(sight);
    expect(await sight.metrics()).toContain(String.raw`toolsight_turns_total{agent="a\"} 9\\",model="test-model"} 1`);
  });
});
