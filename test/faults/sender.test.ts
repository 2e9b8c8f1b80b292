import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Queue } from "../../src/capture/queue.js";
import { RemoteStore } from "../../src/store/remote/remote-store.js";
import { Health } from "../../src/support/health.js";
import { collector, gateway } from "../collector/helpers.js";
import { sendTurn } from "../otel/sdk.js";
import { newBuiltSight, newSight } from "../support/sight.js";
import { tool, turn } from "../support/traffic.js";
import { hangUp, terms } from "./fleet.js";

vi.mock("node:timers", (original) => import("./timers.js").then(({ fakeable }) => fakeable(original)));

async function setUp(options = {}) {
  const gate = await gateway((await collector()).url);
  const sight = newSight({ store: gate.url, ...options });
  await sight.ready();
  return { sight, gate };
}

describe("a sender", () => {
  it.each([401, 403, 404])("is loud about a %i even in an outage, and loses nothing", async (status) => {
    const { sight, gate } = await setUp();
    gate.script = hangUp;
    await sendTurn(sight);
    await sight.flush();
    gate.script = ({ response }) => response.writeHead(status).end('{"error":"not you"}');
    for (let round = 0; round < 3; round++) await sight.flush();
    expect(sight.warnings).toEqual([
      expect.stringContaining("no answer"),
      expect.stringMatching(new RegExp(`NOTHING IS STORED.*answered ${status}`)),
    ]);
    gate.script = undefined;
    expect(await terms(sight)).toMatchObject({ offered: 2, stored: 2, dropped: 0 });
  });

  it.each([400, 413, 422])("keeps a batch that meets a %i, if an empty one meets it too", async (status) => {
    const { sight, gate } = await setUp();
    gate.script = ({ response }) => response.writeHead(status).end('{"error":"no"}');
    await sendTurn(sight);
    await sight.flush();
    gate.script = undefined;
    expect(await terms(sight)).toMatchObject({ stored: 2, dropped: 0 });
  });

  it("gets a correction past a lost reply and a 503, with one effect", async () => {
    const { sight, gate } = await setUp();
    const { id } = await sendTurn(sight);
    await sight.flush();
    const faults = [
      ({ response, forward }) => forward().then(() => response.writeHead(502).end()),
      ({ response }) => response.writeHead(503).end(),
    ];
    gate.script = (request) => faults.shift()?.(request);
    // A slow machine must not use up the time that retries have.
    vi.useFakeTimers({ toFake: ["performance"] });
    onTestFinished(() => vi.useRealTimers());
    expect(await sight.correct(id, { expected: ["mail__draft"] })).toMatchObject({ status: "joined" });
    expect([faults, (await sight.report()).labelled.turnAccuracy.total]).toEqual([[], 1]);
  });

  it("rejects a correction in an outage, and takes it once more afterwards", async () => {
    const { sight, gate } = await setUp();
    gate.script = hangUp;
    const { id } = await sendTurn(sight);
    await expect(sight.confirm(id)).rejects.toThrow("no answer from the collector");
    gate.script = undefined;
    expect(await sight.confirm(id)).toMatchObject({ status: "joined" });
  });

  it("reads a Retry-After date by the clock that wrote it", async () => {
    const gate = await gateway("");
    const theirs = Date.now() - 3_600_000;
    const headers = { date: new Date(theirs).toUTCString(), "retry-after": new Date(theirs + 120_000).toUTCString() };
    gate.script = ({ response }) => response.writeHead(503, headers).end();
    const store = new RemoteStore(gate.url);
    onTestFinished(() => store.close());
    await expect(store.open()).rejects.toThrow("answered 503");
    await expect(store.open()).rejects.toThrow(/asked to be left for another (?:1[0-2]|[6-9])\d s/);
  });

  it("waits longer than Retry-After says, by chance", async () => {
    const gate = await gateway("");
    gate.script = ({ response }) => response.writeHead(429, { "retry-after": "1" }).end();
    const store = new RemoteStore(gate.url);
    const random = vi.spyOn(Math, "random").mockReturnValue(0.9);
    onTestFinished(() => (random.mockRestore(), store.close()));
    for (let round = 0; round < 2; round++) await expect(store.open()).rejects.toThrow("answered 429");
    expect(gate.seen[1].at - gate.seen[0].at).toBeGreaterThan(1400);
  });
});

it("a fleet that failed in the same instant comes back spread over many seconds", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const [start, outage, returns] = [Date.now(), 120_000, []];
  for (let agent = 0; agent < 300; agent++) {
    const send = async () => {
      if (Date.now() - start < outage) throw new Error("down");
      returns.push(Math.floor((Date.now() - start - outage) / 1000));
    };
    new Queue(send, new Health(() => {}), { maxExchanges: 10, maxBytes: 1000 }).add({ exchange: {}, lists: [] });
  }
  await vi.advanceTimersByTimeAsync(outage + 30_001);
  const busiest = Math.max(...returns.map((second) => returns.filter((each) => each === second).length));
  expect([returns.length, busiest < 60]).toEqual([300, true]);
});

describe("a store in memory whose thread dies", () => {
  const tools = Array.from({ length: 1200 }, (_, index) => tool(`t${index}`));

  async function withThread() {
    const started = new Promise((resolve) => process.once("worker", resolve));
    const sight = newBuiltSight({ captureText: true });
    await sight.ready();
    return { sight, worker: await started };
  }

  const WHOLE = {
    report: { turns: 1, catalogues: [{ tools: 1200 }] },
    prompts: [expect.stringContaining("Does t1.")],
    warnings: [expect.stringContaining("thread failed")],
  };

  /** The judge is shown the definitions. */
  async function outcomeOf(sight) {
    for (let round = 0; round < 3; round++) await sight.flush();
    const [report, prompts] = [await sight.report(), []];
    await sight.judge({ client: (prompt) => (prompts.push(prompt), "{}") });
    return { report, prompts: [prompts.join()], warnings: sight.warnings };
  }

  it("between batches is given its catalogues again", async () => {
    const { sight, worker } = await withThread();
    await turn(sight, { tools, text: "t1", calls: ["t1"] });
    await sight.flush();
    await worker.terminate();
    await turn(sight, { tools, text: "t1", calls: ["t1"] });
    expect(await outcomeOf(sight)).toMatchObject(WHOLE);
  });

  it("between two steps of a hand-over gets the whole catalogue", async () => {
    const { sight, worker } = await withThread();
    // The answer to the last definitions is held back until the thread is gone, so that no call is there to fail.
    const post = worker.postMessage.bind(worker);
    const [answer] = worker.listeners("message");
    let [added, last] = [0, undefined];
    worker.postMessage = (question) => {
      if (question.args[0] === "addDefinitions" && ++added === 3) last = question.id;
      post(question);
    };
    worker.off("message", answer).on("message", (message) => {
      if (message.id !== last) return answer(message);
      worker.prependListener("exit", () => answer(message));
      void worker.terminate();
    });
    await turn(sight, { tools, text: "t1", calls: ["t1"] });
    expect([await outcomeOf(sight), added]).toMatchObject([WHOLE, 3]);
  });
});
