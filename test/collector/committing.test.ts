import { describe, expect, it, onTestFinished, vi } from "vitest";
import { digest } from "../../src/providers/identity.js";
import { ToolList } from "../../src/providers/tool-list.js";
import { TASKS } from "../../src/store/tasks.js";
import { ROUTES } from "../../src/support/collector-protocol.js";
import { newSight, sample } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { deferred, turn } from "../support/traffic.js";
import { collector, exchange, inFlight, intercept, post, send, slowCommits, until } from "./helpers.js";

const UNKNOWN = "0".repeat(16);
const batchOf = (...ids) => ({ exchanges: ids.map((id) => exchange(id)) });
const metric = async (sight, name, labels?) => sample(await sight.metrics(), `toolsight_${name}`, labels);

/** Sends the batches while an earlier one is being committed, so that they wait together, in order. */
async function sendTogether({ url, sight }, batches, change?) {
  const { open, spy } = slowCommits(change);
  const replies = [post(url + ROUTES.batches, batchOf("earlier"))];
  await until(() => expect(spy).toHaveBeenCalled());
  for (const batch of batches) {
    const before = inFlight(sight).bytes;
    replies.push(post(url + ROUTES.batches, batch));
    await until(() => expect(inFlight(sight).bytes).toBeGreaterThan(before + 16_384));
  }
  expect(await Promise.race([...replies, Promise.resolve("none yet")])).toBe("none yet");
  open();
  return Promise.all(replies.slice(1).map((reply) => reply.then(async (it) => [it.status, await it.json()])));
}

describe.each(STORES)("batches that wait together, on $name", ({ create }) => {
  it("share one commit, and each gets its own answer", async () => {
    const server = await collector({ store: await create() });
    const lacking = exchange("e", { catalogues: [UNKNOWN] });
    const replies = await sendTogether(server, [
      { ...batchOf("a", "b"), nonce: "one" },
      batchOf("b", "c", "earlier"),
      { exchanges: [exchange("d"), lacking], offered: [UNKNOWN] },
      { exchanges: [exchange("f"), lacking, 7] },
    ]);
    expect(replies).toEqual([
      [200, { stored: 2, nonce: "one" }],
      [200, { stored: 1 }],
      [409, { stored: 0, missing: [UNKNOWN] }],
      [200, { stored: 1, refused: { count: 2, cause: expect.stringContaining("invalid exchange") } }],
    ]);

    const text = await server.sight.metrics();
    const counted = (name, labels?) => sample(text, `toolsight_${name}`, labels);
    expect(
      ["stored", "duplicate", "refused"].map((result) => counted("collector_exchanges_total", { result })),
    ).toEqual([5, 2, 2]);
    const names = ["collector_commits_total", "collector_batches_total", "exchanges_total", "dropped_exchanges_total"];
    expect(names.map((name) => counted(name))).toEqual([2, 4, 5, 0]);
    expect(counted("collector_commit_seconds_total")).toBeGreaterThan(0);
    expect((await server.sight.report()).turns).toBe(5);
  });

  it("let a bad one fail alone, whatever its error", async () => {
    const server = await collector({ store: await create() });
    const spoil = (batch) => {
      if (batch.exchanges.some((json) => json.includes('"poison"'))) throw new Error("an error of no known kind");
      const exchanges = batch.exchanges.map((json) => (json.includes('"odd"') ? json.replace('"steps"', '"x"') : json));
      return { ...batch, exchanges };
    };
    const batches = [batchOf("a"), batchOf("b", "odd", "c"), batchOf("poison"), batchOf("d")];
    expect(await sendTogether(server, batches, spoil)).toEqual([
      [200, { stored: 1 }],
      [200, { stored: 2, refused: { count: 1, cause: expect.stringContaining("cannot be stored") } }],
      [503, { error: "an error of no known kind" }],
      [200, { stored: 1 }],
    ]);
    expect([await metric(server.sight, "exchanges_total"), (await server.sight.report()).turns]).toEqual([5, 5]);
  });
});

