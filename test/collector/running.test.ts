import { once } from "node:events";
import { request } from "node:http";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { json } from "node:stream/consumers";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createLog } from "../../src/cli/log.js";
import { openPatiently } from "../../src/cli/patience.js";
import { causeOf } from "../../src/server/request-log.js";
import { Database } from "../../src/store/database.js";
import { sqliteEngine } from "../../src/store/sqlite.js";
import { ROUTES } from "../../src/support/collector-protocol.js";
import { run } from "../support/command.js";
import { newSight, sample } from "../support/sight.js";
import { POSTGRES_URL, STORES, tempFolder } from "../support/stores.js";
import { collector, exchange, intercept, newToken, post, send, serve, until } from "./helpers.js";

const readiness = async (url) => {
  const response = await fetch(`${url}/readyz`);
  return [response.status, await response.json()];
};
const READY = [200, { status: "ready" }];
const UNAVAILABLE = [503, { status: "store_unavailable" }];
const expectSoon = (url, expected) => until(async () => expect(await readiness(url)).toEqual(expected));
const linesOf = (stderr) => stderr.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
const newSchema = () => STORES.find(({ name }) => name === "PostgreSQL").create();

/** A batch of which only the start has been sent, and which the collector has begun to read. */
async function halfSent(server) {
  const body = JSON.stringify({ exchanges: [exchange("a")] });
  const upload = request(server.url + ROUTES.batches, {
    method: "POST",
    headers: { "content-type": "application/json" },
  });
  const reply = once(upload, "response").then(([response]) => json(response), String);
  upload.write(body.slice(0, 10));
  await until(async () => expect(sample(await server.metrics(), "toolsight_collector_in_flight_requests")).toBe(1));
  return { reply, finish: () => upload.end(body.slice(10)) };
}

/** A port in front of the database, which hangs up on everyone until it is switched on. */
async function switched(location) {
  const url = new URL(location);
  const target = { host: url.hostname, port: Number(url.port) };
  const sockets = new Set();
  let isOn = false;
  const server = createServer((client) => {
    if (!isOn) return void client.destroy();
    const database = connect(target);
    for (const socket of [client, database]) sockets.add(socket.on("error", () => undefined));
    client.pipe(database).pipe(client);
  });
  const turn = (on) => {
    isOn = on;
    if (!on) for (const socket of sockets) socket.destroy();
  };
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => turn(false) ?? void server.close());
  Object.assign(url, { hostname: "127.0.0.1", port: server.address().port, password: url.password || "hunter2" });
  return { store: url.href, password: url.password, turn };
}

