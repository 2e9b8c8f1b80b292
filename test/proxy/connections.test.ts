import { once } from "node:events";
import { Agent } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { createGzip } from "node:zlib";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createHttpServer } from "../../src/server/http-server.js";
import { ANTHROPIC, failed, recorded, succeeded } from "../support/mock-provider.js";
import {
  begin,
  deadUpstream,
  dial,
  eventually,
  newProxy,
  REPLY,
  rawUpstream,
  replyJson,
  STREAM_REQUEST,
  send,
} from "./helpers.js";

/** A call that has reached an upstream which has not answered yet. */
async function heldCall() {
  let reach;
  const reached = new Promise((resolve) => (reach = resolve));
  const upstream = await rawUpstream((response) => reach(response));
  const proxy = await newProxy(upstream.url);
  const client = begin(proxy.url);
  client.outgoing.end(STREAM_REQUEST);
  return { proxy, client, server: await reached };
}

const readOnce = async (stream) => String((await once(stream, "data"))[0]);

describe("a client that leaves cancels upstream", () => {
  it("before the first byte", async () => {
    const { proxy, client, server } = await heldCall();
    client.outgoing.destroy();
    await once(server, "close");

    expect(await recorded(proxy.sight)).toEqual(failed("aborted"));
    expect(proxy.warnings).toEqual([]);
  });

  it("in mid-stream", async () => {
    const { proxy, client, server } = await heldCall();
    server.write(REPLY.events[0]);
    await readOnce(await client.response);
    client.outgoing.destroy();
    await once(server, "close");

    expect(await recorded(proxy.sight)).toEqual(failed("aborted"));
  });

  it("in mid-upload", async () => {
    const upstream = await rawUpstream(replyJson);
    const proxy = await newProxy(upstream.url);
    const { outgoing } = begin(proxy.url);
    outgoing.write(STREAM_REQUEST.slice(0, 20));
    await once(upstream.server, "request");
    outgoing.destroy();

    await eventually(() => expect(upstream.seen[0].cut).toBe(true));
    expect(await recorded(proxy.sight)).toEqual(failed("aborted"));
  });
});

describe("a stream", () => {
  it("has its head and each chunk passed on before the next is sent, pings too", async () => {
    const { proxy, client, server } = await heldCall();
    server.flushHeaders();
    const response = await client.response;
    for (const event of [": ping\n\n", 'event: ping\ndata: {"type":"ping"}\n\n', ...REPLY.events]) {
      server.write(event);
      expect(await readOnce(response)).toBe(event);
    }
    server.end();
    await once(response, "end");

    expect(await recorded(proxy.sight)).toEqual(succeeded(1));
  });

  it("is recorded when compressed, though the client leaves at its last event", async () => {
    const { proxy, client, server } = await heldCall();
    const gzip = createGzip();
    gzip.pipe(server.writeHead(200, { "content-encoding": "gzip" }));
    gzip.write(REPLY.events.join(""));
    gzip.flush();
    let read = 0;
    (await client.response).on("error", () => {}).on("data", (chunk) => (read += chunk.length));
    await eventually(() => expect(read).toBeGreaterThan(100));
    client.outgoing.destroy();
    await once(server, "close");

    expect(await recorded(proxy.sight)).toEqual(succeeded(1));
  });

  it("is read from upstream no faster than the client reads it", async () => {
    const [chunk, total] = [Buffer.alloc(1 << 20), 200];
    let written = 0;
    const upstream = await rawUpstream(async (response) => {
      for (; written < total; written++) await new Promise((resolve) => response.write(chunk, resolve));
      response.end();
    });
    const client = begin((await newProxy(upstream.url)).url, { method: "GET", path: "/v1/files/1/content" });
    client.outgoing.end();
    const response = await client.response;
    for (let before = -1; before < written; await sleep(200)) before = written;
    expect(written).toBeLessThan(total / 2);

    let read = 0;
    for await (const piece of response) read += piece.length;
    expect(read).toBe(total * chunk.length);
  });

  it.each(["destroySoon", "resetAndDestroy"])("that upstream cuts by %s is cut for the client", async (how) => {
    const { proxy, client, server } = await heldCall();
    server.write(REPLY.events[0]);
    const response = await client.response;
    await readOnce(response);
    server.socket[how]();

    await expect(buffer(response)).rejects.toMatchObject({ code: "ECONNRESET" });
    expect(await recorded(proxy.sight)).toEqual(failed("network"));
  });
});

describe("no time-out of ours", () => {
  it("ends a call whose upstream is silent for longer than an idle connection is kept", async () => {
    const { proxy, client, server } = await heldCall();
    await sleep(4500);
    replyJson(server);

    expect(JSON.parse(await buffer(await client.response))).toEqual(REPLY.json);
    expect(await recorded(proxy.sight)).toEqual(succeeded(1));
  });

  it("fires in a simulated hour before the head, or in another between chunks", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "setInterval", "clearTimeout", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const { client, server } = await heldCall();
    await vi.advanceTimersByTimeAsync(3_600_000);
    server.write("one");
    const response = await client.response;
    await vi.advanceTimersByTimeAsync(3_600_000);
    server.end("two");

    expect(String(await buffer(response))).toBe("onetwo");
  });

  // Node keeps these on timers of its own, which cannot be simulated.
  it("is left on in Node's server", () => {
    const { server } = createHttpServer(async () => {});
    expect(server).toMatchObject({ timeout: 0, requestTimeout: 0, headersTimeout: 0, keepAliveTimeout: 0 });
  });
});

