import { describe, expect, it } from "vitest";
import { newSight, sample } from "../support/sight.js";
import { BM25, DONE, deferred, newId, references, result, search, tool, use } from "../support/traffic.js";
import { DELIVERIES, dialogue, judged, names, onlyTurn, signalsOf, turnsOf } from "./helpers.js";

const TOOLS = [BM25, tool("clock"), deferred("weather"), deferred("forecast"), deferred("stocks")];
const OWN = [tool("find"), ...TOOLS.slice(1)];
const change = (type, name) => ({ type, tool: { type: "tool_reference", name } });
const toolset = (server, more = {}) => ({
  type: "mcp_toolset",
  mcp_server_name: server,
  default_config: { defer_loading: true },
  ...more,
});
const listing = (server, members) => ({
  type: "mcp_tool_listing",
  mcp_server_name: server,
  tools: members.map((name) => tool(name)),
});

function mcpUse(server_name, name, is_error = false) {
  const id = newId("mcptoolu");
  return [
    { type: "mcp_tool_use", id, server_name, name, input: {} },
    { type: "mcp_tool_result", tool_use_id: id, is_error, content: [{ type: "text", text: "ok" }] },
  ];
}

describe.each(DELIVERIES)("Anthropic Messages, $delivery", ({ streamed }) => {
  function start(request = {}, options = {}) {
    const sight = newSight({ captureText: true, ...options });
    return { sight, send: dialogue(sight, { tools: TOOLS, ...request }, streamed) };
  }

  describe("hosted search", () => {
    it("has its whole query and its results in order, and is no call", async () => {
      const { sight, send } = start();
      await send("Rain?", [...search(["forecast", "weather"], "東京の天気"), use("weather", { city: "東京" })]);
      const { searches, calls, builtinCalls } = await onlyTurn(sight);
      expect(searches).toEqual([
        { mode: "bm25", query: "東京の天気", results: [{ name: "forecast" }, { name: "weather" }] },
      ]);
      expect(calls).toEqual([{ name: "weather", arguments: '{"city":"東京"}' }]);
      expect(builtinCalls).toEqual([]);
    });

    it("does not take the search tool for a candidate when a pattern returns it", async () => {
      const regex = { type: "tool_search_tool_regex", name: "tool_search_tool_regex" };
      const { sight, send } = start({ tools: [regex, deferred("weather")] });
      const [call, found] = search([regex.name, "weather"]);
      const reply = await send("Rain?", [
        { ...call, name: regex.name, input: { pattern: ".*", limit: 100 } },
        found,
        use("weather"),
      ]);
      expect((await onlyTurn(sight)).searches).toMatchObject([{ mode: "regex", query: ".*" }]);
      expect(await judged(sight, reply, ["weather"])).toMatchObject({ recall: "1/1", lookalikes: 0 });
    });

    it("pairs parallel searches by id", async () => {
      const { sight, send } = start();
      const [a, b] = [search(["weather"], "a"), search(["stocks"], "b")];
      await send("Both", [a[0], b[0], b[1], a[1], DONE]);
      const { searches } = await onlyTurn(sight);
      expect(searches.map(({ query, results }) => [query, ...names(results)])).toEqual([
        ["a", "weather"],
        ["b", "stocks"],
      ]);
    });

    it("has no result, rather than an empty one, until a later response brings it", async () => {
      const { sight, send } = start();
      const [[asked, found], clock] = [search(["weather"]), use("clock")];
      const reply = await send("Rain?", [asked, clock]);
      expect(await signalsOf(sight)).toMatchObject({ unansweredSearches: 1, emptySearches: 0 });
      expect(await judged(sight, reply, ["weather"])).toMatchObject({ outcome: "unknown", recall: "0/0" });

      await send([result(clock)], [found, use("weather")]);
      expect(await onlyTurn(sight)).toMatchObject({
        searches: [{ results: [{ name: "weather" }] }],
        pendingSearches: [],
      });
      expect((await sight.report()).labelled.retrievalRecall).toMatchObject({ hits: 1, total: 1 });
    });

    it.each([
      ["not_retrieved", search([]), { emptySearches: 1, failedSearches: 0 }],
      ["search_failed", search("unavailable"), { emptySearches: 0, failedSearches: 1 }],
      ["never_searched", [], { searches: 0 }],
    ])("tells %s from the other ways to lose a tool", async (outcome, blocks, signals) => {
      const { sight, send } = start();
      expect(await judged(sight, await send("Rain?", [...blocks, DONE]), ["weather"])).toMatchObject({
        outcome,
        recall: "0/1",
      });
      expect(await signalsOf(sight)).toMatchObject(signals);
    });
  });

  describe("the app's own search", () => {
    it("has its results in the next request", async () => {
      const { sight, send } = start({ tools: OWN });
      const find = use("find", { query: "rain" });
      const reply = await send("Rain?", [find]);
      await send([result(find, references(["forecast", "weather"]))], [use("weather")]);
      expect(await onlyTurn(sight)).toMatchObject({
        searches: [{ mode: "custom", query: "rain" }],
        calls: [{ name: "weather" }],
      });
      expect(await judged(sight, reply, ["weather"])).toMatchObject({
        outcome: "correct",
        recall: "1/1",
        lookalikes: 1,
      });
    });

    it.each(["declared", "learned in another conversation"])("can be empty once it is %s", async (how) => {
      const { sight, send } = start({ tools: OWN }, how === "declared" ? { searchTools: ["find"] } : {});
      const [first, second] = [use("find"), use("find")];
      if (how !== "declared") {
        const other = dialogue(sight, { tools: OWN });
        await other("Stocks?", [first]);
        await other([result(first, references(["stocks"]))], [DONE]);
      }
      await send("Rain?", [second]);
      await send([result(second, "Sorry.")], [DONE]);
      expect((await turnsOf(sight)).at(-1)).toMatchObject({ searches: [{ results: [] }], calls: [] });
    });

    it("is known for what it is when a later search of the turn finds something", async () => {
      const { sight, send } = start({ tools: OWN });
      const [first, second] = [use("find"), use("find")];
      await send("Rain?", [first]);
      await send([result(first, "Sorry.")], [second]);
      await send([result(second, references(["weather"]))], [DONE]);
      expect(await signalsOf(sight)).toMatchObject({ searches: 2, emptySearches: 1, calls: 0 });
    });

    it("counts an error apart from an empty result", async () => {
      const { sight, send } = start({ tools: OWN }, { searchTools: ["find"] });
      const find = use("find");
      await send("Rain?", [find]);
      await send([result(find, "The index is down.", { is_error: true })], [DONE]);
      expect(await signalsOf(sight)).toMatchObject({ failedSearches: 1, emptySearches: 0, toolErrors: 0 });
    });

    it("earns the ranker nothing for a load by name after a miss", async () => {
      const { sight, send } = start({ tools: [tool("ToolSearch"), ...TOOLS.slice(1)] });
      const [miss, load] = [use("ToolSearch", { query: "rain" }), use("ToolSearch", { query: "select:weather" })];
      const reply = await send("Rain?", [miss]);
      await send([result(miss, "No matches.")], [load]);
      await send([result(load, references(["weather"]))], [use("weather")]);
      expect(await judged(sight, reply, ["weather"])).toMatchObject({ outcome: "correct", recall: "1/1" });
      expect((await sight.report()).labelled.firstSearchRecall).toMatchObject({ hits: 0, total: 1 });
      expect((await onlyTurn(sight)).searches.map(({ mode }) => mode)).toEqual(["custom", "name"]);
    });

    it("gives no rank to results that are sorted by name", async () => {
      const all = ["a", "b", "c", "d", "e"];
      const { sight, send } = start({ tools: [tool("find"), ...all.map((name) => deferred(name))] });
      const find = use("find");
      const reply = await send("The last", [find]);
      await send([result(find, references(all))], [use("e")]);
      expect(await judged(sight, reply, ["e"])).toMatchObject({ recall: "1/1", lookalikes: 0 });
    });
  });

  describe("a tool at hand says nothing about retrieval", () => {
    const AT_HAND = { outcome: "correct", recall: "0/0", selection: "1/1" };

    it("when it is not deferred", async () => {
      const { sight, send } = start();
      expect(await judged(sight, await send("Time?", [use("clock")]), ["clock"])).toMatchObject(AT_HAND);
    });

    it("when an earlier turn found it", async () => {
      const { sight, send } = start();
      await send("What can you do?", [...search(["weather"]), DONE]);
      expect(await judged(sight, await send("Rain?", [use("weather")]), ["weather"])).toMatchObject(AT_HAND);
      expect(await signalsOf(sight)).toMatchObject({ searches: 1, callsNotOffered: 0 });
    });

    const invented = use("search_tools");
    it.each([
      ["by tool_addition", [{ role: "system", content: [change("tool_addition", "weather")] }]],
      ["by a hosted search that no model made", [{ role: "assistant", content: search(["weather"]) }]],
      [
        "by a custom search that no model made",
        [
          { role: "assistant", content: [invented] },
          { role: "user", content: [result(invented, references(["weather"]))] },
        ],
      ],
    ])("when the app adds it in mid-turn %s", async (_how, added) => {
      const { sight, send } = start();
      const clock = use("clock");
      const reply = await send("Rain?", [clock]);
      send.messages.push({ role: "user", content: [result(clock)] }, ...added);
      await send(undefined, [use("weather")]);
      expect(await judged(sight, reply, ["clock", "weather"])).toMatchObject({ ...AT_HAND, selection: "2/2" });
      expect(await signalsOf(sight)).toMatchObject({ searches: 0, callsNotOffered: 0 });
    });

    it("but not after tool_removal", async () => {
      const { sight, send } = start();
      send.messages.push({ role: "system", content: [change("tool_removal", "clock")] });
      expect(await judged(sight, await send("Time?", [DONE]), ["clock"])).toMatchObject({
        outcome: "not_in_catalogue",
      });
    });

    it("but not after compaction, unless its tool_changes keep it", async () => {
      const { sight, send } = start();
      await send("What can you do?", [...search(["weather", "stocks"]), DONE]);
      await send("Go on", [
        { type: "compaction", content: "So far.", tool_changes: [change("tool_addition", "stocks")] },
        DONE,
      ]);
      await send("Both", [use("weather"), use("stocks"), use("horoscope")]);
      expect(await signalsOf(sight)).toMatchObject({ callsNotOffered: 1, callsToUnknownTools: 1 });
    });
  });

  describe("MCP servers", () => {
    it("make one tool of a {server}_{name} reference and its call, and keep a shared bare name apart", async () => {
      const { sight, send } = start({ tools: [BM25, toolset("github"), toolset("jira")] });
      const reply = await send("Issues?", [
        ...search(["jira_list", "github_list"]),
        ...mcpUse("jira", "list", true),
        DONE,
      ]);
      const { searches, calls } = await onlyTurn(sight);
      expect(names(searches[0].results)).toEqual(["jira.list", "github.list"]);
      expect(calls).toMatchObject([{ server: "jira", name: "list", failed: true }]);
      expect(await judged(sight, reply, ["github.list"])).toMatchObject({ outcome: "wrong_pick", recall: "1/1" });
    });

    it("are told apart by their listings when one's name starts the other's", async () => {
      const { sight, send } = start({ tools: [BM25, toolset("git"), toolset("git_hub")] });
      const listings = [listing("git", ["hub_url"]), listing("git_hub", ["star"])];
      await send("Where?", [...listings, ...search(["git_hub_url", "git_hub_star"]), DONE]);
      expect(names((await onlyTurn(sight)).searches[0].results)).toEqual(["git.hub_url", "git_hub.star"]);
    });

    it.each([
      ["not_retrieved", []],
      ["not_in_catalogue", [listing("github", ["list"])]],
    ])("may hold an unseen tool only until they are listed: %s", async (outcome, listings) => {
      const { sight, send } = start({ tools: [BM25, toolset("github")] });
      const reply = await send("Merge it", [...listings, ...search([]), DONE]);
      expect(await judged(sight, reply, ["github.merge"])).toMatchObject({ outcome });
    });

    it("take each member's deferral and switch from the request at hand", async () => {
      const sight = newSight();
      const outcomeWith = async (configs) => {
        const send = dialogue(sight, { tools: [BM25, toolset("github", { configs })] }, streamed);
        return (await judged(sight, await send("Merge it", [listing("github", ["merge"]), DONE]), ["github.merge"]))
          .outcome;
      };
      expect(await outcomeWith({})).toBe("never_searched");
      expect(await outcomeWith({ merge: { enabled: false } })).toBe("not_in_catalogue");
      expect(await outcomeWith({ merge: { defer_loading: false } })).toBe("no_pick");
    });
  });

  describe("a paused reply goes on in the same turn", () => {
    const [asked, found] = search(["weather"]);
    it.each([
      ["in mid-search", "pause_turn", [asked], [found]],
      ["after text alone", "pause_turn", [{ type: "text", text: "Looking." }], []],
      ["for compaction", "compaction", [{ type: "compaction", content: "So far." }], []],
    ])("%s", async (_when, stop_reason, before, after) => {
      const { sight, send } = start();
      await send("Rain?", before, { stop_reason });
      await send(undefined, [...after, use("clock")]);
      const turn = await onlyTurn(sight);
      expect(turn).toMatchObject({ pendingSearches: [], calls: [{ name: "clock" }] });
      expect(turn.responseIds).toHaveLength(2);
    });
  });

  it("marks the calls of a program, which are one choice however many", async () => {
    const { sight, send } = start();
    const program = { type: "server_tool_use", id: newId("srvtoolu"), name: "code_execution", input: { code: "…" } };
    const caller = { type: "code_execution_20260120", tool_id: program.id };
    const [first, second] = [1, 2].map(() => ({ ...use("clock"), caller }));
    const reply = await send("Twice", [program, first]);
    await send([result(first)], [second]);
    expect(await onlyTurn(sight)).toMatchObject({ builtinCalls: [{ name: "code_execution" }] });
    expect((await signalsOf(sight)).callsFromCode).toBe(2);
    expect(await judged(sight, reply, ["clock"])).toMatchObject({ outcome: "correct", selection: "1/1" });
  });

  it("adds cached tokens to the input", async () => {
    const { sight, send } = start();
    const usage = { input_tokens: 5, output_tokens: 7, cache_read_input_tokens: 100, cache_creation_input_tokens: 20 };
    await send("Hi", [DONE], { usage });
    expect((await onlyTurn(sight)).usage).toEqual({ input: 125, output: 7, cacheRead: 100, cacheWrite: 20 });
  });

  it.each([
    [{ type: "tool", name: "clock" }, "0/0"],
    [{ type: "tool", name: BM25.name }, "1/1"],
    [{ type: "any" }, "1/1"],
  ])("with tool_choice %j, selection is %s", async (tool_choice, selection) => {
    const { sight, send } = start({ tool_choice });
    expect(await judged(sight, await send("Time?", [use("clock")]), ["clock"])).toMatchObject({ selection });
  });

  it("skips and counts blocks of unknown types, even one named like a call", async () => {
    const { sight, send } = start();
    const thinking = { type: "thinking", thinking: "Hm." };
    await send("Time?", [thinking, { type: "hologram" }, { ...use("beam"), type: "future_tool_use" }, use("clock")]);
    expect(names((await onlyTurn(sight)).calls)).toEqual(["clock"]);
    expect(sample(await sight.metrics(), "toolsight_skipped_blocks_total")).toBe(2);
  });

  it("flags arguments that break the schema", async () => {
    const input_schema = { type: "object", properties: { zone: { type: "string" } }, required: ["zone"] };
    const { sight, send } = start({ tools: [tool("clock", { input_schema })] });
    await send("Time?", [use("clock", { zone: "UTC" }), use("clock", { zone: 1 }), use("clock")]);
    expect((await onlyTurn(sight)).calls.map((call) => call.invalidArguments)).toEqual([undefined, true, true]);
  });
});
