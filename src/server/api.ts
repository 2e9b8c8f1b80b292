import { type Context, Hono, type MiddlewareHandler } from "hono";
import { serviceOf } from "../api/inside.js";
import type { Toolsight } from "../api/toolsight.js";
import { type Json } from "../providers/json.js";
import { CollectorCounts } from "../support/collector-counts.js";
import { UPKEEP_ROUTE } from "../support/collector-protocol.js";
import { withDeadline } from "../support/deadline.js";
import { InvalidInputError, messageOf } from "../support/errors.js";
import { statusOf } from "../support/http.js";
import { addCorrections } from "./access/corrections.js";
import { admission } from "./admission.js";
import { bodyOf } from "./body.js";
import { addCollector } from "./collector.js";
import { refusalOf } from "./refusals.js";
import { refuseUpkeep, upkeepRoute } from "./upkeep.js";

const PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";
const OPEN_METRICS = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/** A store that takes longer over one small write is not fit to be sent to. */
const READY_MS = 3000;
/** The least to wait. The library's senders back off further by themselves. */
const RETRY_AFTER = { "retry-after": "1" };

export function createApi(sight: Toolsight, servesUpkeep: boolean): Hono {
  const app = new Hono();
  const service = serviceOf(sight);
  const counts = service?.counts ?? new CollectorCounts();
  counts.isServing = true;
  const admitAny = admission(counts.inFlight);
  // Route by route, since every other path may be the host's, or in the proxy the provider's.
  const admit: MiddlewareHandler = (c, next) => {
    if (c.req.method !== "GET") service?.syncCommits();
    return admitAny(c, next);
  };

  app.get("/healthz", (c) => c.json({ status: "ok" }));
  app.get("/readyz", async (c) => {
    try {
      await withDeadline(service?.checkReady() ?? sight.ready(), READY_MS);
      return c.json({ status: "ready" });
    } catch (error) {
      // Anyone may ask, so the cause is left for the log.
      c.error = new Error(messageOf(error));
      return c.json({ status: "store_unavailable" }, 503, RETRY_AFTER);
    }
  });
  app.get("/metrics", async (c) => {
    const text = await sight.metrics();
    return c.body(text, 200, { "content-type": text.endsWith("# EOF\n") ? OPEN_METRICS : PROMETHEUS_TEXT });
  });
  app.get("/openapi.json", async (c) => {
    const { openApiDocument } = await import("./openapi/document.js");
    return c.json(openApiDocument(c.req.path.replace(/\/openapi\.json$/, "")));
  });
  app.get("/runbook", async (c) => c.html(await (await import("./runbook.js")).runbookPage()));
  app.get("/v1/report", admit, async (c) => c.json(await sight.report(queryOf(c))));
  app.get("/v1/turns", admit, async (c) => c.json(await sight.turns(queryOf(c))));
  app.post("/v1/labels", admit, async (c) => {
    const { reference, confirmed = false, ...label } = await bodyOf(c, "label");
    if (typeof reference !== "string") {
      throw new InvalidInputError("invalid label: reference: expected a response id, tool-call id, trace id or key");
    }
    if (typeof confirmed !== "boolean") throw new InvalidInputError("invalid label: confirmed: expected true or false");
    return c.json(await (confirmed ? sight.confirm(reference, label) : sight.correct(reference, label)));
  });
  app.delete("/v1/labels/:id", admit, async (c) => c.json(await sight.withdraw(c.req.param("id"))));
  app.post("/v1/audits", admit, async (c) => {
    const { count, ...query } = await bodyOf(c, "audit");
    if (typeof count !== "number") throw new InvalidInputError("invalid audit: count: expected how many turns to draw");
    return c.json({ items: await sight.audit(count, query) });
  });
  addCorrections(app, sight, admit);
  addCollector(app, sight, admit);
  app.post(UPKEEP_ROUTE, admit, servesUpkeep ? upkeepRoute(sight) : refuseUpkeep);

  app.onError((error, c) => {
    const status = statusOf(error);
    counts.refuse(refusalOf(status, error));
    return c.json({ error: messageOf(error) }, status, status === 503 ? RETRY_AFTER : undefined);
  });
  return app;
}

/** Gives each parameter its type where it has one. The library's own checks then name whatever is wrong. */
function queryOf(c: Context): Json {
  const typed = ([key, value = ""]: [string, string | undefined]): [string, unknown] => {
    if (key === "agent" || key === "cursor") return [key, value];
    if (value === "true" || value === "false") return [key, value === "true"];
    // An unescaped + in a time zone arrives as a space.
    return [key, /^\d+(?:\.\d+)?$/.test(value) ? Number(value) : value.replace(/ (?=\d\d:\d\d$)/, "+")];
  };
  return Object.fromEntries(Object.entries(c.req.query()).map(typed));
}
