import type { Context, Hono } from "hono";
import type { Toolsight } from "../api/toolsight.js";
import type { createPage } from "../page/app.js";
import { InvalidInputError } from "../support/errors.js";

/** Serves the web page at /ui. Its code is loaded by the first visit. */
export function addPage(app: Hono, sight: Toolsight, traceUrl: string | undefined): void {
  if (traceUrl !== undefined && !/^https?:\/\/\S*\{traceId\}/i.test(traceUrl)) {
    throw new InvalidInputError("invalid trace URL: expected http(s), with {traceId} where the id goes");
  }
  let page: ReturnType<typeof createPage> | undefined;
  const serve = async (c: Context): Promise<Response> => {
    const { createPage } = await import("../page/app.js");
    page ??= createPage(sight, traceUrl);
    const { view, part } = c.req.param();
    const slash = c.req.path.endsWith("/") ? "" : undefined;
    const path = ["/ui", view, part, slash].filter((each) => each !== undefined).join("/");
    return page.fetch(c.req.raw, { path });
  };
  app.on(["GET", "POST", "DELETE"], ["/ui", "/ui/", "/ui/:view", "/ui/:view/", "/ui/:view/:part"], serve);
}
