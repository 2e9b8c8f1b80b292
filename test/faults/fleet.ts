import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, vi } from "vitest";
import { sum } from "../../src/measure/collections.js";
import { gateway, serve } from "../collector/helpers.js";
import { mockProvider } from "../support/mock-provider.js";
import { newSight, sample } from "../support/sight.js";

const AGENT = fileURLToPath(new URL("scripts/agent.mjs", import.meta.url));

// Limits for a hang. A test here starts up to five processes, which on a crowded machine takes over a minute.
vi.setConfig({ testTimeout: 400_000 });
export const until = (condition) => vi.waitUntil(condition, { timeout: 200_000, interval: 200 });

/** The terms of the equation, as a user reads them. */
export function termsOf(metrics) {
  const read = (name, labels = {}) => sample(metrics, `toolsight_${name}`, labels);
  return {
    offered: read("offered_exchanges_total"),
    stored: read("delivered_exchanges_total", { result: "stored" }),
    duplicate: read("delivered_exchanges_total", { result: "duplicate" }),
    dropped: read("dropped_exchanges_total"),
    // A closed toolsight has no gauges.
    queued: read("queue_exchanges") ?? 0,
    spooled: read("spooled_exchanges_total"),
    unspooled: read("unspooled_exchanges_total"),
    inSpool: read("spool_exchanges"),
    errors: read("store_errors_total"),
    spoolErrors: read("spool_errors_total"),
  };
}

export const terms = async (sight) => termsOf(await sight.metrics());

export function total(all) {
  return Object.fromEntries(Object.keys(all[0]).map((key) => [key, sum(all.map((each) => each[key]))]));
}

function startAgent(settings) {
  const child = fork(AGENT, [JSON.stringify(settings)], { execArgv: [], stdio: ["ignore", "ignore", "pipe", "ipc"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  let [count, stderr] = [0, ""];
  child.stderr.on("data", (text) => (stderr += text));
  const ended = once(child, "close");
  const waiting = new Map();
  child.on("message", ({ id, value }) => waiting.get(id)(value));
  const command = (name) => (argument?) =>
    new Promise<any>((resolve, reject) => {
      waiting.set(++count, resolve);
      child.send({ id: count, name, argument }, () => undefined);
      void ended.then(() => reject(new Error(`the agent ended: ${stderr}`)));
    });
  const [start, stop, turns, flush, close, told, metrics] = "start stop turns flush close told metrics"
    .split(" ")
    .map(command);
  const kill = () => (child.kill("SIGKILL"), ended);
  return { start, stop, turns, flush, close, told, metrics, kill, pid: child.pid };
}

/** Agents that use the real SDK against one mock of a provider. */
export async function newFleet() {
  const provider = await mockProvider();
  const agents = [];
  const each = (name) => Promise.all(agents.map((agent) => agent[name]()));
  const fleet = {
    provider,
    add(options) {
      agents.push(startAgent({ provider: provider.url, ...options }));
      return agents.at(-1);
    },
    terms: async () => total((await each("metrics")).map(termsOf)),
    start: () => each("start"),
    /** Waits until each agent has had more exchanges acknowledged. */
    progress: () =>
      Promise.all(
        agents.map(async (agent) => {
          const { stored } = await terms(agent);
          await until(async () => (await terms(agent)).stored > stored);
        }),
      ),
    /** Waits until each agent has made more model calls. */
    calls: (count) =>
      Promise.all(
        agents.map(async (agent) => {
          const { calls } = await agent.told();
          await until(async () => (await agent.told()).calls >= calls + count);
        }),
      ),
    /** Ends the traffic, lets all be delivered, and holds the metrics to the provider's count and to the store. */
    async balance(store) {
      await each("stop");
      await until(async () => {
        await each("flush");
        const { queued, spooled, unspooled } = await fleet.terms();
        return queued === 0 && spooled === unspooled;
      });
      const [end, told] = [await fleet.terms(), await each("told")];
      const made = provider.calls.length;
      expect({ succeeded: sum(told.map(({ calls }) => calls)), offered: end.offered }).toEqual({
        succeeded: made,
        offered: made,
      });
      expect(end.stored + end.duplicate + end.dropped).toBe(made);

      const { exchanges, labelled } = await contentOf(store);
      expect(exchanges).toBe(end.stored + end.duplicate);
      const acknowledged = told.flatMap((each) => each.labelled);
      expect(acknowledged.filter((id) => !labelled.has(id))).toEqual([]);
      return { ...end, labels: acknowledged.length, warnings: told.flatMap(({ warnings }) => warnings) };
    },
  };
  return fleet;
}

/** Each exchange counts once here, so a missing one cannot hide behind one that was sent twice. */
export async function contentOf(store) {
  const reader = newSight({ store });
  const { items } = await reader.turns({ limit: 10_000 });
  const { labels, turns } = await reader.report();
  await reader.close();
  const joined = items.flatMap(({ label, responseIds }) => (label ? responseIds : []));
  return {
    turns,
    exchanges: new Set(items.flatMap(({ responseIds }) => responseIds)).size,
    labelled: new Set([...joined, ...labels.unjoined.map(({ reference }) => reference)]),
  };
}

/** `toolsight serve` at an address that stays when it is replaced, as behind a load balancer. */
export async function collectorOn(store) {
  const self = { process: await serve(store), gate: await gateway("") };
  self.gate.target = self.process.url;
  return Object.assign(self, {
    url: self.gate.url,
    async kill() {
      // First, so that nothing goes to whoever gets the port next.
      self.gate.script = hangUp;
      self.process.child.kill("SIGKILL");
      await self.process.ended;
    },
    async start() {
      self.process = await serve(store);
      Object.assign(self.gate, { target: self.process.url, script: undefined });
    },
  });
}

export const hangUp = ({ response }) => response.destroy();
