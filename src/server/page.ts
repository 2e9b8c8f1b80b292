import type { Context, Hono } from "hono";
import type { Toolsight } from "../api/toolsight.js";
import type { createPage } from "../page/app.js";
import type { LoginFault } from "../page/visit.js";
import { InvalidInputError } from "../support/errors.js";
import { isTraceUrl } from "../support/trace-url.js";
import { callers } from "./access/caller.js";
import { allows } from "./access/routes.js";
import { textOf } from "./body.js";
import { checkShape } from "./json-limits.js";

/** Named one by one, so that every other path is still the host's, or in the proxy the provider's. */
const VIEWS = ["/ui", "/ui/changes", "/ui/tool", "/ui/pairs", "/ui/turns", "/ui/turn", "/ui/review"];
const ASSETS = String.raw`/ui/assets/:file{[a-z]+\.[0-9a-f]{10}\.(?:css|js|svg)}`;
const ACTIONS = "/ui/:action{review-[a-z]+}";
/** Room for the ids of some thousands of skipped turns. */
const MAX_ACTION_BYTES = 512 * 1024;

export type ServePage = (c: Context, path: string, more?: { body?: string; fault?: LoginFault }) => Promise<Response>;

/** Serves the web page at /ui. Its code is loaded by the first visit. */
export function addPage(app: Hono, sight: Toolsight, traceUrl: string | undefined): ServePage {
  if (traceUrl !== undefined && !isTraceUrl(traceUrl)) {
    throw new InvalidInputError("invalid trace URL: expected http(s), with {traceId} where the id goes");
  }
  let page: ReturnType<typeof createPage> | undefined;
  const serve: ServePage = async (c, path, { body, fault } = {}) => {
    const { createPage } = await import("../page/app.js");
    page ??= createPage(sight, traceUrl);
    const caller = callers.get(c);
    const { role, session } = caller && "role" in caller ? caller : ({ role: "review", session: false } as const);
    const { url, headers } = c.req.raw;
    return page.fetch(new Request(url, { headers, ...(body !== undefined && { method: "POST", body }) }), {
      path: path.replace(/:.+$/, () => c.req.path.split("/").at(-1) ?? ""),
      viewer: { mayReview: allows(role, "review"), isLoggedIn: session },
      fault,
    });
  };
  for (const path of VIEWS.flatMap((view) => [view, `${view}/`])) app.get(path, (c) => serve(c, path));
  app.get(ASSETS, (c) => serve(c, ASSETS));
  app.post(ACTIONS, async (c) => {
    const body = await textOf(c, "request", MAX_ACTION_BYTES);
    checkShape(body, "request");
    return serve(c, ACTIONS, { body });
  });
  return serve;
}
