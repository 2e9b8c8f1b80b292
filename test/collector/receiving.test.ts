import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { selectExchanges } from "../../src/store/facts.js";
import { inspect } from "../../src/store/inspect.js";
import { SqlStore } from "../../src/store/sql-store.js";
import { ROUTES } from "../../src/support/collector-protocol.js";
import { STORES } from "../support/stores.js";
import { collector, exchange, post, send } from "./helpers.js";

const NOTICE = { writer: "w", hour: 0, kind: "drop", subject: "expired", agent: "a", count: 1, last_at: 0 };

describe.each(STORES)("a collector on $name", ({ create }) => {
  it("stores the good exchanges of a batch once, with the fields that it does not know", async () => {
    const store = await create();
    const { url, sight } = await collector({ store });
    const good = exchange("good", {
      newer: { a: 1 },
      steps: [{ type: "call", id: "c", tool: { name: "t", more: 2 } }],
    });
    const bad = [exchange("x", { steps: [null] }), 7, exchange("\0"), exchange("y", { catalogues: ["0".repeat(16)] })];
    const refused = { count: 4, cause: expect.stringContaining("steps.0") };
    expect(await send(url, { exchanges: [...bad, good] })).toEqual({ stored: 1, refused });
    expect(await send(url, { exchanges: [good] })).toEqual({ stored: 0 });
    expect((await sight.report()).turns).toBe(1);
    expect(await inspect(store, ({ db }) => selectExchanges(db, ["good"]))).toEqual([good]);
  });

  it("finds an exchange that passes the check and fails in the store", async () => {
    const { url, sight } = await collector({ store: await create() });
    const ingest = Reflect.get(SqlStore.prototype, "ingest");
    const broken = (json) => (json.includes('"odd"') ? json.replace('"steps"', '"lost"') : json);
    const spy = vi.spyOn(SqlStore.prototype, "ingest").mockImplementation(function (batch) {
      return ingest.call(this, { ...batch, exchanges: batch.exchanges.map(broken) });
    });
    onTestFinished(() => spy.mockRestore());
    const reply = await send(url, { exchanges: ["a", "b", "odd", "c", "d"].map((id) => exchange(id)) });
    expect(reply).toEqual({ stored: 4, refused: { count: 1, cause: expect.stringContaining("cannot be stored") } });
    expect((await sight.report()).turns).toBe(4);
  });

  it("takes a notice with the largest count", async () => {
    const { url } = await collector({ store: await create() });
    expect(await send(url, { notices: [{ ...NOTICE, count: Number.MAX_SAFE_INTEGER }] })).toEqual({ stored: 0 });
  });

  it("still reports and rebuilds after exchanges with any value in any field", async () => {
    const store = await create();
    const { url, sight } = await collector({ store });
    const fields = [...Object.keys(exchange("a")), "parent", "loaded", "reported", "mentions", "failure", "version"];
    const values = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom("", "e1", ["e1"], 2 ** 53 - 1, -1));
    const changes = fc.sample(fc.tuple(fc.constantFrom(...fields), values), { seed: 7, numRuns: 600 });
    const exchanges = changes.map(([field, value], index) => exchange(`e${index}`, { [field]: value }));
    const { stored, refused } = await send(url, { exchanges });
    expect([stored > 10, refused.count > 10]).toEqual([true, true]);
    const before = await sight.report();
    const again = new SqlStore(store);
    await again.rebuild().finally(() => again.close());
    expect(await sight.report()).toEqual(before);
  });
});

describe("a collector", () => {
  it("acknowledges nothing while its store is down", async () => {
    const { url } = await collector({ store: import.meta.filename.concat("/not-a-folder/a.db") });
    expect((await post(url + ROUTES.batches, { exchanges: [exchange("a")] })).status).toBe(503);
  });

  it("takes no write that another site's page could make", async () => {
    const { url } = await collector();
    for (const route of [ROUTES.batches, ROUTES.catalogues, ROUTES.revisions, ROUTES.judge]) {
      expect((await post(url + route, {}, "text/plain")).status).toBe(415);
    }
  });

  it.each([
    ["batches", "{", 400, "not a JSON object"],
    ["batches", { exchanges: Array(1001).fill(0) }, 400, "1000"],
    ["catalogues", { definitions: [["nohash", { name: "a" }]] }, 400, "definitions.0.0"],
    ["catalogues", { definitions: [["0".repeat(16), { name: "a" }]] }, 400, "is not its hash"],
    ["batches", { notices: [NOTICE, NOTICE] }, 400, "the same writer"],
    ["revisions", {}, 400, "either label or withdrawal"],
    ["judge", { trends: {} }, 400, "either draw or read"],
  ])("says what is wrong with a request for %s", async (route, body, status, cause) => {
    const response = await post((await collector()).url + ROUTES[route], body);
    expect([response.status, (await response.json()).error]).toEqual([status, expect.stringContaining(cause)]);
  });

  it("refuses an exchange that would hold up the store, and takes the rest", async () => {
    const { url } = await collector();
    const ids = Array.from({ length: 10_001 }, (_, index) => `c${index}`);
    const steps = ids.map((id) => ({ type: "call", id, tool: { name: "t" } }));
    const exchanges = [exchange("a", { steps }), exchange("b", { marks: ids }), exchange("c")];
    const refused = { count: 2, cause: expect.stringContaining("10000") };
    expect(await send(url, { exchanges })).toEqual({ stored: 1, refused });
  });

  it("reads gzip, up to the same limit", async () => {
    const { url } = await collector();
    const headers = { "content-type": "application/json", "content-encoding": "gzip" };
    const statusOf = async (body) => (await fetch(url + ROUTES.batches, { method: "POST", headers, body })).status;
    const bodies = [gzipSync("{}"), "{}", gzipSync(Buffer.alloc(32 * 1024 * 1024 + 1))];
    expect(await Promise.all(bodies.map(statusOf))).toEqual([200, 400, 413]);
  });

  it("refuses a body past the limit, though its length is not stated", async () => {
    const { url } = await collector();
    const response = await fetch(url + ROUTES.batches, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: new Blob([new Uint8Array(32 * 1024 * 1024 + 1)]).stream(),
      duplex: "half",
    });
    expect([response.status, await response.json()]).toEqual([
      413,
      { error: "a request may be 33554432 bytes at most" },
    ]);
  });
});
