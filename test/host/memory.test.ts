import { setImmediate as tick } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { ANTHROPIC, mockProvider, recorded, succeeded } from "../support/mock-provider.js";
import { newSight } from "../support/sight.js";
import { URLS } from "../support/traffic.js";

const MESSAGES = URLS["anthropic.messages"];
const POST = { method: "POST", body: JSON.stringify(ANTHROPIC.request) };
const { events } = ANTHROPIC.reply("01MEMORY000");

const endless = (first) => async () =>
  new Response(new ReadableStream({ start: (controller) => controller.enqueue(Buffer.from(first)) }));

async function collectGarbage() {
  for (let round = 0; round < 3; round++) {
    await tick();
    globalThis.gc();
  }
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

describe("streams that never end", () => {
  it("level off, read or unread, and of 10,000 the rest are counted as expired", async () => {
    const sight = newSight();
    const tapped = sight.fetch(endless(events[0]));
    const abandon = async (count) => {
      for (let index = 0; index < count; index++) {
        const response = await tapped(MESSAGES, POST);
        if (index % 2 === 0) await response.body.getReader().read();
      }
      return recorded(sight);
    };
    const half = await abandon(5000);
    const all = await abandon(5000);
    expect(all.open).toBe(half.open);
    expect(all.dropped).toEqual({ expired: 10_000 - all.open });
    expect(sight.warnings).toEqual([expect.stringContaining("never read")]);
  });

  it("hold a bounded amount of text between them", async () => {
    const sight = newSight();
    const tapped = sight.fetch(endless(`{"content":"${"x".repeat(8_000_000)}`));
    for (let index = 0; index < 20; index++) await (await tapped(MESSAGES, POST)).body.getReader().read();
    const { open, dropped } = await recorded(sight);
    expect(open).toBeLessThanOrEqual(16);
    expect(dropped).toEqual({ expired: 20 - open });
  });

  it("expire with age, and can still be read by the app", async () => {
    let now = Date.now();
    const sight = newSight({ now: () => now });
    const response = await sight.fetch(async () => new Response(events.join("")))(MESSAGES, POST);
    now += 3 * 60 * 60 * 1000;
    await sight.flush();
    expect(await response.text()).toBe(events.join(""));
    expect(await recorded(sight)).toEqual({ ...succeeded(0), dropped: { expired: 1 } });
  });

  it("free their connection once the app lets go of them unread", async () => {
    const [provider, sight] = [await mockProvider(), newSight()];
    provider.next((call) => call.write(events[0]));
    await sight
      .fetch()(`${provider.url}/v1/messages`, POST)
      .then(() => undefined);
    const isClosed = () => collectGarbage().then(() => provider.calls[0].response.closed);
    await expect.poll(isClosed, { timeout: 60_000 }).toBe(true);
  });
});

describe("an open stream", () => {
  it.each([
    ["bytes", () => new TextEncoder().encode(POST.body), (body) => [MESSAGES, { ...POST, body }]],
    ["options", () => ({ ...POST }), (init) => [MESSAGES, init]],
    ["Request", () => new Request(MESSAGES, POST), (request) => [request]],
  ])("does not keep the request's %s alive", async (_title, make, argumentsFor) => {
    const sight = newSight();
    const send = () => {
      const part = make();
      return [new WeakRef(part), sight.fetch(endless(events[0]))(...argumentsFor(part))];
    };
    const [reference, pending] = send();
    const reader = (await pending).body.getReader();
    await reader.read();
    expect((await recorded(sight)).open).toBe(1);
    await collectGarbage();
    expect(reference.deref()).toBeUndefined();
    await reader.cancel();
  });

  it.each([false, true])("does not keep the request's text alive, with captureText %s", async (captureText) => {
    const sight = newSight({ captureText });
    const tapped = sight.fetch(endless(events[0]));
    const send = (index) => {
      const messages = [{ role: "user", content: `${index} ${"word ".repeat(400_000)}` }];
      return tapped(MESSAGES, { ...POST, body: JSON.stringify({ ...ANTHROPIC.request, messages }) });
    };
    await recorded(sight);
    const before = await collectGarbage();
    const responses = [];
    for (let index = 0; index < 20; index++) responses.push(await send(index));
    expect((await recorded(sight)).open).toBe(20);
    // The bodies come to 40 MB.
    expect((await collectGarbage()) - before).toBeLessThan(15_000_000);
    expect(responses).toHaveLength(20);
  });
});
