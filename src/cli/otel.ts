import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../support/errors.js";
import { redact } from "../support/redact.js";

type Environment = Record<string, string | undefined>;

/** Inside the 10 s that Docker allows after SIGTERM. */
const SHUTDOWN_MS = 5000;
/** Above all that our own caps let through. The SDK's default is 2,000. */
const SERIES_PER_METRIC = 20_000;

/** One for the process, like the providers that it registers. */
let sdk: { shutdown(): Promise<void> } | undefined;
let giveUpAt: number | undefined;

/** The variables to change before the SDK reads them, or nothing if no export was asked for. */
export function sdkEnvironment(env: Environment): Environment | undefined {
  const read = (name: string): string => env[`OTEL_${name}`]?.trim() ?? "";
  // Left to itself, the SDK sends any signal that names no exporter to localhost:4318.
  const exporterOf = (signal: string): string => {
    const named = read(`${signal}_EXPORTER`)
      .split(",")
      .map((name) => name.trim())
      .filter((name) => name !== "" && name !== "null");
    if (named.length > 0) return named.includes("none") ? "none" : named.join(",");
    return read("EXPORTER_OTLP_ENDPOINT") || read(`EXPORTER_OTLP_${signal}_ENDPOINT`) ? "otlp" : "none";
  };
  const [traces, metrics] = [exporterOf("TRACES"), exporterOf("METRICS")];
  if (read("SDK_DISABLED").toLowerCase() === "true" || (traces === "none" && metrics === "none")) return undefined;

  const isNamed = read("SERVICE_NAME") !== "" || /(?:^|,)\s*service\.name\s*=/.test(read("RESOURCE_ATTRIBUTES"));
  return {
    OTEL_TRACES_EXPORTER: traces,
    OTEL_METRICS_EXPORTER: metrics,
    OTEL_LOGS_EXPORTER: "none",
    // The last one wins. Not `process`, which exports the command line, and so the store's password.
    OTEL_NODE_RESOURCE_DETECTORS: "host,serviceinstance,env",
    ...(!isNamed && { OTEL_SERVICE_NAME: "toolsight" }),
  };
}

export async function startExporting(): Promise<void> {
  const changes = sdkEnvironment(process.env);
  if (!changes) return;
  // The newer sdk-node exports no exporter or detector, so the environment is the one way to configure both.
  Object.assign(process.env, changes);
  const { NodeSDK } = await import("@opentelemetry/sdk-node");
  const started = new NodeSDK({ views: [{ meterName: "toolsight", aggregationCardinalityLimit: SERIES_PER_METRIC }] });
  started.start();
  sdk = started;
}

/** Makes the last export, after `flush`. A receiver that fails or does not answer costs a warning. */
export async function stopExporting(flush: () => Promise<void>, warn = console.warn): Promise<void> {
  const stopping = sdk;
  sdk = undefined;
  if (!stopping) return;
  await flush();
  giveUpAt = performance.now() + SHUTDOWN_MS;
  const done = new AbortController();
  const late = sleep(SHUTDOWN_MS, `no answer within ${SHUTDOWN_MS / 1000} s`, { signal: done.signal });
  const fault = await Promise.race([stopping.shutdown().catch(messageOf), late]);
  done.abort();
  if (typeof fault === "string") warn(redact(`toolsight: the last OpenTelemetry export failed (${fault})`));
}

/** For when the command is over: an exporter's sockets and retries would keep the process alive. */
export function abandonExports(): void {
  if (giveUpAt === undefined) return;
  const exit = (): void => void process.stdout.write("", () => process.exit());
  setTimeout(exit, Math.max(0, giveUpAt - performance.now())).unref();
}
