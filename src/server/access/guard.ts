import { Hono } from "hono";
import { cors } from "hono/cors";
import { inspectRoutes } from "hono/dev";
import { Gate } from "./gate.js";
import type { Access } from "./options.js";
import { needOf } from "./routes.js";

/** Any site may ask: the signed token is the whole authority, and no cookie counts. */
const ANY_SITE = cors({
  allowMethods: ["POST"],
  allowHeaders: ["authorization", "content-type"],
  exposeHeaders: ["retry-after"],
  maxAge: 7200,
});

/**
 * The same routes, each behind what the table says that it needs. Route by route, and not by one middleware that reads
 * the path: so the router's own match decides, under any prefix and spelling, and the host's other paths stay its own.
 */
export function guarded(app: Hono, access: Access | undefined): Hono {
  if (!access) return app;
  const gate = new Gate(access);
  const outer = new Hono();
  const described = inspectRoutes(app);
  const done = new Set<string>();
  // Mounting gives each handler the app's own way with errors.
  for (const [index, { method, path, handler }] of new Hono().route("/", app).routes.entries()) {
    const [route, need] = [`${method} ${path}`, needOf(method, path)];
    if (!done.has(route) && !(method === "ALL" && described[index]?.isMiddleware)) {
      done.add(route);
      const isPage = /^\/ui(?:\/|$)/.test(path);
      if (need === "turn") outer.on([method, "OPTIONS"], path, ANY_SITE);
      outer.on(method, path, async (c, next) => (isPage ? gate.page(c, need, path) : gate.api(c, need)) ?? next());
    }
    outer.on(method, path, handler);
  }
  return outer;
}
