import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { createApp } from "../../src/server/app.js";
import { ROUTES } from "../../src/support/collector-protocol.js";
import { newSight, sample } from "../support/sight.js";
import { exchange, inFlight, slowCommits, until } from "./helpers.js";

const MIB = 1024 * 1024;

function setUp() {
  const sight = newSight();
  const app = createApp(sight);
  const metric = async (name, labels?) => sample(await sight.metrics(), `toolsight_collector_${name}`, labels);
  let sent = 0;
  const send = async (padding: unknown = "", gzip = false) => {
    const json = JSON.stringify({ exchanges: [exchange(`e${sent++}`)], padding });
    const headers = { "content-type": "application/json", ...(gzip && { "content-encoding": "gzip" }) };
    return app.request(ROUTES.batches, { method: "POST", headers, body: gzip ? gzipSync(json) : json });
  };
  const holding = (bytes) => until(() => expect(inFlight(sight).bytes).toBeGreaterThan(bytes));
  return { sight, app, metric, send, holding };
}

describe("a collector whose store is slow", () => {
  it.each([
    ["bytes", () => "x".repeat(7 * MIB), false],
    ["bytes that come as gzip", () => "x".repeat(7 * MIB), true],
    ["few bytes that parse to much", () => Array.from({ length: 58_000 }, () => ({})), false],
  ])("refuses more %s than it may hold, and takes them later", async (_what, padding, gzip) => {
    const { app, metric, send, holding } = setUp();
    const { open } = slowCommits();
    const taken = [];
    for (const count of [1, 2, 3, 4, 5]) {
      taken.push(send(padding(), gzip));
      await holding(count * 7 * MIB);
    }

    const refused = await send(padding(), gzip);
    expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "1"]);
    expect(await refused.json()).toEqual({ error: expect.stringContaining("busy") });
    expect([(await app.request("/healthz")).status, await metric("in_flight_requests")]).toEqual([200, 5]);
    taken.push(send());
    open();
    expect((await Promise.all(taken)).map(({ status }) => status)).toEqual(Array(6).fill(200));
    expect((await send(padding(), gzip)).status).toBe(200);
    const left = [
      metric("in_flight_bytes"),
      metric("in_flight_requests"),
      metric("refused_requests_total", { reason: "busy" }),
    ];
    expect(await Promise.all(left)).toEqual([0, 0, 1]);
  });

  it("takes the largest body beside small ones, but one large body at a time", async () => {
    const { send, holding } = setUp();
    const { open } = slowCommits();
    const taken = [send("x".repeat(2 * MIB))];
    await holding(2 * MIB);
    taken.push(send("x".repeat(31 * MIB)));
    await holding(33 * MIB);
    taken.push(send("x".repeat(2 * MIB)));
    await holding(35 * MIB);
    expect((await send("x".repeat(9 * MIB))).status).toBe(503);
    open();
    expect((await Promise.all(taken)).map(({ status }) => status)).toEqual([200, 200, 200]);
  });

  it("bounds the number of requests, and stores exactly those that it acknowledges", async () => {
    const { sight, send } = setUp();
    const { open } = slowCommits();
    const replies = Array.from({ length: 2200 }, () => send());
    expect((await replies.at(-1)).status).toBe(503);
    open();
    const statuses = (await Promise.all(replies)).map(({ status }) => status);
    const taken = statuses.filter((status) => status === 200).length;
    expect(new Set(statuses)).toEqual(new Set([200, 503]));
    expect(taken).toBeLessThanOrEqual(2049);
    expect((await sight.report()).turns).toBe(taken);
  });
});
