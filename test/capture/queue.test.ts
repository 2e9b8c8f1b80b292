import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Queue } from "../../src/capture/queue.js";
import { ToolList } from "../../src/providers/tool-list.js";
import { Health } from "../../src/support/health.js";

function setUp(limits = {}) {
  const store = { down: false, batches: [], ids: [] };
  const warnings = [];
  const health = new Health((message) => warnings.push(message));
  const send = async (batch) => {
    if (store.down || batch.exchanges.some((json) => json.includes("poison"))) throw new Error("down");
    store.batches.push(batch);
    store.ids.push(...batch.exchanges.map((json) => JSON.parse(json).id));
  };
  const queue = new Queue(send, health, { maxExchanges: 10_000, maxBytes: 1_000_000, ...limits });
  onTestFinished(() => queue.close());
  let offered = 0;
  const offer = (count, { text = "", lists = [] } = {}) => {
    for (let index = 0; index < count; index++) queue.add({ exchange: { id: offered++, text }, lists });
  };
  return { queue, store, warnings, offer, dropped: () => Object.fromEntries(health.dropped) };
}

const bigCatalogue = () => new ToolList([{ name: "big", deferred: true, description: "x".repeat(5000) }], "app");

describe("the queue", () => {
  it("drops the newest when it is full by count, with one warning", async () => {
    const { queue, store, warnings, offer, dropped } = setUp({ maxExchanges: 3 });
    offer(10);
    await queue.flush();
    expect([store.ids, dropped()]).toEqual([[0, 1, 2], { queue_full: 7 }]);
    expect(warnings).toHaveLength(1);
  });

  it.each(["x", "語"])("holds no more bytes than its limit, of text such as %s", async (letter) => {
    const { queue, store, offer, dropped } = setUp({ maxBytes: 10_000 });
    offer(20, { text: letter.repeat(1000) });
    await queue.flush();
    expect(Buffer.byteLength(store.batches[0].exchanges.join(""))).toBeLessThanOrEqual(10_000);
    expect(store.ids.length + dropped().queue_full).toBe(20);
    expect(queue.size).toEqual({ exchanges: 0, bytes: 0 });
  });

  it("counts and sends a catalogue once, however many exchanges use it", async () => {
    const { queue, store, offer, dropped } = setUp({ maxBytes: 8000 });
    const lists = [bigCatalogue()];
    for (let round = 0; round < 2; round++) {
      offer(50, { lists });
      await queue.flush();
    }
    expect(store.batches.map(({ catalogues }) => catalogues.length)).toEqual([1, 0]);
    expect([store.ids.length, dropped(), queue.size.bytes]).toEqual([100, {}, 0]);
  });

  it("sends a catalogue again after a failure, since the store may have started afresh", async () => {
    const { queue, store, offer } = setUp();
    const lists = [bigCatalogue()];
    for (const down of [false, true, false]) {
      store.down = down;
      offer(1, { lists });
      await queue.flush();
    }
    expect(store.batches.map(({ catalogues }) => catalogues.length)).toEqual([1, 1, 0]);
  });

  it("retries by itself, and keeps the order", async () => {
    const { queue, store, offer } = setUp();
    store.down = true;
    offer(1200);
    await queue.flush();
    store.down = false;
    await expect.poll(() => store.ids.length, { timeout: 60_000 }).toBe(1200);
    expect(store.ids).toEqual([...store.ids.keys()]);
  });

  it.each([
    ["keeps all through an outage of hours", "", [0, 1, 2, 3], {}],
    [
      "gives up on a batch that still fails after ten minutes, once others go through",
      "poison",
      [2, 3],
      { store_error: 2 },
    ],
  ])("%s", async (_title, text, stored, lost) => {
    const { queue, store, offer, dropped } = setUp();
    vi.useFakeTimers({ toFake: ["performance"] });
    onTestFinished(() => vi.useRealTimers());
    store.down = true;
    offer(2, { text });
    await queue.flush();
    offer(2);
    for (let hour = 0; hour < 5; hour++) {
      vi.advanceTimersByTime(3_600_000);
      await queue.flush();
    }
    expect(dropped()).toEqual({});
    store.down = false;
    for (let round = 0; round < 3; round++) await queue.flush();
    expect([store.ids.toSorted((a, b) => a - b), dropped()]).toEqual([stored, lost]);
  });

  it("accounts for every exchange through outages and closing, with one warning for each outage", async () => {
    const { queue, store, warnings, offer, dropped } = setUp({ maxExchanges: 10 });
    for (const down of [true, true, true, false, false, true, true]) {
      store.down = down;
      if (!down) await queue.flush();
      offer(7);
      await queue.flush();
    }
    expect(warnings).toHaveLength(2);
    queue.close();
    offer(1);
    expect([store.ids.length, dropped()]).toEqual([24, { queue_full: 15, store_error: 10, closed: 1 }]);
  });
});
