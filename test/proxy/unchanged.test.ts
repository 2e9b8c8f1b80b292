import { once } from "node:events";
import zlib from "node:zlib";
import { describe, expect, it } from "vitest";
import { APIS, failed, mockProvider, recorded, succeeded } from "../support/mock-provider.js";
import {
  begin,
  dial,
  eventually,
  newProxy,
  REPLY,
  REQUEST,
  rawUpstream,
  replyJson,
  STREAM_REQUEST,
  send,
} from "./helpers.js";

/** A frame of one stored block, for a Node that cannot compress with zstd. */
function storedZstd(text) {
  const bytes = Buffer.from(text);
  const head = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38, 0, 0, 0]);
  head.writeUIntLE(bytes.length * 8 + 1, 6, 3);
  return Buffer.concat([head, bytes]);
}

const CODINGS = [
  ["gzip", zlib.gzipSync],
  ["br", zlib.brotliCompressSync],
  ["deflate", zlib.deflateSync],
  ["Deflate", zlib.deflateRawSync],
  ["zstd", zlib.zstdCompressSync ?? storedZstd],
  ["gzip, br", (text) => zlib.brotliCompressSync(zlib.gzipSync(text))],
  ["identity", (text) => Buffer.from(text)],
];

describe("a request", () => {
  it("arrives byte for byte, with its query, unknown fields and unknown beta flags", async () => {
    const upstream = await rawUpstream(replyJson);
    const proxy = await newProxy(upstream.url);
    const body = Buffer.from(
      `{ "model":"test-model",\r\n\t"novel": [1.0, 1e3, 12345678901234567890, "\\u00e9 é ☀"], "tools":[{"name":"get_weather",
      "defer_loading":true}],"messages":[{"role":"user","content":[{"type":"tool_reference","tool_name":"x"}]}] }\n`,
    );
    const path = "/v1/messages?beta=true&odd=%7e%2F+'a'&beta=true";
    await send(proxy.url, { path, body, headers: { "anthropic-beta": "unheard-of-2031-01-01,other" } });

    expect(upstream.seen).toMatchObject([{ url: path, headers: { "anthropic-beta": "unheard-of-2031-01-01,other" } }]);
    expect(upstream.seen[0].body.equals(body)).toBe(true);
  });

  it("keeps the case, order and repeats of its headers, less those of the hop and ours", async () => {
    const upstream = await rawUpstream(replyJson);
    const proxy = await newProxy(upstream.url);
    const kept = ["X-Api-KEY", "k", "anthropic-beta", "a", "Anthropic-Beta", "b", "X-Empty", "", "Content-Length", "2"];
    const dropped = [
      "Connection",
      "close, X-Hop, content-length",
      "X-Hop",
      "1",
      "Keep-Alive",
      "timeout=9",
      "TE",
      "gzip",
    ];
    const ours = ["X-Toolsight-Agent", "a", "x-toolsight-misspelt", "b", "Proxy-Authorization", "Basic eDp5"];
    await send(proxy.url, { body: "{}", headers: ["Host", "localhost", ...dropped, ...kept, ...ours] });

    const host = new URL(upstream.url).host;
    expect(upstream.seen[0].rawHeaders).toEqual(["Host", host, ...kept, "Connection", "keep-alive"]);
  });

  it.each([
    ["a chunked body on a DELETE", "DELETE", "Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n", "hi", "chunked"],
    ["no body on a POST", "POST", "\r\n", "", undefined],
  ])("keeps its framing: %s", async (_name, method, rest, body, coding) => {
    const upstream = await rawUpstream(replyJson);
    const line = dial((await newProxy(upstream.url)).url);
    line.socket.write(`${method} /v1/files/1 HTTP/1.1\r\nHost: localhost\r\n${rest}`);
    await eventually(() => expect(line.read).toContain("200 OK"));

    const seen = upstream.seen.map((call) => [String(call.body), call.headers["transfer-encoding"]]);
    expect(seen).toEqual([[body, coding]]);
  });

  it("may wait for 100 Continue", async () => {
    const proxy = await newProxy((await rawUpstream(replyJson)).url);
    const { outgoing, response } = begin(proxy.url, { headers: { expect: "100-continue" } });
    await once(outgoing, "continue");
    outgoing.end(REQUEST);
    await once((await response).resume(), "end");

    expect(await recorded(proxy.sight)).toEqual(succeeded(1));
  });

  it("may offer h2c, as Java's client does, and is an ordinary call", async () => {
    const upstream = await rawUpstream(replyJson);
    const proxy = await newProxy(upstream.url);
    const headers = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "http2-settings": "AAMAAABk" };

    expect((await send(proxy.url, { headers })).status).toBe(200);
    expect([String(upstream.seen[0].body), upstream.seen[0].headers.upgrade]).toEqual([REQUEST, undefined]);
    expect(await recorded(proxy.sight)).toEqual(succeeded(1));
  });
});

