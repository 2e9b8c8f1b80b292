import type { Context, MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import type { Logger } from "pino";
import type { CollectorCounts } from "../support/collector-counts.js";
import { redact } from "../support/redact.js";
import { refusalOf } from "./refusals.js";

/** A fleet that retries would otherwise write a thousand lines a second. */
const QUIET_MS = 10_000;
const MAX_CAUSE = 500;

/**
 * Logs each request at `debug`, and trouble at `warn` or `error`. A line names the route as it is declared, and holds
 * no path, query, header or body, nor the words of a 4xx, which may quote them.
 */
export function logRequests(log: Logger, counts: CollectorCounts): MiddlewareHandler {
  const told = new Map<string, { at: number; since: number }>();
  /** `count` is of the events of this kind since its last line. */
  const tell = (level: "warn" | "error", kind: string, fields: () => object, message: string, events = 1): void => {
    const last = told.get(kind) ?? { at: -Infinity, since: 0 };
    told.set(kind, last);
    last.since += events;
    if (performance.now() - last.at < QUIET_MS) return;
    log[level]({ ...fields(), count: last.since }, message);
    told.set(kind, { at: performance.now(), since: 0 });
  };
  let refusedExchanges = 0;

  return async (c, next) => {
    const start = performance.now();
    await next();
    const { status } = c.res;
    const route = routeOf(c);
    log.debug({ route, status, ms: Math.round(performance.now() - start) }, "answered");

    const refused = counts.exchanges.refused - refusedExchanges;
    refusedExchanges += refused;
    if (refused > 0) tell("warn", "exchanges", () => ({}), "refused exchanges; their senders are told why", refused);

    const { error } = c;
    const reason = refusalOf(status, error);
    const isGuard = !error && (reason === "denied" || reason === "rate_limited");
    // The guard answers before the API, which counts its own.
    if (isGuard) counts.refuse(reason);
    if (error && reason === "store_error") {
      tell("error", reason, () => ({ route, status, reason, cause: causeOf(error.message) }), "the store failed");
    } else if (error || isGuard) {
      tell("warn", `${reason} ${route}`, () => ({ route, status, reason }), "refused a request");
    }
  };
}

function routeOf(c: Context): string {
  const route = matchedRoutes(c).find(({ method }) => method !== "ALL");
  return route ? `${route.method} ${route.path}` : "(unknown)";
}

/** A database or a parser puts the value that it could not take in quotes. */
export function causeOf(message: string): string {
  return redact(message.replace(/".*"/s, '"…"').slice(0, MAX_CAUSE));
}
