import type { Context, Hono } from "hono";
import type { Toolsight } from "../api/toolsight.js";
import type { createPage } from "../page/app.js";
import { InvalidInputError } from "../support/errors.js";
import { isTraceUrl } from "../support/trace-url.js";

/** Named one by one, so that every other path is still the host's, or in the proxy the provider's. */
const VIEWS = ["/ui", "/ui/changes", "/ui/tool", "/ui/pairs", "/ui/turns", "/ui/turn", "/ui/review"];
const ASSETS = String.raw`/ui/assets/:file{[a-z]+\.[0-9a-f]{10}\.(?:css|js|svg)}`;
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
    return page.fetch(await unread(c), { path: path.replace(/:.+$/, () => c.req.path.split("/").at(-1) ?? "") });
  };
  for (const path of VIEWS.flatMap((view) => [view, `${view}/`])) app.get(path, (c) => serve(c, path));
  app.get(ASSETS, (c) => serve(c, ASSETS));
  app.post(ACTIONS, (c) => serve(c, ACTIONS));
}

/** A middleware of the host's may have read the body, which only its context then holds. */
async function unread({ req }: Context): Promise<Request> {
  const { url, method, headers, bodyUsed } = req.raw;
  return bodyUsed ? new Request(url, { method, headers, body: await req.text() }) : req.raw;
}
