import type { Context, Hono, MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { insideOf } from "../api/inside.js";
import type { Toolsight } from "../api/toolsight.js";
import { ROUTES, type Route } from "../support/collector-protocol.js";
import { bodyOf } from "./body.js";

const MAX_BODY_BYTES = 32 * 1024 * 1024;

/** What a toolsight whose `store` is this server's address needs, besides the routes for reports, turns and audits. */
export function addCollector(app: Hono, sight: Toolsight, admit: MiddlewareHandler): void {
  const answer = async (c: Context, route: Route): Promise<object> => {
    const { receive } = insideOf(sight).service;
    if (!receive)
      throw new HTTPException(421, { message: "this process has no store of its own; send to its collector" });
    return receive(route, c.req.method === "POST" ? await bodyOf(c, "request", MAX_BODY_BYTES) : undefined);
  };

  app.post(ROUTES.batches, admit, async (c) => {
    const reply = await answer(c, "batches");
    return c.json(reply, "missing" in reply ? 409 : 200);
  });
  app.post(ROUTES.catalogues, admit, async (c) => c.json(await answer(c, "catalogues")));
  app.post(ROUTES.revisions, admit, async (c) => c.json(await answer(c, "revisions")));
  app.post(ROUTES.judge, admit, async (c) => c.json(await answer(c, "judge")));
  app.get(ROUTES.overview, admit, async (c) => c.json(await answer(c, "overview")));
}
