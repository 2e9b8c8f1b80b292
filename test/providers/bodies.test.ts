import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  assistant,
  chatTool,
  clientSearch,
  completion,
  completionEvents,
  deferredFn,
  functionCall,
  namespace,
  output,
  pathSearch,
  response,
  responseEvents,
  said,
  TOOL_SEARCH,
  toolCall,
  toolMessage,
  user,
} from "../support/openai.js";
import { newSight, sample } from "../support/sight.js";
import { chunked, messageEvents, sse } from "../support/sse.js";
import { BM25, DONE, deferred, message, play, references, result, search, URLS, use } from "../support/traffic.js";
import { names, onlyTurn, signalsOf, turnsOf } from "./helpers.js";

const INPUT = { city: "東京 🌧" };
const SECRET = "hunter2";
const CRM = namespace("crm", [deferredFn("list")]);
const [found, listed, looked] = [use("find"), functionCall("list"), toolCall("find")];

const FORMATS = [
  {
    api: "anthropic.messages",
    request: {
      mcp_servers: [{ name: "git", authorization_token: SECRET }],
      tools: [BM25, deferred("weather"), { type: "mcp_toolset", mcp_server_name: "git", configs: { log: {} } }],
      messages: [
        user("Hi"),
        { role: "assistant", content: [found] },
        user([result(found, references(["git_log"]))]),
        { role: "assistant", content: [DONE] },
        user("Rain?"),
      ],
    },
    reply: message([DONE, ...search(["weather"], INPUT.city), use("weather", INPUT)]),
    eventsOf: messageEvents,
    error: { type: "error", error: { type: "overloaded_error" } },
  },
  {
    api: "openai.responses",
    request: {
      tools: [TOOL_SEARCH, deferredFn("weather"), CRM, { type: "mcp", server_label: "git", headers: { key: SECRET } }],
      input: [user("Hi"), ...clientSearch([CRM]), listed, output(listed), said(), user("Rain?")],
    },
    reply: response([
      ...pathSearch([deferredFn("weather")]),
      functionCall("weather", { arguments: JSON.stringify(INPUT) }),
    ]),
    eventsOf: responseEvents,
    error: { type: "error", error: { code: "server_error" } },
  },
  {
    api: "openai.chat",
    request: {
      user: SECRET,
      tools: [chatTool("find"), chatTool("weather")],
      messages: [
        user("Hi"),
        assistant([looked]),
        toolMessage(looked, '["weather"]'),
        assistant("Hello."),
        user("Rain?"),
      ],
    },
    reply: completion([toolCall("weather", JSON.stringify(INPUT))]),
    eventsOf: completionEvents,
    error: { error: { code: "server_error" } },
  },
];

function pathsIn(value, path = []) {
  const inner = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return [path, ...inner.flatMap(([key, each]) => pathsIn(each, [...path, key]))];
}

function replaced(value, [key, ...rest], junk) {
  if (key === undefined) return junk;
  if (typeof value !== "object" || value === null) return value;
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: replaced(value[key], rest, junk) });
}

const JUNK = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(undefined, "", "\0", "\ud800", "__proto__", "*", -1, [null], [{}]),
);
const mangled = (value) =>
  fc
    .array(fc.tuple(fc.constantFrom(...pathsIn(value).slice(1)), JUNK), { minLength: 1, maxLength: 5 })
    .map((edits) => edits.reduce((whole, [path, junk]) => replaced(whole, path, junk), value));

