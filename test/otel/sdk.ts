import { context, metrics, propagation, ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { NodeSDK } from "@opentelemetry/sdk-node";
import { onTestFinished, vi } from "vitest";
import { BM25, deferred, turn } from "../support/traffic.js";
import { startReceiver } from "./receiver.js";

export const TOOLS = [BM25, deferred("mail__send"), deferred("mail__draft")];
export const sendTurn = (sight, more = {}) =>
  turn(sight, { tools: TOOLS, searches: [["mail__draft", "mail__send"]], calls: ["mail__send"], ...more });

/** Blanks whatever the machine has set, so that nothing is sent anywhere else. */
export const NO_OTEL = Object.fromEntries(
  Object.keys(process.env).flatMap((name) => (name.startsWith("OTEL_") ? [[name, ""]] : [])),
);

export const PARENT = { traceId: "4bf92f3577b34da6a3ce929d0e0e4736", spanId: "00f067aa0ba902b7", traceFlags: 1 };
export const under = (parent, work) => context.with(trace.setSpanContext(ROOT_CONTEXT, parent), work);

/** Unregisters every provider when the test ends, and forgets what its toolsights counted. */
export function isolate() {
  onTestFinished(() => {
    for (const api of [context, metrics, propagation, trace]) api.disable();
    for (const name of ["meters", "traced"]) Reflect.deleteProperty(globalThis, Symbol.for(`toolsight.otel.${name}`));
    vi.unstubAllEnvs();
  });
}

/** The real SDK in this process, as a host would start it, exporting to a receiver of its own. */
export async function startSdk(options = {}, env = {}) {
  isolate();
  const receiver = await startReceiver();
  const all = { ...NO_OTEL, ...receiver.env, OTEL_LOGS_EXPORTER: "none", ...env };
  for (const [name, value] of Object.entries(all)) vi.stubEnv(name, value);
  const sdk = new NodeSDK({ autoDetectResources: false, ...options });
  sdk.start();
  let stopping;
  const shutdown = () => (stopping ??= sdk.shutdown());
  onTestFinished(() => shutdown().catch(() => undefined));
  return {
    receiver,
    shutdown,
    async metrics() {
      await metrics.getMeterProvider().forceFlush();
      return receiver.prometheus({ target: false });
    },
    /** Ours, once the toolsights are flushed. */
    async spans(...sights) {
      for (const sight of sights) await sight.flush();
      await trace.getTracerProvider().getDelegate().forceFlush();
      return receiver.spans.filter(({ scope }) => scope === "toolsight");
    },
  };
}

export const samplesIn = (text) =>
  text
    .split("\n")
    .filter((line) => line.startsWith("toolsight_"))
    .sort();
