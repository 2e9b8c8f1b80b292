import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { setImmediate as tick } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import { ANTHROPIC, failed, mockProvider, recorded, succeeded } from "../support/mock-provider.js";
import { newSight } from "../support/sight.js";
import { URLS } from "../support/traffic.js";

const MESSAGES = URLS["anthropic.messages"];
const BODY = JSON.stringify(ANTHROPIC.request);
const POST = { method: "POST", body: BODY };
const { events, json } = ANTHROPIC.reply("01FETCH0000");
const bytes = (value) => new TextEncoder().encode(value);

describe("a request to fetch()", () => {
  it.each([
    ["a URL", (url) => [new URL(url), POST]],
    ["a Request", (url) => [new Request(url, POST)]],
    ["a Request with another body", (url) => [new Request(url, { method: "POST", body: "{}" }), { body: BODY }]],
    ["a Buffer", (url) => [url, { method: "post", body: Buffer.from(BODY) }]],
    ["an ArrayBuffer", (url) => [url, { ...POST, body: bytes(BODY).buffer }]],
    ["a DataView", (url) => [url, { ...POST, body: new DataView(bytes(BODY).buffer) }]],
    ["a Blob", (url) => [url, { ...POST, body: new Blob([BODY]) }]],
  ])("given as %s arrives whole, and is read", async (_title, argumentsFor) => {
    const [provider, sight] = [await mockProvider(), newSight({ captureText: true })];
    await (await sight.fetch()(...argumentsFor(`${provider.url}/v1/messages`))).json();
    expect(provider.calls[0].body).toBe(BODY);
    expect((await sight.turns()).items).toMatchObject([{ text: "Where is it sunny?" }]);
  });

  it.each([
    ["web stream", () => new Blob([BODY]).stream()],
    ["Node stream", () => Readable.from([Buffer.from(BODY)])],
  ])("with a %s as its body arrives whole, and its reply is recorded", async (_title, body) => {
    const [provider, sight] = [await mockProvider(), newSight()];
    await (await sight.fetch()(`${provider.url}/v1/messages`, { ...POST, body: body(), duplex: "half" })).json();
    expect(provider.calls[0].body).toBe(BODY);
    expect(await recorded(sight)).toEqual(succeeded(1));
  });

  it.each([
    [["http://127.0.0.1/v1/files", POST]],
    [["http://127.0.0.1/v1/messages/count_tokens", POST]],
    [["http://127.0.0.1/other?next=/v1/messages", POST]],
    [[MESSAGES]],
    [[undefined]],
    [[null, null]],
  ])("that is no model call passes untouched: %j", async (args) => {
    const sight = newSight();
    const pending = Promise.resolve(new Response("ok"));
    const inner = vi.fn<typeof fetch>(() => pending);
    expect(sight.fetch(inner)(...args)).toBe(pending);
    expect(inner.mock.calls).toEqual([args]);
    expect(await recorded(sight)).toEqual(succeeded(0));
  });
});

describe("a failure of fetch()", () => {
  it("is thrown as the same object, at once if that is how it came", async () => {
    const sight = newSight();
    const error = new Error("bad options");
    const tapped = sight.fetch(() => {
      throw error;
    });
    expect(() => tapped(MESSAGES, POST)).toThrow(error);
    expect(await recorded(sight)).toEqual(failed("network"));
  });

  describe.each([
    ["a string", "the user left"],
    ["an error", new Error("the user left")],
  ])("by an abort with %s", (_title, reason) => {
    it.each([1, 2])("counts once for each call that shares the signal, through %i layers", async (layers) => {
      const [provider, sight] = [await mockProvider(), newSight()];
      const controller = new AbortController();
      provider.next(...Array.from({ length: 3 }, () => () => provider.calls.length === 3 && controller.abort(reason)));
      const tapped = layers === 1 ? sight.fetch() : sight.fetch(sight.fetch());
      const call = () => tapped(`${provider.url}/v1/messages`, { ...POST, signal: controller.signal });
      for (const outcome of await Promise.allSettled([call(), call(), call()])) expect(outcome.reason).toBe(reason);
      expect(await recorded(sight)).toEqual(failed("aborted", 3));
    });

    it("reaches a reader in mid-stream as it would have", async () => {
      const [provider, sight] = [await mockProvider(), newSight()];
      const abortedRead = async (send) => {
        const controller = new AbortController();
        provider.next((call) => call.write(events[0]));
        const response = await send(`${provider.url}/v1/messages`, { ...POST, signal: controller.signal });
        const reader = response.body.getReader();
        await reader.read();
        controller.abort(reason);
        return reader.read().catch((error) => error);
      };
      expect(await abortedRead(sight.fetch())).toBe(await abortedRead(fetch));
      expect(await recorded(sight)).toEqual(failed("aborted"));
    });
  });
});