describe.each(STORES)("labels that wait for a commit, on $name", ({ create }) => {
  const labelOf = (id, reference, claim) => ({
    id,
    reference,
    source: "user",
    claim,
    position: Date.now() * 1000,
    mayBeRetry: true,
  });
  const labels = () => [
    labelOf("right", "a", { confirmed: true }),
    labelOf("wrong", "b", { expected: ["u"] }),
    labelOf("early", "nobody", { confirmed: true }),
  ];

  async function sendLabels(given) {
    const { url, sight } = await collector({ store: await create() });
    await send(url, batchOf("a", "b"));
    const { open, spy } = slowCommits();
    const batch = send(url, batchOf("c"));
    await until(() => expect(spy).toHaveBeenCalled());
    const replies = [];
    for (const each of given) {
      const before = inFlight(sight).bytes;
      const revision = each.reference ? { label: each } : { withdrawal: each };
      replies.push(post(url + ROUTES.revisions, revision).then((reply) => reply.json()));
      await until(() => expect(inFlight(sight).bytes).toBeGreaterThan(before + 16_384));
    }
    open();
    await batch;
    return { sight, receipts: await Promise.all(replies) };
  }

  it("are stored together, and each is answered and counted as if it had gone alone", async () => {
    const alone = intercept("label", (real, label) => real(label));
    const [first, ...rest] = labels();
    const { sight, receipts } = await sendLabels([first, ...rest, first]);
    const joined = { id: "right", status: "joined", turn: "a" };
    expect(receipts).toMatchObject([joined, { id: "wrong", turn: "b" }, { id: "early", status: "pending" }, joined]);
    expect(alone).not.toHaveBeenCalled();
    expect((await sight.report()).labelled.turns).toBe(2);
    expect(await metric(sight, "outcomes_total", { basis: "labelled" })).toBe(2);
  });

  it("keep their order with withdrawals", async () => {
    const [right, wrong] = labels();
    const { position } = wrong;
    const again = { ...wrong, claim: { expected: ["v"] }, position: position + 2 };
    const withdrawals = [right, wrong].map(({ id }) => ({ id, position: position + 1 }));
    const { sight, receipts } = await sendLabels([right, withdrawals[0], wrong, withdrawals[1], again]);
    expect(receipts.map(({ status }) => status)).toEqual(["joined", "withdrawn", "joined", "withdrawn", "joined"]);
    expect(receipts.filter(({ withdrawn }) => withdrawn)).toEqual([]);
    expect((await sight.report()).labelled.turns).toBe(1);
  });

  it("let a bad one fail alone", async () => {
    const together = vi.spyOn(TASKS.addLabelsTogether, "run").mockRejectedValue(new Error("one is bad"));
    onTestFinished(() => together.mockRestore());
    intercept("label", (real, label) => (label.id === "wrong" ? Promise.reject(new Error("bad")) : real(label)));
    const { receipts } = await sendLabels(labels());
    expect(receipts).toMatchObject([{ status: "joined" }, { error: "bad" }, { status: "pending" }]);
  });
});

