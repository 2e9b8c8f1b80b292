import { once } from "node:events";
import type { IncomingMessage, RequestListener } from "node:http";
import { isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { type Env, Hono } from "hono";
import { hostNameOf } from "./access/sites.js";
import { createHttpServer, type WebSocketHandler } from "./http-server.js";

export const LOOPBACK = "127.0.0.1";

export interface Listener {
  url: string;
  /** Takes no more connections, and resolves when the answers under way have been sent. */
  close: () => Promise<void>;
}

export interface ListenOptions {
  host?: string;
  /** On loopback, the names to answer to besides loopback's own. `any` is for an app that has tokens. */
  names?: string[] | "any";
  /** Sets no time-out on a request or a connection. */
  patient?: boolean;
  onWebSocket?: WebSocketHandler;
  /** Gives a handler for a request that need not go through the app. */
  shortcut?: (request: IncomingMessage) => ((...call: Parameters<RequestListener>) => Promise<void>) | undefined;
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

/** An address that a client on this host can use, for a server that listens on every address. */
export function localUrl(url: string): string {
  return url.replace(/\/\/(?:0\.0\.0\.0|\[::\]):/, `//${LOOPBACK}:`);
}

/** Serves an app, by default on loopback. Port 0 takes any free port. */
export async function listen<E extends Env>(
  app: Hono<E>,
  port: number,
  options: ListenOptions = {},
): Promise<Listener> {
  const { host = LOOPBACK, names = [], patient = false, onWebSocket, shortcut } = options;
  // A web page can point a name of its own at 127.0.0.1, and would then be allowed to read the answers.
  const isAllowed = (url: string): boolean => {
    if (names === "any" || !isLoopback(host)) return true;
    const name = hostNameOf(url);
    return isLoopback(name) || names.includes(name);
  };

  const guarded = new Hono();
  guarded.use(async (c, next) =>
    isAllowed(c.req.url) ? next() : c.json({ error: "use 127.0.0.1 or localhost" }, 403),
  );
  guarded.route("/", app);
  guarded.notFound((c) => c.json({ error: "no such route", routes: routesOf(app) }, 404));

  const routed = getRequestListener(guarded.fetch, { overrideGlobalObjects: false });
  const { server, close } = createHttpServer(
    (request, response) => {
      const direct = shortcut?.(request);
      return (direct && isAllowed(`http://${request.headers.host}`) ? direct : routed)(request, response);
    },
    onWebSocket &&
      (async (request, socket) => {
        if (isAllowed(`http://${request.headers.host}`)) await onWebSocket(request, socket);
        else socket.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n", () => socket.destroy());
      }),
    patient,
  );
  await once(server.listen(port, host), "listening");
  const address = server.address();
  const name = isIPv6(host) ? `[${host}]` : host;
  return { url: `http://${name}:${typeof address === "object" && address ? address.port : port}`, close };
}

function routesOf({ routes }: Pick<Hono, "routes">): string[] {
  return [...new Set(routes.flatMap(({ method, path }) => (method === "ALL" ? [] : `${method} ${path}`)))];
}
