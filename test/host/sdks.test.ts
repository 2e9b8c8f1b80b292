import { describe, expect, it } from "vitest";
import { ANTHROPIC, APIS, failed, mockProvider, recorded, succeeded } from "../support/mock-provider.js";
import { newSight } from "../support/sight.js";

// An unhandled rejection anywhere fails the run, so every test here also checks that there is none.

async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

const describeError = (error) =>
  error instanceof Error
    ? { kind: error.constructor, message: error.message, status: error.status, cause: describeError(error.cause) }
    : error;
const failureOf = (promise) => promise.then(() => "no failure", describeError);

/** Runs `use` on a plain client and on a wrapped one. The app and the provider must see the same both times. */
async function compare(api, use, options = {}) {
  const provider = await mockProvider();
  const sight = newSight();
  const run = async (wrap) => {
    const client = wrap(api.client(provider.url, options));
    const resource = api.resource(client);
    const create = (more, settings) => resource.create({ ...api.request, ...more }, settings);
    const result = await use({ client, resource, create, provider });
    return { result, sent: provider.calls.splice(0).map(({ url, headers, body }) => ({ url, headers, body })) };
  };
  const plain = await run((client) => client);
  const wrapped = await run(sight.wrap);
  expect(wrapped).toEqual(plain);
  const seen = await recorded(sight);
  expect(sight.warnings).toEqual([]);
  return { result: wrapped.result, seen };
}

const STREAM = { stream: true };
const firstEventOnly = (call) => call.write(call.events[0]);

