import { GoogleGenAI } from "@google/genai";
import { describe, expect, it } from "vitest";
import { newSight } from "../support/sight.js";
import { newId, play, URLS } from "../support/traffic.js";

const url = URLS["gemini.generate"];
const sse = (events) => events.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`).join("");
const user = (...parts) => ({ role: "user", parts });
const model = (...parts) => ({ role: "model", parts });
const reply = (parts, finishReason = "STOP") => ({ candidates: [{ content: model(...parts), finishReason }] });
const call = (name, args = {}) => ({ functionCall: { name, args } });
const answer = (name, response) => ({ functionResponse: { name, response } });
const declaring = (...functionDeclarations) => [{ functionDeclarations }];
const HELLO = user({ text: "Hello." });

async function turnsOf(exchanges, options = {}) {
  const sight = newSight({ captureText: true });
  for (const [request, response] of exchanges) await play(sight, request, response, { url, ...options });
  return { ...(await sight.report()), turns: (await sight.turns()).items.toReversed() };
}

describe("Gemini's generateContent", () => {
  it("pairs results with calls that have no ids, by name, and takes the model from the path", async () => {
    const tools = declaring({ name: "search_tools" }, { name: "clock" });
    const calls = [call("clock"), call("search_tools", { query: "mail" })];
    const results = [answer("search_tools", { output: '["send"]' }), answer("clock", { error: "stopped" })];
    const { turns } = await turnsOf([
      [{ tools, contents: [HELLO] }, reply(calls)],
      [{ tools, contents: [HELLO, ...calls.map((each) => model(each)), user(...results)] }, reply([{ text: "Hi." }])],
    ]);
    expect(turns).toMatchObject([
      {
        model: "test-model",
        searches: [{ query: "mail", results: [{ name: "send" }] }],
        calls: [{ name: "clock", failed: true }],
      },
    ]);
  });

  it("reads a request in snake case, with single values for lists", async () => {
    const tools = [{ function_declarations: { name: "clock" } }, { google_search: {} }];
    const tool_config = { function_calling_config: { mode: "any", allowed_function_names: ["clock"] } };
    const { turns, catalogues } = await turnsOf([
      [{ tools, tool_config, contents: { parts: { text: "Time?" } } }, reply([call("clock")])],
    ]);
    expect(turns).toMatchObject([{ text: "Time?", flags: ["forced", "under_way"] }]);
    expect(catalogues).toMatchObject([{ tools: 2 }]);
  });

  it("checks arguments against a schema in OpenAPI's dialect", async () => {
    const properties = { type: { type: "STRING", nullable: true }, size: { type: "INTEGER", enum: ["1", "2"] } };
    const tools = declaring({ name: "box", parameters: { type: "OBJECT", properties } });
    const { turns } = await turnsOf([
      [{ tools, contents: [HELLO] }, reply([call("box", { type: null, size: 2 }), call("box", { type: 7 })])],
    ]);
    expect(turns[0].calls.map((each) => each.invalidArguments)).toEqual([undefined, true]);
  });

  it.each([
    ["events", sse],
    ["a JSON array", (events) => JSON.stringify(events, null, 1)],
  ])("puts together arguments that are streamed as %s", async (_how, frame) => {
    const pieces = [
      { name: "book", willContinue: true },
      { partialArgs: [{ jsonPath: "$.stops[0].city", stringValue: "Zü" }] },
      {
        partialArgs: [
          { jsonPath: "$.stops[0].city", stringValue: "rich" },
          { jsonPath: "$['one way']", boolValue: false },
        ],
      },
      {
        partialArgs: [
          { jsonPath: "$.__proto__.seats", numberValue: 0 },
          { jsonPath: "$.stops[999999999]", numberValue: 1 },
        ],
      },
    ];
    const usageMetadata = {
      promptTokenCount: 90,
      cachedContentTokenCount: 60,
      candidatesTokenCount: 5,
      thoughtsTokenCount: 2,
    };
    const events = [...pieces.map((functionCall) => reply([{ functionCall }], null)), reply([]), { usageMetadata }];
    const { turns } = await turnsOf([[{ contents: [HELLO] }, frame(events)]]);
    expect(turns[0].calls).toEqual([
      { name: "book", arguments: '{"stops":[{"city":"Zürich"}],"one way":false,"__proto__":{"seats":0}}' },
    ]);
    expect(turns[0].usage).toEqual({ input: 90, output: 7, cacheRead: 60, cacheWrite: 0 });
    expect({}.seats).toBeUndefined();
  });

  it.each([
    ["truncated", sse([reply([{ text: "Hel" }], null)])],
    ["stream_error", sse([reply([{ text: "Hel" }], null), { error: { code: 503 } }])],
    ["provider_error", reply([], "MALFORMED_FUNCTION_CALL")],
    ["unreadable", { embedding: {} }],
  ])("counts a call that failed as %s", async (cause, response) => {
    const { turns, signals } = await turnsOf([[{ contents: [HELLO] }, response]]);
    expect([turns, signals.failures]).toEqual([[], { [cause]: 1 }]);
  });
});

describe.each([false, true])("Gemini's Interactions, by the real SDK on a simulated model (stream: %s),", (stream) => {
  function respond(interaction) {
    if (!stream) return Response.json(interaction);
    const { steps, ...head } = interaction;
    const stepEvents = steps.flatMap((step, index) => {
      const isCall = step.type === "function_call";
      const delta = isCall ? { type: "arguments_delta", arguments: JSON.stringify(step.arguments) } : step;
      const start = isCall ? { ...step, arguments: {} } : { ...step, arguments: undefined, result: undefined };
      return [
        { event_type: "step.start", index, step: start },
        { event_type: "step.delta", index, delta },
        { event_type: "step.stop", index },
      ];
    });
    const events = [
      { event_type: "interaction.created", interaction: { ...head, status: "in_progress" } },
      ...stepEvents,
      { event_type: "interaction.completed", interaction: head },
    ];
    return new Response(sse(events), { headers: { "content-type": "text/event-stream" } });
  }

  it("give a search by name, a call, and a next turn that has the tool at hand", async () => {
    const sight = newSight({ captureText: true });
    const [search, send] = [newId("search"), newId("call")];
    const script = [
      [
        { type: "tool_search_call", id: search, arguments: { function_names: ["send"] } },
        { type: "tool_search_result", call_id: search, result: [{ type: "function", name: "send" }] },
        { type: "function_call", id: send, name: "send", arguments: { to: "all" } },
      ],
      [{ type: "model_output", content: [{ type: "text", text: "Sent." }] }],
      [{ type: "function_call", id: newId("call"), name: "send", arguments: {} }],
    ];
    const usage = { total_input_tokens: 10, total_output_tokens: 2 };
    const fetch = sight.fetch(async () =>
      respond({ id: newId("v1"), model: "m", status: "completed", usage, steps: script.shift() }),
    );
    const client = new GoogleGenAI({ apiKey: "test", httpOptions: { baseUrl: "http://127.0.0.1:9", fetch } });
    const tools = [{ type: "tool_search" }, { type: "function", name: "send", defer_loading: true }];
    let id;
    for (const input of ["Mail it.", [{ type: "function_result", call_id: send, result: "ok" }], "Again."]) {
      const response = await client.interactions.create({
        model: "m",
        tools,
        input,
        stream,
        previous_interaction_id: id,
      });
      if (stream) for await (const event of response) id = event.interaction?.id ?? id;
      else id = response.id;
      await sight.confirm(id);
    }
    expect((await sight.turns()).items.toReversed()).toMatchObject([
      {
        searches: [{ mode: "name", results: [{ name: "send" }] }],
        calls: [{ arguments: '{"to":"all"}' }],
        usage: { input: 20 },
      },
      { text: "Again.", searches: [], calls: [{ name: "send" }] },
    ]);
    expect((await sight.report()).labelled).toMatchObject({
      retrievalRecall: { hits: 1, total: 1 },
      selectionAccuracy: { hits: 2, total: 2 },
    });
  });
});
