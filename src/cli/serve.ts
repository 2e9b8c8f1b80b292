import { setTimeout as sleep } from "node:timers/promises";
import { Hono } from "hono";
import type { Logger } from "pino";
import { insideOf } from "../api/inside.js";
import type { Toolsight } from "../api/toolsight.js";
import { createToolsight } from "../index.js";
import { type AppOptions, createApp } from "../server/app.js";
import { type Listener, listen, localUrl } from "../server/listen.js";
import { logRequests } from "../server/request-log.js";
import { describe, locate } from "../store/location.js";
import { withDeadline } from "../support/deadline.js";
import { messageOf } from "../support/errors.js";
import { type AccessFlags, accessOf } from "./access.js";
import { stopExporting } from "./otel.js";
import { openPatiently } from "./patience.js";
import { type RetentionFlags, retentionOf } from "./retention-settings.js";
import { sweepAfterLarge } from "./sweep.js";

const CLOSE_MS = 1500;
const EXIT_MS = 300;

export interface CollectorFlags extends AccessFlags, RetentionFlags {
  store: string;
  port: number;
  traceUrl?: string;
  logLevel: string;
  /** In seconds. */
  drainDelay: number;
  drainTimeout: number;
}

export async function serve(flags: CollectorFlags): Promise<void> {
  const { port, traceUrl } = flags;
  const { host, ...access } = accessOf(flags);
  const store = locate(flags.store);
  const stopping = new AbortController();
  const stopped = untilStopped().then(() => stopping.abort());
  const log = (await import("./log.js")).createLog(flags.logLevel);
  const warn = (message: string): void => log.warn(message.replace(/^toolsight: /, ""));
  // Until the store is open, what keeps it shut is told by `openPatiently`.
  let isOpen = false;
  const onWarning = (message: string): void => {
    if (isOpen || !message.includes("the store failed")) warn(message);
  };
  const sight = createToolsight({ store, retention: retentionOf(flags), onWarning });
  const { inFlight } = insideOf(sight).service.counts;

  let listener: Listener | undefined;
  try {
    // Before the store is open, so that a probe of the process is answered during a long migration.
    const app = collectorApp(sight, appOf(sight, { ...access, traceUrl }), log, stopping.signal);
    listener = await onPort(port, listen(app, port, { host, names: access.tokens && "any" }));
    const { url } = listener;
    log.info({ url, store: describe(store) }, "listening");
    isOpen = await openPatiently(sight, store, { log, signal: stopping.signal, onFirstTry: () => greet(url, access) });
    await stopped;
    log.info({ requests: inFlight.requests }, "draining");
    await sleep(flags.drainDelay * 1000);
  } finally {
    const giveUp = (): void => {
      log.error({ requests: inFlight.requests }, "the drain ran out of time; senders still hold what had no answer");
      process.exit(1);
    };
    const limit = setTimeout(giveUp, flags.drainTimeout * 1000);
    await listener?.close();
    clearTimeout(limit);
    // Before close(), since a closed toolsight has no gauges for the last export.
    await stopExporting(() => sight.flush(), warn);
    // All that was acknowledged is committed, so a store that hangs is not waited for, nor a log's reader.
    await withDeadline(sight.close(), CLOSE_MS).catch(() => undefined);
    setTimeout(() => process.exit(), EXIT_MS).unref();
  }
  log.info("stopped");
}

/** Programs wait for these lines, and read the address from them. */
function greet(url: string, { tokens }: AppOptions): void {
  console.log(`Serving ${url}: /metrics, /healthz, /v1/report, /v1/turns, POST /v1/labels`);
  console.log(`The page is at ${localUrl(url)}/ui`);
  console.log(
    `Agents on this host can send to it with store: "${localUrl(url)}"${tokens ? " and the write token" : ""}`,
  );
}

function collectorApp(sight: Toolsight, app: Hono, log: Logger, stopping: AbortSignal): Hono {
  const outer = new Hono();
  outer.use(logRequests(log, insideOf(sight).service.counts), sweepAfterLarge());
  outer.get("/readyz", (c, next) => (stopping.aborted ? c.json({ status: "draining" }, 503) : next()));
  outer.route("/", app);
  return outer;
}

function appOf(sight: Toolsight, options?: AppOptions): Hono {
  const app = createApp(sight, options);
  app.get("/", (c) => c.redirect(`ui${new URL(c.req.url).search}`));
  return app;
}

export function startServer(sight: Toolsight, port: number, options?: AppOptions): Promise<Listener> {
  return onPort(port, listen(appOf(sight, options), port));
}

/** Says what to do about a port that cannot be had. */
export async function onPort(port: number, starting: Promise<Listener>): Promise<Listener> {
  try {
    return await starting;
  } catch (error) {
    const cause = messageOf(error).includes("EADDRINUSE")
      ? "it is in use; choose another with --port"
      : messageOf(error);
    throw new Error(`cannot listen on port ${port}: ${cause}`, { cause: error });
  }
}

/** Resolves at the first Ctrl-C or SIGTERM. A second one ends the process at once. */
export function untilStopped(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve();
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
  });
}