describe("a collector", () => {
  it("does not try batches one by one on a store that is down", async () => {
    const server = await collector();
    let tries = 0;
    const probe = vi.spyOn(TASKS.probeWrite, "run").mockRejectedValue(new Error("down"));
    onTestFinished(() => probe.mockRestore());
    const replies = await sendTogether(server, [batchOf("a"), batchOf("b"), batchOf("c")], (batch) => {
      if (tries++ === 0) return batch;
      throw new Error("down");
    });
    expect([replies.map(([status]) => status), tries]).toEqual([[503, 503, 503], 2]);
  });

  it("stores no part of a very large batch before it has the catalogue that the last part names", async () => {
    const { url, sight } = await collector();
    const text = "x ".repeat(900_000);
    const exchanges = [
      ...["a", "b", "c"].map((id) => exchange(id, { text })),
      exchange("d", { catalogues: [UNKNOWN] }),
    ];
    expect(await send(url, { exchanges, offered: [UNKNOWN] })).toEqual({ stored: 0, missing: [UNKNOWN] });
    expect((await sight.report()).turns).toBe(0);
  });

  it("stores a very large batch in several commits, and counts it once though a later one fails", async () => {
    const { url } = await collector();
    const spoil = (json) => (json.includes('"odd"') ? json.replace('"steps"', '"x"') : json);
    const spy = intercept("ingest", (real, batch) => real({ ...batch, exchanges: batch.exchanges.map(spoil) }));
    const exchanges = ["a", "b", "odd", "c", "d"].map((id) => exchange(id, { text: "x ".repeat(900_000) }));
    expect(await send(url, { exchanges })).toMatchObject({ stored: 4, refused: { count: 1 } });
    expect(Math.max(...spy.mock.calls.map(([batch]) => batch.exchanges.length))).toBe(2);
  });

  it("tells its store to sync before the first write that it acknowledges, and not before", async () => {
    const order = [];
    intercept("syncCommits", (real) => order.push("sync") && real());
    intercept("ingest", (real, batch) => order.push("ingest") && real(batch));
    const { url } = await collector();
    await fetch(`${url}/v1/report`);
    expect(order).toEqual([]);
    await send(url, batchOf("a"));
    await send(url, batchOf("b"));
    expect(order).toEqual(["sync", "ingest", "ingest"]);
  });

  it("shows its own metrics from the first scrape, and an agent shows none of them", async () => {
    const { url, sight } = await collector();
    expect(await metric(sight, "collector_refused_requests_total", { reason: "busy" })).toBe(0);
    await post(url + ROUTES.batches, "{");
    expect(await metric(sight, "collector_refused_requests_total", { reason: "invalid" })).toBe(1);
    expect(await newSight({ store: url }).metrics()).not.toMatch(/^toolsight_collector_/m);
  });
});

describe("a catalogue", () => {
  const list = new ToolList(
    [
      { name: "a", deferred: true },
      { name: "b", server: "s" },
    ],
    "app",
  );
  const { catalogue } = list;
  const [a, b] = catalogue.tools;
  const definitions = [...list.definitions].map(([hash, json]) => [hash, JSON.parse(json)]);
  const twice = digest(["app", "", `${a.hash}*`, `${a.hash}*`].join());

  it.each([
    ["a tool left out", { tools: [a] }, "is not its hash"],
    ["another deferral", { tools: [a, { ...b, deferred: true }] }, "is not its hash"],
    ["another source", { source: "request" }, "is not its hash"],
    ["another name for a tool", { tools: [a, { ...b, name: "c" }] }, "another tool's name"],
    ["another server for a tool", { tools: [a, { ...b, server: "t" }] }, "another tool's name"],
    ["a tool listed twice", { id: twice, tools: [a, a] }, "twice"],
  ])("with %s is refused, and leaves its id to the true one", async (_what, change, cause) => {
    const { url } = await collector();
    const upload = async (given) => (await post(url + ROUTES.catalogues, { catalogues: [given], definitions })).json();
    const batch = { exchanges: [exchange("e", { catalogues: [catalogue.id] })], offered: [catalogue.id] };

    expect(await upload({ ...catalogue, ...change })).toEqual({ error: expect.stringContaining(cause) });
    expect(await send(url, batch)).toEqual({ stored: 0, missing: [catalogue.id] });
    expect(await upload({ ...catalogue, tools: [b, a] })).toEqual({ missing: [] });
    expect(await send(url, batch)).toEqual({ stored: 1 });
  });

  it("is taken from a real sender whatever its names", async () => {
    const sight = newSight({ store: (await collector()).url });
    const names = ["語\n", "x".repeat(600), "sk-abcdefghijklmnopqrstuvwxyz", "mcp__a__b", "\ud800", "same", "same"];
    await turn(sight, {
      tools: [...names, ...Array.from({ length: 100 }, (_, index) => `t${index}`)].map((name) => deferred(name)),
    });
    expect([(await sight.report()).catalogues[0].tools, sight.warnings]).toEqual([106, []]);
  });
});
