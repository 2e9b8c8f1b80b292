import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import { routeOf } from "../providers/readers.js";
import { guarded } from "../server/access/guard.js";
import { type Access, readAccess } from "../server/access/options.js";
import { needOf } from "../server/access/routes.js";
import { createApi } from "../server/api.js";
import { type AppOptions, createApp } from "../server/app.js";
import { isLoopback, type Listener, LOOPBACK, listen } from "../server/listen.js";
import { messageOf } from "../support/errors.js";
import { redact } from "../support/redact.js";
import { type Refusal, refusalOf } from "./admission.js";
import { Connections } from "./connections.js";
import type { Budget } from "./copy.js";
import { requestHeaders } from "./headers.js";
import { relay } from "./relay.js";
import { refuse, tunnel } from "./tunnel.js";
import { isPlainPath, type Target, targetOf, type Upstream } from "./upstream.js";
import { type Recorders, Witness } from "./witness.js";

const API_IS_OFF = "without tokens the API is off on this address; set TOOLSIGHT_WRITE_TOKEN and TOOLSIGHT_READ_TOKEN";

export interface ProxyOptions extends AppOptions {
  upstreams: Upstream[];
  port: number;
  host?: string;
}

export async function startProxy(recorders: Recorders, options: ProxyOptions): Promise<Listener> {
  const { upstreams, port, host = LOOPBACK } = options;
  const access = readAccess(options);
  const isLocal = isLoopback(host);
  const connections = new Connections();
  const budget: Budget = { held: 0 };

  const forward = async (
    request: IncomingMessage,
    send: (target: Target) => Promise<void>,
  ): Promise<Refusal | undefined> => {
    const { url = "" } = request;
    const refusal = access && refusalOf(request, access.keyring, isLocal);
    if (refusal) return refusal;
    if (!isPlainPath(url)) return { status: 400, message: "expected a path with no .. in it, and no whole URL" };
    const target = targetOf(upstreams, url);
    if (!target) {
      return { status: 404, message: `start the path with ${upstreams.map(({ prefix }) => prefix).join(" or ")}` };
    }
    try {
      await send(target);
      return undefined;
    } catch (error) {
      const { origin } = target.upstream.url;
      recorders.health.warn(origin, `no answer from ${origin}, so the client got 502`, error);
      return { status: 502, message: `no answer from ${origin}: ${redact(messageOf(error))}` };
    }
  };

  const pass = async (incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> => {
    const refusal = await forward(incoming, (target) => {
      const onward = connections.request(target, incoming.method, requestHeaders(incoming, target.upstream.url.host));
      return relay({ incoming, outgoing, onward }, new Witness(recorders, budget, incoming, target));
    });
    if (!refusal) return;
    const body = JSON.stringify(bodyOf(refusal));
    const headers = { "Content-Type": "application/json", "Content-Length": Buffer.byteLength(body) };
    outgoing.writeHead(refusal.status, headers).end(body);
  };

  const app = new Hono<{ Bindings: HttpBindings }>();
  app.route("/", ownRoutes(recorders, options, access));
  app.all("*", async ({ env }) => {
    await pass(env.incoming, env.outgoing);
    return RESPONSE_ALREADY_SENT;
  });
  // For speed: no route of ours is a model's endpoint, so a model call skips the router.
  const shortcut = ({ method, url = "" }: IncomingMessage): typeof pass | undefined =>
    method === "POST" && isPlainPath(url) && routeOf(method, url) ? pass : undefined;

  const onWebSocket = async (request: IncomingMessage, client: Duplex): Promise<void> => {
    const refusal = await forward(request, (target) => {
      recorders.health.warn("websocket", "a WebSocket is passed on, but calls made over one are not recorded");
      const headers = requestHeaders(request, target.upstream.url.host);
      headers.push("Connection", "Upgrade", "Upgrade", "websocket");
      return tunnel(client, connections.request(target, request.method, headers));
    });
    if (refusal) refuse(client, refusal.status, bodyOf(refusal));
  };

  const listener = await listen(app, port, { host, names: access?.hostNames, patient: true, onWebSocket, shortcut });
  return { url: listener.url, close: () => listener.close().finally(() => connections.close()) };
}

/** Off loopback with no tokens the page would show text to anyone, and an upstream named `ui` has the page's paths. */
export function servesPage({ host = LOOPBACK, tokens, upstreams }: ProxyOptions): boolean {
  return (tokens !== undefined || isLoopback(host)) && !upstreams.some(({ prefix }) => prefix === "/ui");
}

function ownRoutes({ sight }: Recorders, options: ProxyOptions, access: Access | undefined): Hono {
  const api = servesPage(options) ? createApp(sight, options) : guarded(createApi(sight, access !== undefined), access);
  if (access || isLoopback(options.host ?? LOOPBACK)) return api;
  const shut = new Hono();
  for (const { method, path } of api.routes) {
    // The metrics change nothing, and show no text or id.
    const isOpen = needOf(method, path) === "nothing" || path === "/metrics";
    if (!isOpen) shut.on(method, path, (c) => c.json({ error: API_IS_OFF }, 403));
  }
  shut.route("/", api);
  return shut;
}

/** In the shape that the providers' SDKs take a message from. */
function bodyOf({ status, message }: Refusal): object {
  return { type: "error", error: { type: "proxy_error", code: status, message: `toolsight proxy: ${message}` } };
}