describe("/readyz", () => {
  it.skipIf(!POSTGRES_URL)("follows a database that starts late, stops and comes back", async () => {
    const database = await switched(await newSchema());
    const server = await serve(database.store);
    const batch = { exchanges: [exchange("a")] };
    const statuses = async () => {
      const asked = [
        post(server.url + ROUTES.batches, batch),
        post(`${server.url}/v1/labels`, { reference: "a" }),
        ...["/v1/report", "/v1/turns", ROUTES.overview, "/healthz", "/metrics"].map((path) => fetch(server.url + path)),
      ];
      return (await Promise.all(asked)).map(({ status, headers }) => `${status} ${headers.get("retry-after")}`);
    };
    const down = [...Array(5).fill("503 1"), "200 null", "200 null"];

    expect([await readiness(server.url), await statuses()]).toEqual([UNAVAILABLE, down]);
    database.turn(true);
    await expectSoon(server.url, READY);
    database.turn(false);
    await expectSoon(server.url, UNAVAILABLE);
    expect(await statuses()).toEqual(down);
    database.turn(true);
    await until(async () => expect(await send(server.url, batch)).toEqual({ stored: 1 }));
    expect(await readiness(server.url)).toEqual(READY);

    server.child.kill("SIGTERM");
    const { code, stderr } = await server.ended;
    expect(code).toBe(0);
    expect(linesOf(stderr).map(({ msg }) => msg)).toEqual(
      expect.arrayContaining(["waiting for the store", "the store failed"]),
    );
    expect(stderr).not.toContain(`:${database.password}@`);
  });

  it.skipIf(!POSTGRES_URL)("fails for a database that can be read and not written", async () => {
    const url = new URL(await newSchema());
    await newSight({ store: url.href }).ready();
    url.searchParams.set("options", `${url.searchParams.get("options")} -c default_transaction_read_only=on`);
    expect(await readiness((await collector({ store: url.href })).url)).toEqual(UNAVAILABLE);
  });

  it("fails while another process holds the file's lock", async () => {
    const store = join(tempFolder(), "toolsight.db");
    const { url } = await collector({ store });
    await expectSoon(url, READY);
    const other = Database.asItIs(await sqliteEngine(store, []));
    await other.write(async () => {
      await expectSoon(url, UNAVAILABLE);
    });
    await other.close();
    await expectSoon(url, READY);
  });

  it("fails after a commit that failed, though a probe would pass", async () => {
    const { url } = await collector();
    const full = intercept("ingest", () => Promise.reject(new Error("database or disk is full")));
    await until(async () => {
      await send(url, { exchanges: [exchange("a")] });
      expect(await readiness(url)).toEqual(UNAVAILABLE);
    });
    full.mockRestore();
    await send(url, { exchanges: [exchange("a")] });
    expect(await readiness(url)).toEqual(READY);
  });

  it("fails for a file that fell back to memory, where nothing is acknowledged", async () => {
    intercept("open", () => Promise.resolve(["a.db cannot be written, so data is kept in memory only (EROFS)"]));
    const { url, sight } = await collector();
    const withdrawal = { id: "a", position: 1 };
    expect(await readiness(url)).toEqual(UNAVAILABLE);
    expect(await send(url, { exchanges: [exchange("a")] })).toEqual({ error: expect.stringContaining("memory only") });
    expect((await post(url + ROUTES.revisions, { withdrawal })).status).toBe(503);
    expect((await sight.report()).turns).toBe(0);
  });

  it("is never reached by `serve` on such a file, which stops and says why", async () => {
    intercept("open", () => Promise.resolve(["a.db cannot be written, so data is kept in memory only (EROFS)"]));
    const onFirstTry = vi.fn();
    const patience = { log: createLog("silent"), signal: new AbortController().signal, onFirstTry };
    await expect(openPatiently(newSight(), "a.db", patience)).rejects.toThrow("a.db cannot be written");
    expect(onFirstTry).not.toHaveBeenCalled();
  });

  it("follows the collector of a process that sends to one", async () => {
    const last = await collector();
    const first = await collector({ store: last.url });
    await expectSoon(first.url, READY);
    await last.sight.close();
    await expectSoon(first.url, UNAVAILABLE);
  });
});

describe("on SIGTERM, toolsight serve", () => {
  it("takes no new connection, commits and answers what is under way, and exits with 0", async () => {
    const store = join(tempFolder(), "toolsight.db");
    const server = await serve(store, {}, ["--drain-timeout", "100"]);
    const { reply, finish } = await halfSent(server);
    server.child.kill("SIGTERM");
    await until(() => expect(fetch(`${server.url}/healthz`)).rejects.toThrow("fetch failed"));
    finish();
    expect(await reply).toEqual({ stored: 1 });
    expect(await server.ended).toMatchObject({ code: 0, stderr: "" });
    expect((await newSight({ store }).report()).turns).toBe(1);
  });

  it("is not ready during --drain-delay but still stores, and a second signal ends it", async () => {
    const { url, child } = await serve(":memory:", { TOOLSIGHT_DRAIN_DELAY: "100" });
    await expectSoon(url, READY);
    child.kill("SIGTERM");
    await expectSoon(url, [503, { status: "draining" }]);
    expect(await send(url, { exchanges: [exchange("a")] })).toEqual({ stored: 1 });
    child.kill("SIGTERM");
    expect(await once(child, "exit")).toEqual([null, "SIGTERM"]);
  });

  it("exits with 1 at --drain-timeout, having acknowledged nothing more", async () => {
    const server = await serve(":memory:", {}, ["--drain-timeout", "0.2"]);
    const { reply } = await halfSent(server);
    server.child.kill("SIGTERM");
    const { code, stderr } = await server.ended;
    expect([code, linesOf(stderr)]).toEqual([1, [expect.objectContaining({ level: "error", requests: 1 })]]);
    expect(await reply).toMatch(/socket hang up|ECONNRESET/);
  });

  it("stops waiting for its database", async () => {
    const { store } = await switched("postgres://me@127.0.0.1:1/none");
    const { child, ended } = await serve(store);
    child.kill("SIGTERM");
    expect((await ended).code).toBe(0);
  });
});

