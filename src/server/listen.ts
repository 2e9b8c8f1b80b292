import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";

const LOOPBACK = "127.0.0.1";
const LOOPBACK_NAMES = new Set([LOOPBACK, "localhost", "[::1]"]);

export interface Listener {
  url: string;
  close: () => Promise<void>;
}

/** Serves an app on loopback. Port 0 takes any free port. */
export async function listen(app: Hono, port: number): Promise<Listener> {
  const guarded = new Hono();
  // A web page can point a name of its own at 127.0.0.1, and would then be allowed to read the answers.
  guarded.use(async (c, next) =>
    LOOPBACK_NAMES.has(new URL(c.req.url).hostname) ? next() : c.json({ error: "use 127.0.0.1 or localhost" }, 403),
  );
  guarded.route("/", app);
  guarded.notFound((c) => c.json({ error: "no such route", routes: routesOf(app) }, 404));

  const handle = getRequestListener(guarded.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void handle(request, response)).listen(port, LOOPBACK);
  await once(server, "listening");
  const address = server.address();
  return {
    url: `http://${LOOPBACK}:${typeof address === "object" && address ? address.port : port}`,
    async close() {
      await once(server.close(), "close");
    },
  };
}

function routesOf(app: Hono): string[] {
  return [...new Set(app.routes.map(({ method, path }) => `${method} ${path}`))];
}