describe.each(APIS)("a wrapped client of $name", (api) => {
  const { events, json } = api.reply("01MOCK00000000");

  it("returns the same reply and request id", async () => {
    const { result, seen } = await compare(api, async ({ create }) => {
      const reply = await create();
      return { reply, requestId: Reflect.get(reply, "_request_id") };
    });
    expect(result).toMatchObject({ reply: json, requestId: "req_1" });
    expect(seen).toEqual(succeeded(1));
  });

  it("keeps withResponse()", async () => {
    const { result, seen } = await compare(api, async ({ create }) => {
      const { data, response, request_id } = await create().withResponse();
      return { data, request_id, status: response.status, used: response.bodyUsed };
    });
    expect(result).toMatchObject({ data: json, status: 200, used: true });
    expect(seen).toEqual(succeeded(1));
  });

  it("gives asResponse() an unread body, its url and headers, and clones with the same", async () => {
    const { result, seen } = await compare(api, async ({ create }) => {
      const response = await create().asResponse();
      const read = async (each) => {
        const { url, ok, status, statusText, type, redirected, bodyUsed } = each;
        const fields = { url, ok, status, statusText, type, redirected, bodyUsed, headers: [...each.headers] };
        const frozen = await failureOf((async () => each.headers.set("x", "y"))());
        return { ...fields, frozen, real: each instanceof Response, keys: Object.keys(each), json: await each.json() };
      };
      const clone = response.clone();
      return [await read(clone), await read(response), await failureOf(response.text())];
    });
    expect(result[1]).toMatchObject({ url: expect.stringContaining(api.path), bodyUsed: false, json });
    expect(result[2].kind).toBe(TypeError);
    expect(seen).toEqual(succeeded(1));
  });

  it("lets the app read into its own buffer", async () => {
    const { result, seen } = await compare(api, async ({ create }) => {
      const reader = (await create(STREAM).asResponse()).body.getReader({ mode: "byob" });
      const pieces = [];
      for (;;) {
        const { done, value } = await reader.read(new Uint8Array(7));
        if (done) return Buffer.concat(pieces).toString();
        pieces.push(value);
      }
    });
    expect(result).toBe(events.join(""));
    expect(seen).toEqual(succeeded(1));
  });

  it("keeps the stream helper and its on()", async () => {
    const { result, seen } = await compare(api, async ({ resource }) => {
      const heard = [];
      const stream = resource.stream(api.request).on(api.helper.event, (event) => heard.push(JSON.stringify(event)));
      return { final: await stream[api.helper.final](), heard };
    });
    expect(result.final.id).toBe(json.id);
    expect(result.heard.length).toBeGreaterThan(2);
    expect(seen).toEqual(succeeded(1));
  });

  it("keeps parse()", async () => {
    const { result, seen } = await compare(api, ({ resource }) =>
      resource.parse({ ...api.request, ...api.structured }),
    );
    expect(JSON.stringify(result)).toContain('{"city":"Bern"}');
    expect(seen).toEqual(succeeded(1));
  });

  it("keeps buildURL()", async () => {
    const { result } = await compare(api, ({ client }) => client.buildURL("/things", { page: 2 }));
    expect(result).toMatch(/\/things\?page=2$/);
  });

  it("keeps a stream's tee()", async () => {
    const { result, seen } = await compare(api, async ({ create }) =>
      Promise.all((await create(STREAM)).tee().map(collect)),
    );
    expect(result[0].length).toBeGreaterThan(2);
    expect(result[1]).toEqual(result[0]);
    expect(seen).toEqual(succeeded(1));
  });

  it("keeps a stream's toReadableStream()", async () => {
    const { result, seen } = await compare(api, async ({ create }) =>
      new Response((await create(STREAM)).toReadableStream()).text(),
    );
    expect(result).toContain("get_weather");
    expect(seen).toEqual(succeeded(1));
  });

  it("hands over each event before the next is sent", async () => {
    const { result, seen } = await compare(api, async ({ create, provider }) => {
      provider.next(firstEventOnly);
      const unsent = events.slice(1);
      const received = [];
      for await (const event of await create(STREAM)) {
        received.push(event);
        const [call] = provider.calls;
        if (unsent.length > 0) await call.write(unsent.shift());
        if (unsent.length === 0) call.response.end();
      }
      return received;
    });
    expect(result).toHaveLength(events.filter((event) => !event.includes("[DONE]")).length);
    expect(seen).toEqual(succeeded(1));
  });

  it("closes upstream on an early break, and counts the exchange as aborted", async () => {
    const { seen } = await compare(api, async ({ create, provider }) => {
      provider.next(firstEventOnly);
      for await (const event of await create(STREAM)) if (event) break;
      await provider.calls[0].closed;
    });
    expect(seen).toEqual(failed("aborted"));
  });

  it("stops at controller.abort() in mid-stream", async () => {
    const { seen } = await compare(api, async ({ create, provider }) => {
      provider.next(firstEventOnly);
      const stream = await create(STREAM);
      const read = async () => {
        for await (const event of stream) if (event) stream.controller.abort();
      };
      return [await failureOf(read()), await provider.calls[0].closed];
    });
    expect(seen).toEqual(failed("aborted"));
  });

  it("counts a stream that is aborted before its first read", async () => {
    const { seen } = await compare(api, async ({ create, provider }) => {
      provider.next(firstEventOnly);
      (await create(STREAM)).controller.abort();
      await provider.calls[0].closed;
    });
    expect(seen).toEqual(failed("aborted"));
  });

  it("gives the same error for an abort with a string, before the reply", async () => {
    const { result, seen } = await compare(api, ({ create, provider }) => {
      const controller = new AbortController();
      provider.next(() => controller.abort("the user left"));
      return failureOf(create({}, { signal: controller.signal }));
    });
    expect(result.kind.name).toBe("APIUserAbortError");
    expect(seen).toEqual(failed("aborted"));
  });

  it("ends the same way for an abort with a string, in mid-stream", async () => {
    const { seen } = await compare(api, async ({ resource, provider }) => {
      provider.next(firstEventOnly);
      const controller = new AbortController();
      const stream = resource.stream(api.request, { signal: controller.signal });
      return failureOf(stream.on(api.helper.event, () => controller.abort("the user left")).done());
    });
    expect(seen).toEqual(failed("aborted"));
  });

  it("gives the same error for a time-out", async () => {
    const hang = (_url, { signal }) =>
      new Promise((_resolve, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    const { result, seen } = await compare(api, ({ create }) => failureOf(create()), { fetch: hang, timeout: 1 });
    expect(result.kind.name).toBe("APIConnectionTimeoutError");
    expect(seen).toEqual(failed("aborted"));
  });

  it("gives the same error for an error event in mid-stream", async () => {
    const { result, seen } = await compare(api, async ({ create, provider }) => {
      provider.next((call) => firstEventOnly(call).then(() => call.response.end(api.errorEvent)));
      return failureOf(collect(await create(STREAM)));
    });
    expect(result.message).toContain("Overloaded");
    expect(seen).toEqual(failed("stream_error"));
  });

  it("gives the same error when the connection breaks in mid-stream", async () => {
    const { result, seen } = await compare(api, async ({ create, provider }) => {
      provider.next(firstEventOnly);
      const read = async () => {
        for await (const event of await create(STREAM)) if (event) provider.calls[0].response.destroy();
      };
      return failureOf(read());
    });
    expect(result).toHaveProperty("message");
    expect(seen).toEqual(failed("network"));
  });

  it("gives the same error for a refused request", async () => {
    const { result, seen } = await compare(api, ({ create, provider }) => {
      provider.next((call) => call.refuse(400));
      return failureOf(create());
    });
    expect(result).toMatchObject({ status: 400, message: expect.stringContaining("Overloaded") });
    expect(seen).toEqual(failed("http_400"));
  });

  it("retries when its fetch throws, and passes on that very error", async () => {
    const cause = new Error("no route");
    const options = { fetch: () => Promise.reject(cause), maxRetries: 1 };
    const use = ({ create }) => create().catch((error) => [error.constructor.name, error.cause === cause]);
    const { result, seen } = await compare(api, use, options);
    expect(result).toEqual(["APIConnectionError", true]);
    expect(seen).toEqual(failed("network", 2));
  });

  it("counts a retried 529 as one failure and one call", async () => {
    const { seen } = await compare(api, ({ create, provider }) => {
      provider.next((call) => call.refuse(529));
      return create({}, { maxRetries: 1 });
    });
    expect(seen).toEqual({ ...succeeded(1), exchanges: 2, failed: { http_529: 1 } });
  });

  it("records nothing of other endpoints", async () => {
    const { result, seen } = await compare(api, async ({ client }) => (await client.models.list()).data);
    expect(result).toEqual([]);
    expect(seen).toEqual(succeeded(0));
  });
});

describe("a wrapped Anthropic client", () => {
  it("records the beta client, and not the counting of tokens", async () => {
    const { seen } = await compare(ANTHROPIC, async ({ client }) => {
      const request = { ...ANTHROPIC.request, betas: ["some-flag"] };
      return [
        await client.beta.messages.create(request),
        await client.beta.messages.stream(request).finalMessage(),
        await client.messages.countTokens(ANTHROPIC.request),
      ];
    });
    expect(seen).toEqual(succeeded(2));
  });
});
