import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { assembleParts } from "../../src/api/create.js";
import { startProxy } from "../../src/proxy/proxy.js";
import { parseUpstreams } from "../../src/proxy/upstream.js";
import { start } from "../support/command.js";
import { ANTHROPIC } from "../support/mock-provider.js";

export const REQUEST = JSON.stringify(ANTHROPIC.request);
export const STREAM_REQUEST = JSON.stringify({ ...ANTHROPIC.request, stream: true });
export const REPLY = ANTHROPIC.reply("01PROXY0000000001");

export const eventually = (check) => vi.waitFor(check, 10_000);

/** A proxy in this process. */
export async function newProxy(upstreams) {
  const warnings: string[] = [];
  const onWarning = (message) => void warnings.push(message);
  const parts = assembleParts({ store: ":memory:", onWarning }, { proxied: true });
  const { url, close } = await startProxy(parts, { upstreams: parseUpstreams([upstreams].flat()), port: 0 });
  onTestFinished(async () => {
    void close();
    await parts.sight.close();
  });
  return { url, close, warnings, sight: parts.sight };
}

/** The built command, on a free port. */
export async function proxyCommand(args, env = {}) {
  const command = start(["proxy", ...args], { env: { TOOLSIGHT_PORT: "0", TOOLSIGHT_STORE: ":memory:", ...env } });
  const [, url] = await command.until(/^Serving (\S+):/);
  const get = async (path) => (await fetch(url + path)).json();
  const stop = () => {
    command.child.kill("SIGTERM");
    return command.ended;
  };
  return { ...command, url, get, stop };
}

/** An upstream that keeps each request as it came. `answer` runs once the body is in, unless `early`. */
export async function rawUpstream(answer, { early = false, server = createServer(), scheme = "http" } = {}) {
  const seen = [];
  server.on("request", (incoming, response) => {
    const { method, url, rawHeaders, headers, socket } = incoming;
    const call = { method, url, rawHeaders, headers, socket };
    seen.push(call);
    if (early) return answer(response, incoming);
    buffer(incoming).then(
      (body) => answer(response, Object.assign(call, { body })),
      () => Object.assign(call, { cut: true }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `${scheme}://127.0.0.1:${server.address().port}`, seen, server };
}

export const replyJson = (response) =>
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(REPLY.json));

/** Begins a request with nothing decoded or followed. `response` resolves with its head. */
export function begin(url, { path = "/v1/messages", method = "POST", ...options } = {}) {
  const outgoing = request(url, { path, method, agent: false, ...options });
  const response = once(outgoing, "response").then(([head]) => head);
  response.catch(() => {});
  outgoing.on("error", () => {});
  onTestFinished(() => void outgoing.destroy());
  return { outgoing, response };
}

export async function send(url, { body = REQUEST, ...options } = {}) {
  const { outgoing, response } = begin(url, options);
  outgoing.end(["GET", "HEAD"].includes(options.method) ? undefined : body);
  const head = await response;
  const { statusCode: status, statusMessage, headers, rawHeaders } = head;
  return { status, statusMessage, headers, rawHeaders, body: await buffer(head) };
}

/** A socket, with all that has been read from it so far. */
export function dial(url) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  onTestFinished(() => void socket.destroy());
  const line = { socket, read: "" };
  socket.setEncoding("latin1").on("data", (text) => (line.read += text));
  return line;
}

/** The address of a server of ours that hangs up on every caller. */
export async function deadUpstream() {
  const upstream = await rawUpstream(() => {});
  upstream.server.on("connection", (socket) => socket.resetAndDestroy());
  return upstream.url;
}

/** The variables that the command told the user to export. */
export async function printedSettings(proxy) {
  const { input } = await proxy.until(/export .*\n$/);
  return Object.fromEntries([...input.matchAll(/export (\w+)=(\S+)/g)].map(([, name, value]) => [name, value]));
}