describe("a response", () => {
  it("keeps its status line and headers, and gains none but the hop's", async () => {
    const kept = ["Set-Cookie", "a=1", "X-RateLimit", "caf\u00e9", "set-cookie", "b=2", "Content-Length", "2"];
    const upstream = await rawUpstream((response) => {
      response.sendDate = false;
      response.writeHead(529, "Overloaded", [...kept, "Connection", "x-hop", "X-Hop", "1"]).end(Buffer.from("no"));
    });
    const proxy = await newProxy(upstream.url);

    const expected = { status: 529, statusMessage: "Overloaded", rawHeaders: [...kept, "Connection", "close"] };
    expect(await send(proxy.url)).toMatchObject(expected);
    expect(await recorded(proxy.sight)).toEqual(failed("http_529"));
  });

  it.each([
    ["HEAD", 200, "12"],
    ["GET", 304, "12"],
    ["DELETE", 204, undefined],
  ])("to %s with status %i has no body", async (method, status, length) => {
    const upstream = await rawUpstream((response) =>
      response.writeHead(status, length && { "content-length": length }).end(),
    );
    const answer = await send((await newProxy(upstream.url)).url, { method, path: "/api/hello", body: "" });

    expect([upstream.seen[0].method, answer.status, answer.body.length]).toEqual([method, status, 0]);
    expect(answer.headers["content-length"]).toBe(length);
  });
});

describe.each(CODINGS)("content encoding %s", (coding, encode) => {
  it("passes untouched both ways, on a 200, a stream and a 404, and is recorded", async () => {
    const json = JSON.stringify({ ...REPLY.json, id: "msg_01OTHER000000001" }).replace("toolu_01", "toolu_02");
    const answers = [
      [200, REQUEST, json],
      [200, STREAM_REQUEST, REPLY.events.join("")],
      [404, REQUEST, '{"error":{}}'],
    ].map(([status, asked, text]) => ({ status, asked: encode(asked), bytes: encode(text) }));
    const upstream = await rawUpstream((response) => {
      const { status, bytes } = answers[upstream.seen.length - 1];
      response.writeHead(status, { "content-encoding": coding, "content-length": bytes.length }).end(bytes);
    });
    const proxy = await newProxy(upstream.url);

    for (const { status, asked, bytes } of answers) {
      const sent = { "content-encoding": coding, "accept-encoding": coding };
      const headers = { "content-encoding": coding, "content-length": String(bytes.length) };
      expect(await send(proxy.url, { body: asked, headers: sent })).toMatchObject({ status, headers, body: bytes });
      expect(upstream.seen.at(-1)).toMatchObject({ body: asked, headers: sent });
    }
    expect(await recorded(proxy.sight)).toEqual({ ...succeeded(2), exchanges: 3, failed: { http_404: 1 } });
    expect(proxy.warnings).toEqual([]);
  });
});

describe("a body that cannot be recorded still passes", () => {
  it.each(["gzip", "novel"])("when it is not the %s that it claims", async (coding) => {
    const upstream = await rawUpstream((response) =>
      response.writeHead(200, { "content-encoding": coding }).end("plain"),
    );
    const proxy = await newProxy(upstream.url);

    expect(String((await send(proxy.url)).body)).toBe("plain");
    expect(await recorded(proxy.sight)).toEqual(failed("unreadable"));
    expect(proxy.warnings).toEqual([expect.stringContaining("could not be decoded")]);
  });

  it("when a few bytes of zstd ask for a huge window, or unpack to over the limit", async () => {
    const run = Buffer.from([0x02, 0x00, 0x10, 0x20]);
    const wide = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0xa0, ...run, ...run, ...run]);
    const frames = [
      wide,
      Buffer.concat([storedZstd("{"), wide]),
      // A single segment, whose window is the size that it states.
      Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0xa0, 0, 0, 0, 0x20, ...run, ...run, ...run]),
      Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38]), ...Array(50_000).fill(run)]),
    ];
    const upstream = await rawUpstream(replyJson);
    const proxy = await newProxy(upstream.url);
    for (const body of frames) await send(proxy.url, { body, headers: { "content-encoding": "zstd" } });

    expect(upstream.seen.map(({ body }, index) => body.equals(frames[index]))).toEqual(frames.map(() => true));
    expect(await recorded(proxy.sight)).toEqual({ ...succeeded(0), dropped: { too_large: frames.length } });
  });

  it("when a request is over the limit, or a response unpacks to over it", async () => {
    const huge = Buffer.alloc(65_000_000, " ");
    const packed = zlib.gzipSync(huge, { level: 1 });
    const upstream = await rawUpstream((response, { body }) =>
      body.length > 1000 ? replyJson(response) : response.writeHead(200, { "content-encoding": "gzip" }).end(packed),
    );
    const proxy = await newProxy(upstream.url);

    expect(JSON.parse((await send(proxy.url, { body: huge })).body)).toEqual(REPLY.json);
    expect(upstream.seen[0].body.equals(huge)).toBe(true);
    expect((await send(proxy.url)).body.equals(packed)).toBe(true);
    expect(await recorded(proxy.sight)).toEqual({ ...succeeded(0), dropped: { too_large: 2 } });
  });
});

describe.each(APIS)("the SDK for $name", (api) => {
  it("gets what it gets directly, streamed and not, and both calls are recorded", async () => {
    const proxy = await newProxy((await mockProvider()).url);
    const resultsAt = async (url) => {
      const resource = api.resource(api.client(url));
      return [await resource.create(api.request), await resource.stream(api.request)[api.helper.final]()];
    };

    expect(await resultsAt(proxy.url)).toEqual(await resultsAt((await mockProvider()).url));
    expect(await recorded(proxy.sight)).toEqual(succeeded(2));
  });
});
