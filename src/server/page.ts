import type { Context, Hono } from "hono";
import type { Toolsight } from "../api/toolsight.js";
import type { createPage } from "../page/app.js";
import { InvalidInputError } from "../support/errors.js";
import { isTraceUrl } from "../support/trace-url.js";

/** Named one by one, so that in the proxy every other path is still the provider's. */
const VIEWS = ["/ui", "/ui/changes", "/ui/tool", "/ui/pairs", "/ui/turns", "/ui/turn", "/ui/review"];
const ASSETS = "/ui/assets/:file";
const ACTIONS = "/ui/:action{review-[a-z]+}";

/** Serves the web page at /ui. Its code is loaded by the first visit. */
export function addPage(app: Hono, sight: Toolsight, traceUrl: string | undefined): void {
  if (traceUrl !== undefined && !isTraceUrl(traceUrl)) {
    throw new InvalidInputError("invalid trace URL: expected http(s), with {traceId} where the id goes");
  }
  let page: ReturnType<typeof createPage> | undefined;
  const serve = async (c: Context, path: string): Promise<Response> => {
    const { createPage } = await import("../page/app.js");
    page ??= createPage(sight, traceUrl);
    return page.fetch(c.req.raw, { path: path.replace(/:.+$/, () => c.req.path.split("/").at(-1) ?? "") });
  };
  for (const path of VIEWS.flatMap((view) => [view, `${view}/`])) app.get(path, (c) => serve(c, path));
  app.get(ASSETS, (c) => serve(c, ASSETS));
  app.post(ACTIONS, (c) => serve(c, ACTIONS));
}