describe("an upstream that fails", () => {
  it("gives a 502 that the SDK shows, and one warning", async () => {
    const url = await deadUpstream();
    const proxy = await newProxy(url);
    const call = ANTHROPIC.client(proxy.url, { maxRetries: 1 }).messages.create(ANTHROPIC.request);

    await expect(call).rejects.toMatchObject({
      status: 502,
      message: expect.stringContaining(`no answer from ${url}`),
    });
    expect(await recorded(proxy.sight)).toEqual(failed("network", 2));
    expect(proxy.warnings).toEqual([expect.stringContaining(url)]);
  });

  it.each([
    ["is not HTTP", "SSH-2.0-x\r\n"],
    ["has a status that cannot be sent", "HTTP/1.1 099 Odd\r\nContent-Length: 0\r\n\r\n"],
    ["has a reason that cannot be sent", "HTTP/1.1 200 O\x01K\r\nContent-Length: 0\r\n\r\n"],
    ["switches protocols unasked", "HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n"],
  ])("gives a 502 when its answer %s", async (_name, text) => {
    const proxy = await newProxy((await rawUpstream(({ socket }) => socket.write(text))).url);

    expect((await send(proxy.url)).status).toBe(502);
    expect(await recorded(proxy.sight)).toEqual(failed("network"));
  });

  it("may refuse before it has read the body", async () => {
    const upstream = await rawUpstream((response) => response.writeHead(413).end("too large"), { early: true });
    const proxy = await newProxy(upstream.url);
    const { outgoing, response } = begin(proxy.url, { headers: { "content-length": 1_000_000 } });
    outgoing.write("{");

    expect([(await response).statusCode, String(await buffer(await response))]).toEqual([413, "too large"]);
    await eventually(async () => expect(await recorded(proxy.sight)).toEqual(failed("http_413")));
  });
});

describe("connections", () => {
  it("are used again on both sides, and replaced when upstream has closed one", async () => {
    const upstream = await rawUpstream(replyJson);
    const proxy = await newProxy(upstream.url);
    const agent = new Agent({ keepAlive: true });
    const reused = [];
    for (let index = 0; index < 30; index++) {
      if (index === 20) {
        upstream.server.closeIdleConnections();
        await sleep(50);
      }
      const { outgoing, response } = begin(proxy.url, { agent });
      outgoing.end(STREAM_REQUEST);
      expect(JSON.parse(await buffer(await response))).toEqual(REPLY.json);
      reused.push(outgoing.reusedSocket);
    }

    expect([reused.lastIndexOf(false), new Set(upstream.seen.map(({ socket }) => socket)).size]).toEqual([0, 2]);
  });

  it("are given up before the time that upstream announces", async () => {
    const upstream = await rawUpstream(replyJson);
    upstream.server.keepAliveTimeout = 1000;
    const proxy = await newProxy(upstream.url);
    await send(proxy.url);
    await send(proxy.url);

    expect(upstream.seen[1].socket).not.toBe(upstream.seen[0].socket);
  });

  it("that close under a call leave the retry to the client, so that no call is run twice unasked", async () => {
    const upstream = await rawUpstream((response) =>
      upstream.seen.length === 2 ? response.destroy() : replyJson(response),
    );
    const proxy = await newProxy(upstream.url);
    const statuses = [(await send(proxy.url)).status, (await send(proxy.url)).status, (await send(proxy.url)).status];

    expect([statuses, upstream.seen.length]).toEqual([[200, 502, 200], 3]);
  });

  it("do not hold up closing unless an answer is owed on them", async () => {
    const { proxy, client, server } = await heldCall();
    const silent = dial(proxy.url);
    await send(proxy.url, { method: "GET", path: "/healthz" });
    const closed = proxy.close();
    await once(silent.socket, "close");
    replyJson(server);

    expect(JSON.parse(await buffer(await client.response))).toEqual(REPLY.json);
    await closed;
  });
});

describe("a WebSocket", () => {
  const opening = (host = "localhost") =>
    `GET /v1/realtime?model=m HTTP/1.1\r\nHost: ${host}\r\nConnection: Upgrade\r\nUpgrade: WebSocket\r\nSec-WebSocket-Key: a\r\nX-Toolsight-Key: k\r\n\r\n`;
  const ACCEPTED = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n";

  it("passes both ways, unrecorded and with a warning, until either end closes", async () => {
    const upstream = await rawUpstream(replyJson);
    const proxy = await newProxy(upstream.url);
    const line = dial(proxy.url);
    line.socket.write(opening());
    const [request, socket] = await once(upstream.server, "upgrade");
    socket.write(`${ACCEPTED}hello `);
    socket.pipe(socket);
    line.socket.write("echo");
    await eventually(() => expect(line.read).toBe(`${ACCEPTED}hello echo`));
    line.socket.end();
    await once(socket, "close");

    expect([request.url, request.headers["sec-websocket-key"], request.headers["x-toolsight-key"]]).toEqual([
      "/v1/realtime?model=m",
      "a",
      undefined,
    ]);
    expect(await recorded(proxy.sight)).toEqual(succeeded(0));
    expect(proxy.warnings).toEqual([expect.stringContaining("not recorded")]);
  });

  it("gets upstream's refusal, a 502 without one, and a 403 under another host's name", async () => {
    const refusing = await rawUpstream((response) => response.writeHead(401).end("no key"));
    const answerOf = async (url, host) => {
      const line = dial((await newProxy(url)).url);
      line.socket.write(opening(host));
      await once(line.socket, "close");
      return line.read;
    };

    expect(await answerOf(refusing.url)).toMatch(/^HTTP\/1.1 401 .*\r\n\r\nno key$/s);
    expect(await answerOf(await deadUpstream())).toMatch(/^HTTP\/1.1 502 .*no answer from/s);
    expect(await answerOf(refusing.url, "rebound.example")).toMatch(/^HTTP\/1.1 403 /);
  });
});