it("toolsight serve goes on after a large request", async () => {
  const { url } = await serve(":memory:");
  expect(await send(url, { exchanges: [exchange("a")], padding: "x".repeat(17_000_000) })).toEqual({ stored: 1 });
  expect(await send(url, { exchanges: [exchange("b")] })).toEqual({ stored: 1 });
});

describe("the log", () => {
  it("is JSON on stderr, holds nothing that was sent, and leaves stdout as programs know it", async () => {
    const [write, read] = [newToken(), newToken()];
    const env = { TOOLSIGHT_LOG_LEVEL: "DEBUG", TOOLSIGHT_WRITE_TOKEN: write, TOOLSIGHT_READ_TOKEN: read };
    const { url, child, ended } = await serve(":memory:", env);
    const ask = (path, token, method = "GET", body?) =>
      fetch(url + path, {
        method,
        body,
        headers: { "content-type": "application/json", authorization: `Bearer ${token}` },
      });
    const exchanges = [exchange("a", { text: "private" }), exchange("private", { steps: "private" })];
    await ask(ROUTES.batches, write, "POST", JSON.stringify({ exchanges }));
    for (const body of ["private", '{"reference":"a","private":1}']) await ask("/v1/labels", write, "POST", body);
    await ask("/v1/labels/private", write, "DELETE");
    await ask("/v1/turns?agent=private", "private".repeat(6));
    await ask("/private", read);
    const metrics = await (await ask("/metrics", read)).text();
    child.kill("SIGTERM");
    const { stdout, stderr } = await ended;

    expect(stdout).toMatch(/^Serving http:\S+: \/metrics, .*\nThe page is at .*\nAgents on this host .*\n$/);
    expect(stderr).not.toMatch(new RegExp(`private|${write}|${read}`));
    const lines = linesOf(stderr);
    expect(lines.filter(({ level }) => level !== "debug")).toMatchObject([
      { level: "info", msg: "listening", url, store: ":memory:", time: expect.stringMatching(/^\d{4}-.*Z$/) },
      { level: "info", msg: "the store is open" },
      { level: "warn", msg: expect.stringContaining("refused exchanges"), count: 1 },
      ...lines.filter(({ reason }) => reason === "invalid").map(() => ({ route: "POST /v1/labels", status: 400 })),
      { level: "warn", route: "GET /v1/turns", status: 401, reason: "denied" },
      { level: "info", msg: "draining", requests: 0 },
      { level: "info", msg: "stopped" },
    ]);
    expect(lines).toContainEqual(
      expect.objectContaining({ level: "debug", route: "DELETE /v1/labels/:id", status: 200 }),
    );
    const refused = (reason) => sample(metrics, "toolsight_collector_refused_requests_total", { reason });
    expect([refused("invalid"), refused("denied")]).toEqual([2, 1]);
  });

  it("is plain words at a terminal", () => {
    const terminal = Object.assign(new PassThrough({ encoding: "utf8" }), { isTTY: true });
    createLog("info", terminal).warn({ cause: "a\u001b[2Jb" }, "waiting");
    const line = terminal.read();
    expect(line).toMatch(/^\S+Z warn: waiting \(cause: a.*b\)\n$/);
    expect(line).not.toContain("\u001b");
  });

  it("drops lines that nobody reads", () => {
    const stalled = new PassThrough();
    const log = createLog("info", stalled);
    for (let line = 0; line < 3000; line++) log.info("x".repeat(1000));
    expect(stalled.writableLength).toBeLessThan(1_100_000);
  });

  it("leaves out what a database quotes", () => {
    expect(causeOf('invalid input syntax for type bigint: "my "own" words"')).toBe(
      'invalid input syntax for type bigint: "…"',
    );
  });

  it("has a level that is checked", async () => {
    const { code, stderr } = await run(["serve", "--log-level", "loud"]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("debug, info, warn, error, silent")]);
  });
});
