import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { onTestFinished, vi } from "vitest";
import { insideOf } from "../../src/api/inside.js";
import { createApp } from "../../src/server/app.js";
import { listen } from "../../src/server/listen.js";
import { SqlStore } from "../../src/store/sql-store.js";
import { ROUTES } from "../../src/support/collector-protocol.js";
import { NO_OTEL } from "../otel/sdk.js";
import { start } from "../support/command.js";
import { newSight, sample } from "../support/sight.js";

/** The real command, in a process of its own. */
export async function serve(store, env = {}, flags = []) {
  const command = start(["serve", "--store", store, "--port", "0", ...flags], { env: { ...NO_OTEL, ...env } });
  const [, url] = await command.until(/^Serving (http:\S+): /m);
  return { url, ...command, metrics: async () => (await fetch(`${url}/metrics`)).text() };
}

/** The same app and server in this process, which starts sooner. */
export async function collector(options = {}) {
  const sight = newSight(options);
  const { url, close } = await listen(createApp(sight, { upkeep: true }), 0);
  onTestFinished(close);
  return { url, sight };
}

/** Stands between a sender and `target`, and notes each request. `script` may answer in its place, by returning true. */
export async function gateway(target) {
  const self = { target, url: "", seen: [], connections: 0, script: undefined };
  const handle = async (request, response) => {
    const bytes = await buffer(request);
    const body = String(request.headers["content-encoding"] ? gunzipSync(bytes) : bytes);
    self.seen.push({ path: request.url, body, bytes: bytes.length, headers: request.headers, at: performance.now() });
    const { authorization } = request.headers;
    const forward = () =>
      fetch(self.target + request.url, {
        method: request.method,
        headers: { "content-type": "application/json", ...(authorization && { authorization }) },
        body: body || undefined,
      });
    if (await self.script?.({ body, path: request.url, response, forward })) return;
    const answer = await forward();
    response.writeHead(answer.status).end(await answer.text());
  };
  const server = createServer((request, response) => void handle(request, response).catch(() => response.destroy()));
  server.on("connection", () => self.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  self.url = `http://127.0.0.1:${server.address().port}`;
  return self;
}

export const post = (url, body, type = "application/json") =>
  fetch(url, {
    method: "POST",
    headers: { "content-type": type },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });

export const dropped = async (sight, reason) =>
  sample(await sight.metrics(), "toolsight_dropped_exchanges_total", reason && { reason });

export const exchange = (id, more = {}) => ({
  id,
  position: Date.now() * 1000,
  agent: "a",
  api: "anthropic.messages",
  model: "m",
  opens: true,
  follows: [],
  marks: [id],
  catalogues: [],
  results: [],
  steps: [
    { type: "search", id: "s", mode: "bm25" },
    { type: "result", id: "s", found: [{ name: "t" }] },
    { type: "call", id: "c", tool: { name: "t" } },
  ],
  usage: { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 },
  ...more,
});

export const send = async (url, body) => (await post(url + ROUTES.batches, body)).json();

export const newToken = () => randomBytes(32).toString("hex");

/** What its metrics show, without the cost of a scrape. */
export const inFlight = (sight) => insideOf(sight).service.counts.inFlight;

/** Waits for a condition, however slow the machine. */
export const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

/** Stands in for a method of every store in this thread. `replacement` is given the real call. */
export function intercept(method, replacement) {
  const real = Reflect.get(SqlStore.prototype, method);
  const spy = vi.spyOn(SqlStore.prototype, method).mockImplementation(function (...args) {
    return replacement((...changed) => real.apply(this, changed), ...args);
  });
  onTestFinished(() => spy.mockRestore());
  return spy;
}

/** Holds every commit of exchanges back until `open()`. */
export function slowCommits(change = (batch) => batch) {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  const spy = intercept("ingest", (real, batch) => opened.then(() => real(change(batch))));
  onTestFinished(() => open());
  return { open, spy };
}
