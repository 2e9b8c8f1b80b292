import { describe, expect, it } from "vitest";
import { chat, chatTool, toolCall, toolMessage, user } from "../support/openai.js";
import { newSight } from "../support/sight.js";
import { DELIVERIES, judged, names, onlyTurn, signalsOf } from "./helpers.js";

const TOOLS = [chatTool("clock"), chatTool("weather", { type: "object", required: ["city"] })];

describe.each(DELIVERIES)("Chat Completions, $delivery", ({ streamed }) => {
  function start(request = {}, options = {}) {
    const sight = newSight({ captureText: true, ...options });
    return { sight, send: chat(sight, { tools: TOOLS, ...request }, streamed) };
  }

  it("reads parallel calls and their results as one turn, with every tool at hand", async () => {
    const { sight, send } = start();
    const calls = [toolCall("weather", '{"city":"Zürich"}'), toolCall("clock", "")];
    const reply = await send([user("Both")], calls);
    await send([toolMessage(calls[0]), toolMessage(calls[1], "Error: stopped")], "Done.");
    expect((await onlyTurn(sight)).calls).toEqual([
      { name: "weather", arguments: '{"city":"Zürich"}' },
      { name: "clock", arguments: "{}", failed: true },
    ]);
    expect(await judged(sight, reply, ["weather", "clock"])).toMatchObject({
      outcome: "correct",
      recall: "0/0",
      selection: "2/2",
    });
  });

  it("flags arguments that are no JSON, or break the schema", async () => {
    const { sight, send } = start();
    await send([user("Go")], [toolCall("clock", '{"zo'), toolCall("weather"), toolCall("clock")]);
    expect((await onlyTurn(sight)).calls.map((call) => call.invalidArguments)).toEqual([true, true, undefined]);
  });

  it("takes cached tokens as part of the input", async () => {
    const { sight, send } = start();
    const usage = { prompt_tokens: 125, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 100 } };
    await send([user("Hi")], "Hello.", { usage });
    expect((await onlyTurn(sight)).usage).toEqual({ input: 125, output: 7, cacheRead: 100, cacheWrite: 0 });
  });

  it.each([
    [chatTool("clock"), true],
    [{ type: "allowed_tools", allowed_tools: { mode: "required", tools: [chatTool("clock")] } }, true],
    [{ type: "allowed_tools", allowed_tools: { mode: "required", tools: TOOLS } }, false],
    ["required", false],
  ])("with tool_choice %j, forced is %s", async (tool_choice, forced) => {
    const { sight, send } = start({ tool_choice });
    await send([user("Time?")], [toolCall("clock")]);
    expect((await onlyTurn(sight)).flags.includes("forced")).toBe(forced);
  });

  describe("a declared search function", () => {
    async function searchAnswered(text) {
      const { sight, send } = start({ tools: [chatTool("lookup")] }, { searchTools: ["lookup"] });
      const lookup = toolCall("lookup", '{"query":"rain"}');
      const reply = await send([user("Rain?")], [lookup]);
      await send([toolMessage(lookup, text)], "Done.");
      return { sight, reply };
    }

    it.each([
      ['{"discovered_tools":[{"name":"weather"},{"name":"clock"}]}', ["weather", "clock"]],
      ['{"results":["weather"],"queries":["rain"]}', ["weather"]],
      [JSON.stringify([chatTool("weather")]), ["weather"]],
      ['{"results":[],"queries":["rain"]}', []],
      ['{"message":"There are no matching tools."}', []],
      ["Nothing found", []],
    ])("finds in %s the tools %j", async (text, found) => {
      const { searches, calls } = await onlyTurn((await searchAnswered(text)).sight);
      expect(searches.map(({ query, results }) => [query, names(results)])).toEqual([["rain", found]]);
      expect(calls).toEqual([]);
    });

    it("has no result, rather than an empty one, when its answer is prose", async () => {
      const { sight, reply } = await searchAnswered("You could try the weather tool.");
      expect(await judged(sight, reply, ["weather"])).toMatchObject({ outcome: "unknown", recall: "0/0" });
    });

    it("has failed when its answer is an error", async () => {
      const { sight } = await searchAnswered('{"error":"The index is down."}');
      expect(await signalsOf(sight)).toMatchObject({ failedSearches: 1, emptySearches: 0 });
    });
  });
});
