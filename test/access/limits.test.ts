import { once } from "node:events";
import { request } from "node:http";
import { gzipSync } from "node:zlib";
import { afterEach, describe, expect, it, vi } from "vitest";
import { RateLimit } from "../../src/server/access/rate.js";
import { createHttpServer } from "../../src/server/http-server.js";
import { bearer, guardedApp, JSON_TYPE, served, TOKENS } from "./helpers.js";

afterEach(() => void vi.useRealTimers());

const MIB = 1024 * 1024;
const BATCHES = "/v1/collector/batches";
const HEADERS = { ...JSON_TYPE, ...bearer(TOKENS.review) };

async function post(app, path, body, headers = {}) {
  const response = await app.request(path, {
    method: "POST",
    headers: { ...HEADERS, ...headers },
    body,
    duplex: "half",
  });
  return [response.status, (await response.json()).error];
}
const nested = (levels) => `{"a":${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}}`;

describe("a body", () => {
  it("may have 32 MiB, before and after decompression", async () => {
    const { app } = await guardedApp();
    const sized = (bytes) => `{"a":"${"x".repeat(bytes - 8)}"}`;
    const zipped = (text) => post(app, BATCHES, gzipSync(text, { level: 1 }), { "content-encoding": "gzip" });
    const tooLarge = [413, "a request may be 33554432 bytes at most"];
    expect(await zipped(sized(32 * MIB))).toEqual([200, undefined]);
    expect(await zipped(sized(32 * MIB + 1))).toEqual(tooLarge);
    expect(await post(app, BATCHES, sized(32 * MIB + 1))).toEqual(tooLarge);
    expect(await post(app, BATCHES, "{}", { "content-encoding": "gzip" })).toEqual([
      400,
      expect.stringMatching(/not gzip/),
    ]);
  });

  it("may have 256 levels, and any brackets in its strings", async () => {
    const { app } = await guardedApp();
    expect(await post(app, BATCHES, nested(256))).toEqual([200, undefined]);
    expect(await post(app, BATCHES, JSON.stringify({ a: `\\"${"[".repeat(300)}\\` }))).toEqual([200, undefined]);
    for (const path of [BATCHES, "/v1/labels", "/ui/review-next"]) {
      expect(await post(app, path, nested(257))).toEqual([400, expect.stringContaining("256 levels")]);
    }
  });

  it("may not hold millions of empty values", async () => {
    const body = `{"a":[${"{},".repeat(1_500_000)}{}]}`;
    expect(await post((await guardedApp()).app, BATCHES, body)).toEqual([
      413,
      expect.stringContaining("3000000 values"),
    ]);
  });

  it.each([BATCHES, "/ui/login", "/ui/review-next"])("that drips into %s is cut off after 30 s", async (path) => {
    const { app } = await guardedApp();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    let drip;
    const reply = post(app, path, new ReadableStream({ start: (controller) => void (drip = controller) }));
    for (let seconds = 0; seconds < 40; seconds += 5) {
      drip.enqueue(Uint8Array.of(32));
      await vi.advanceTimersByTimeAsync(5000);
    }
    expect(await reply).toEqual([408, expect.stringContaining("within 30 s")]);
  });

  it.each([
    ["a token", HEADERS, 413],
    ["no token", JSON_TYPE, 401],
  ])("that never ends, sent with %s, is refused and its connection closed", async (_what, headers, status) => {
    const upload = request(`${await served((await guardedApp()).app)}/v1/labels`, { method: "POST", headers });
    upload.on("error", () => undefined);
    const timer = setInterval(() => upload.write(" ".repeat(20_000)), 5);
    const closed = new Promise((resolve) => upload.on("close", resolve)).finally(() => clearInterval(timer));
    const [response] = await once(upload, "response");
    expect(response.resume().statusCode).toBe(status);
    await closed;
  });

  // Node keeps these on timers of its own, which cannot be simulated.
  it("that is not read, and headers, have limits in a collector's server", () => {
    const { server } = createHttpServer(async () => {}, undefined, false);
    expect(server).toMatchObject({ headersTimeout: 30_000, requestTimeout: 90_000 });
  });
});

describe("the rate limit", () => {
  it("answers 429 with Retry-After, for each token apart, and never to a probe", async () => {
    const { app } = await guardedApp({ rateLimit: 1 });
    vi.useFakeTimers({ toFake: ["performance"] });
    const ask = (token) => app.request("/v1/turns", { headers: bearer(token) });
    const replies = [await ask(TOKENS.read), await ask(TOKENS.read), await ask(TOKENS.read), await ask(TOKENS.review)];
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 429, 200]);
    expect((await app.request("/healthz")).status).toBe(200);
    vi.advanceTimersByTime(Number(replies[2].headers.get("retry-after")) * 1000);
    expect((await ask(TOKENS.read)).status).toBe(200);
  });

  it("gives its rate and no more, however hard it is asked", () => {
    vi.useFakeTimers({ toFake: ["performance"] });
    const limit = new RateLimit(2000, 4000);
    let admitted = 0;
    for (let millisecond = 0; millisecond <= 10_000; millisecond++) {
      for (let count = 0; count < 5; count++) if (limit.take("agent") === 0) admitted++;
      vi.advanceTimersByTime(1);
    }
    expect(admitted).toBe(24_000);
  });

  it("forgets the caller that has been away longest", () => {
    const limit = new RateLimit(0.001, 1);
    for (let caller = 0; caller <= 10_000; caller++) limit.take(caller);
    expect([limit.take(10_000) > 0, limit.take(0)]).toEqual([true, 0]);
  });
});