describe.each(FORMATS)("$api bodies", ({ api, request, reply, eventsOf, error }) => {
  const url = URLS[api];
  const events = eventsOf(reply);

  it("read the same cut at every byte, with CRLF and trailing spaces, as whole", async () => {
    const [whole, cut] = [0, 1].map(() => newSight({ captureText: true, now: () => 0 }));
    const text = sse(events, "\r\n").replace(/^data: .*/gm, "$&  ");
    await play(whole, request, reply, { url });
    expect(
      await play(
        cut,
        request,
        chunked(text, () => 1),
        { url },
      ),
    ).toBe(text);
    expect(await onlyTurn(cut)).toEqual(await onlyTurn(whole));
    expect((await onlyTurn(cut)).calls).toEqual([{ name: "weather", arguments: JSON.stringify(INPUT) }]);
  });

  it("need no blank line after the last event", async () => {
    const sight = newSight();
    await play(sight, request, sse(events).trimEnd(), { url });
    expect(names((await onlyTurn(sight)).calls)).toEqual(["weather"]);
  });

  it("that failed are counted by cause, and make no turn", async () => {
    const sight = newSight();
    await play(sight, request, error, { url, status: 400 });
    await play(sight, request, error, { url });
    await play(sight, request, sse([...events.slice(0, 3), error]), { url });
    await play(sight, request, sse(events.slice(0, -4)), { url });
    await play(sight, request, "<html>Sign in</html>", { url });
    expect((await signalsOf(sight)).failures).toEqual({
      http_400: 1,
      provider_error: 1,
      stream_error: 1,
      truncated: 1,
      unreadable: 1,
    });
    expect(await turnsOf(sight)).toEqual([]);
  });

  it("leave no text behind by default, and no secret", async () => {
    const sight = newSight();
    await play(sight, request, reply, { url });
    const all = JSON.stringify([await onlyTurn(sight), await sight.report(), await sight.metrics()]);
    expect(all).toContain("weather");
    expect(all).not.toMatch(new RegExp(`Rain|東京|${SECRET}`));
  });

  it("are never dropped, however they are mangled", async () => {
    const sight = newSight({ captureText: true, searchTools: ["find"] });
    const bodies = fc.oneof(
      mangled(reply),
      mangled(events).map((all) => sse(all.map((event) => event ?? ""))),
    );
    const calls = fc.sample(fc.tuple(mangled(request), bodies), { seed: 7, numRuns: 300 });
    for (const [index, [asked, answer]] of calls.entries()) {
      const text = typeof answer === "string" ? answer : JSON.stringify(answer);
      await play(sight, asked, text.replaceAll(reply.id, `${reply.id}${index}`), { url });
    }
    // A few share a mangled id, and count as repeats.
    expect((await signalsOf(sight)).exchanges).toBeGreaterThan(0.9 * calls.length);
    expect(sample(await sight.metrics(), "toolsight_dropped_exchanges_total")).toBe(0);
    expect(sight.warnings).toEqual([]);
  });
});

describe("an Anthropic stream", () => {
  async function turnOf(events) {
    const sight = newSight();
    await play(sight, { messages: [user("Go")] }, sse(events));
    return onlyTurn(sight);
  }

  it("can hold a whole call in message_start and nowhere else", async () => {
    const events = [{ type: "message_start", message: message([use("clock")]) }, { type: "message_stop" }];
    expect(names((await turnOf(events)).calls)).toEqual(["clock"]);
  });

  it("drops a block that closes incomplete, whose index a fallback then reuses", async () => {
    const [start, ...rest] = messageEvents(message([{ type: "fallback" }, use("clock")]));
    const cutOff = [
      { type: "content_block_start", index: 0, content_block: use("weather") },
      { type: "content_block_stop", index: 0, incomplete: true },
    ];
    expect(names((await turnOf([start, ...cutOff, ...rest])).calls)).toEqual(["clock"]);
  });

  it("gives usage as running totals, in which null changes nothing", async () => {
    const events = messageEvents(message([DONE], { usage: { input_tokens: 699, cache_read_input_tokens: 30 } }));
    events.at(-2).usage = { input_tokens: 1630, output_tokens: 50, cache_read_input_tokens: null };
    expect((await turnOf(events)).usage).toMatchObject({ input: 1660, output: 50, cacheRead: 30 });
  });
});

describe("an OpenAI stream", () => {
  async function callsOf(api, events) {
    const sight = newSight({ captureText: true });
    await play(sight, { input: "Go", messages: [user("Go")] }, sse(events), { url: URLS[api] });
    return names((await onlyTurn(sight)).calls);
  }

  it("keeps the order of items that end out of order", async () => {
    const [created, addA, endA, addB, endB, completed] = responseEvents(
      response([functionCall("a"), functionCall("b")]),
    );
    expect(await callsOf("openai.responses", [created, addA, addB, endB, endA, completed])).toEqual(["a", "b"]);
  });

  it("keeps apart calls that share an index, and ignores further choices", async () => {
    const chunk = (name, index = 0) => ({
      choices: [{ index, delta: { tool_calls: [{ index: 0, ...toolCall(name) }] } }],
    });
    expect(await callsOf("openai.chat", [chunk("a"), chunk("other", 1), chunk("b"), "[DONE]"])).toEqual(["a", "b"]);
  });

  it("keeps a call whose arguments are nested without end", async () => {
    const call = toolCall("a", "[".repeat(50_000) + "]".repeat(50_000), "call_0");
    expect(await callsOf("openai.chat", completionEvents(completion([call])))).toEqual(["a"]);
  });
});

it.each([
  ["/v1/messages?beta=true", 1],
  ["/gateway/anthropic/v1/messages", 1],
  ["/v1/messages/count_tokens", 0],
  ["/v1/messages/batches", 0],
  ["/v1/responses/input_tokens", 0],
])("a POST to %s makes %i exchanges", async (path, exchanges) => {
  const sight = newSight();
  await play(sight, { messages: [user("Hi")] }, message([DONE]), { url: `http://127.0.0.1${path}` });
  expect((await signalsOf(sight)).exchanges).toBe(exchanges);
});