describe("a response of fetch()", () => {
  const answering = (sight, response) => sight.fetch(async () => response)(MESSAGES, POST);

  it("is not read ahead of the app, and passes a cancel upstream with its reason", async () => {
    const sight = newSight();
    const source = {
      pull: vi.fn<(controller) => void>((controller) => controller.enqueue(bytes(events[0]))),
      cancel: vi.fn<() => void>(),
    };
    const response = await answering(sight, new Response(new ReadableStream(source, { highWaterMark: 0 })));
    const reader = response.body.getReader();
    for (const reads of [0, 1, 2]) {
      await sight.flush();
      expect(source.pull).toHaveBeenCalledTimes(reads);
      await reader.read();
    }
    await reader.cancel("enough");
    expect(source.cancel).toHaveBeenCalledExactlyOnceWith("enough");
    expect(await recorded(sight)).toEqual(failed("aborted"));
  });

  it("is recorded whole when the app stops at the last event", async () => {
    const sight = newSight();
    const body = new ReadableStream({ start: (controller) => controller.enqueue(bytes(events.join(""))) });
    await (await answering(sight, new Response(body))).body.getReader().read();
    expect(await recorded(sight)).toEqual(succeeded(1));
  });

  it("leaves alone the memory that its chunks share", async () => {
    const whole = bytes(events.join(""));
    const body = ReadableStream.from([whole.subarray(0, 9), whole.subarray(9, 9), whole.subarray(9)]);
    expect(await (await answering(newSight(), new Response(body))).text()).toBe(events.join(""));
    expect(whole).toEqual(bytes(events.join("")));
  });

  it("keeps what the inner fetch added to it", async () => {
    const response = await answering(newSight(), Object.assign(Response.json(json), { fromCache: true }));
    expect(response.fromCache).toBe(true);
  });

  it("is recorded with a status text that the Response constructor refuses", async () => {
    const [provider, sight] = [await mockProvider(), newSight()];
    const statusText = Buffer.from("成功").toString("latin1");
    const send = async (through) => {
      provider.next((call) => call.response.writeHead(200, statusText).end(Buffer.from(JSON.stringify(json))));
      const response = await through(`${provider.url}/v1/messages`, POST);
      return [response.statusText, await response.json()];
    };
    expect(await send(sight.fetch())).toEqual(await send(fetch));
    expect(await recorded(sight)).toEqual(succeeded(1));
  });

  it.each([
    ["no body", () => new Response(null, { status: 204 }), ""],
    ["a page of HTML", () => new Response("<html>Sign in</html>"), "<html>Sign in</html>"],
    ["only a text() method", () => ({ ok: true, text: async () => "stub" }), "stub"],
  ])("with %s reaches the app, and counts as unreadable", async (_title, response, expected) => {
    const sight = newSight();
    expect(await (await answering(sight, response())).text()).toBe(expected);
    expect(await recorded(sight)).toEqual(failed("unreadable"));
  });

  it("whose chunks are not bytes fails as it would have, and is not left open", async () => {
    const sight = newSight();
    const response = await answering(sight, new Response(ReadableStream.from([1, 2])));
    await expect(response.text()).rejects.toThrow(TypeError);
    expect(await recorded(sight)).toEqual(failed("network"));
  });

  describe("whose body is a Node stream", () => {
    const nodeResponse = () => ({ ok: true, status: 200, body: Readable.from(events.map((it) => Buffer.from(it))) });

    it("is handed back itself, does not flow until the app reads, and is recorded", async () => {
      const [sight, response] = [newSight(), nodeResponse()];
      expect(await answering(sight, response)).toBe(response);
      await tick();
      expect(response.body.readableFlowing).toBeNull();
      expect(await text(response.body)).toBe(events.join(""));
      expect(await recorded(sight)).toEqual(succeeded(1));
    });

    it("counts as aborted on an early break", async () => {
      const sight = newSight();
      for await (const chunk of (await answering(sight, nodeResponse())).body) if (chunk) break;
      expect(await recorded(sight)).toEqual(failed("aborted"));
    });
  });
});
