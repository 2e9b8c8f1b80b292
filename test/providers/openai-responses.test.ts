import { describe, expect, it } from "vitest";
import {
  clientSearch,
  deferredFn,
  fn,
  functionCall,
  namespace,
  output,
  pathSearch,
  responder,
  response,
  said,
  TOOL_SEARCH,
  user,
} from "../support/openai.js";
import { newSight, sample } from "../support/sight.js";
import { newId, play, URLS } from "../support/traffic.js";
import { DELIVERIES, judged, names, onlyTurn, signalsOf, turnsOf } from "./helpers.js";

const WEATHER = deferredFn("weather");
const CRM = namespace("crm", [deferredFn("find"), deferredFn("list")]);
const BILLING = namespace("billing", [deferredFn("list")]);
const TOOLS = [TOOL_SEARCH, fn("clock"), WEATHER, CRM, BILLING];
const OWN_SEARCH = [{ type: "tool_search", execution: "client" }];
const AT_HAND = { outcome: "correct", recall: "0/0", selection: "1/1" };
const HIDDEN = { outcome: "unknown", recall: "0/0", selection: "0/0" };

describe.each(DELIVERIES)("OpenAI Responses, $delivery", ({ streamed }) => {
  function start(tools = TOOLS, options = {}) {
    const sight = newSight({ captureText: true, ...options });
    return { sight, send: responder(sight, { tools }, streamed) };
  }

  describe("search", () => {
    it("pairs hosted searches by order, and keeps apart namespaces that share a name", async () => {
      const { sight, send } = start();
      const [a, b] = [pathSearch([CRM]), pathSearch([BILLING])];
      const reply = await send({ input: "Invoices?" }, [
        a[0],
        b[0],
        a[1],
        b[1],
        functionCall("list", { namespace: "crm" }),
      ]);
      const { searches, calls } = await onlyTurn(sight);
      expect(searches.map(({ mode, query, results }) => [mode, query, ...names(results)])).toEqual([
        ["name", '{"paths":["crm"]}', "crm.find", "crm.list"],
        ["name", '{"paths":["billing"]}', "billing.list"],
      ]);
      expect(names(calls)).toEqual(["crm.list"]);
      expect(await judged(sight, reply, ["billing.list"])).toEqual({
        outcome: "wrong_pick",
        recall: "1/1",
        selection: "0/1",
        lookalikes: 0,
      });
    });

    it("gives a top-level function no scope when it is called in its own name's namespace", async () => {
      const { sight, send } = start();
      const reply = await send({ input: "Rain?" }, [
        ...pathSearch([WEATHER]),
        functionCall("weather", { namespace: "weather" }),
      ]);
      expect(names((await onlyTurn(sight)).calls)).toEqual(["weather"]);
      expect(await judged(sight, reply, ["weather"])).toMatchObject({ outcome: "correct", recall: "1/1" });
    });

    it("gives a call its namespace where it leaves it out and only one fits", async () => {
      const { sight, send } = start();
      await send({ input: "Who?" }, [functionCall("find"), functionCall("list")]);
      expect(names((await onlyTurn(sight)).calls)).toEqual(["crm.find", "list"]);
    });

    it("takes an incomplete output for an error", async () => {
      const { sight, send } = start();
      const [asked, found] = pathSearch([], ["weather"]);
      await send({ input: "Rain?" }, [asked, { ...found, status: "incomplete" }, said()]);
      expect(await signalsOf(sight)).toMatchObject({ failedSearches: 1, emptySearches: 0 });
    });

    it.each(["resent", "held"])("reads the app's results from the next request, with history %s", async (history) => {
      const { sight, send } = start(OWN_SEARCH);
      const [asked, found] = clientSearch([fn("forecast"), WEATHER], "rain");
      const reply = await send({ input: "Rain?" }, [asked]);
      expect(await onlyTurn(sight)).toMatchObject({ searches: [], pendingSearches: [{ query: '{"goal":"rain"}' }] });

      const next =
        history === "held"
          ? { previous_response_id: reply.id, input: [found] }
          : { input: [user("Rain?"), asked, found] };
      await send(next, [functionCall("weather")]);
      expect(await judged(sight, reply, ["weather"])).toEqual({
        outcome: "correct",
        recall: "1/1",
        selection: "1/1",
        lookalikes: 1,
      });
    });

    it("counts a miss of the app's search, though the tool never reached the wire", async () => {
      const { sight, send } = start(OWN_SEARCH);
      const [asked, found] = clientSearch([]);
      const reply = await send({ input: "Rain?" }, [asked]);
      await send({ previous_response_id: reply.id, input: [found] }, [said()]);
      expect(await judged(sight, reply, ["weather"])).toMatchObject({ outcome: "not_retrieved", recall: "0/1" });
    });

    it("knows the result of a search function by its id alone, until the id is used again", async () => {
      const { sight, send } = start([fn("lookup"), fn("clock")], { searchTools: ["lookup"] });
      const [lookup, clock] = ["lookup", "clock"].map((name) => functionCall(name, { call_id: "call_0" }));
      const first = await send({ input: "Time?" }, [lookup]);
      const second = await send({ previous_response_id: first.id, input: [output(lookup, '["clock"]')] }, [clock]);
      await send({ previous_response_id: second.id, input: [output(clock, '{"error":"stopped","tried":["a"]}')] }, [
        said(),
      ]);
      expect(await onlyTurn(sight)).toMatchObject({
        searches: [{ results: [{ name: "clock" }] }],
        calls: [{ name: "clock", failed: true }],
      });
    });
  });

  describe("a tool loaded earlier is at hand", () => {
    const loading = () => [...pathSearch([WEATHER]), said("Loaded.")];

    it.each([
      ["its search is resent", (items) => items],
      ["its search is an item_reference", (items) => items.map(({ id }) => ({ type: "item_reference", id }))],
    ])("when %s", async (_how, resend) => {
      const { sight, send } = start();
      const first = await send({ input: "Load it" }, loading());
      const reply = await send({ input: [user("Load it"), ...resend(first.output), user("Rain?")] }, [
        functionCall("weather"),
      ]);
      expect(await judged(sight, reply, ["weather"])).toMatchObject(AT_HAND);
      expect(await signalsOf(sight)).toMatchObject({ searches: 1, callsNotOffered: 0 });
    });

    it("when additional_tools brings it, which is no search", async () => {
      const { sight, send } = start();
      const input = [{ type: "additional_tools", role: "developer", tools: [fn("tides")] }, user("Tide?")];
      expect(await judged(sight, await send({ input }, [functionCall("tides")]), ["tides"])).toMatchObject(AT_HAND);
      expect((await onlyTurn(sight)).searches).toEqual([]);
    });

    it("all down a chain of previous_response_id", async () => {
      const { sight, send } = start();
      const first = await send({ input: "Load it" }, loading());
      const second = await send({ previous_response_id: first.id, input: "Thanks" }, [said()]);
      const third = await send({ previous_response_id: second.id, input: "Rain?" }, [functionCall("weather")]);
      expect(await judged(sight, third, ["weather"])).toMatchObject(AT_HAND);
      expect(await judged(sight, second, ["crm.find"])).toMatchObject({ outcome: "never_searched" });
    });

    it("in a conversation, whose first turn hides nothing if it was seen to start", async () => {
      const { sight, send } = start();
      const id = newId("conv");
      await play(sight, {}, { id, object: "conversation" }, { url: "http://127.0.0.1/v1/conversations" });
      const first = await send({ conversation: id, input: "Load it" }, loading());
      const call = functionCall("weather");
      const second = await send({ conversation: { id }, input: "Rain?" }, [call]);
      await send({ conversation: id, input: [output(call)] }, [said()]);
      expect((await turnsOf(sight)).map((turn) => turn.responseIds.length)).toEqual([1, 2]);
      expect(await judged(sight, second, ["weather"])).toMatchObject(AT_HAND);
      expect(await judged(sight, first, ["weather"])).toMatchObject({ recall: "1/1" });
    });

    it("but not once a compaction stands in for its search", async () => {
      const { sight, send } = start();
      const input = [user("Load it"), ...loading(), { type: "compaction", encrypted_content: "abc" }, user("Rain?")];
      await send({ input }, [functionCall("weather")]);
      expect((await signalsOf(sight)).callsNotOffered).toBe(1);
    });
  });

  it.each([
    ["a previous_response_id never seen", { previous_response_id: newId("resp"), input: "Rain?" }],
    ["a conversation never seen", { conversation: newId("conv"), input: "Rain?" }],
    ["an item_reference never seen", { input: [{ id: newId("tso") }, user("Rain?")] }],
    ["a search replayed without its output", { input: [user("Hi"), pathSearch([WEATHER])[0], said(), user("Rain?")] }],
    ["tools in a stored prompt", { prompt: { id: "pmpt_1" }, tools: undefined, input: "Rain?" }],
  ])("does not know what is loaded behind %s", async (_what, request) => {
    const { sight, send } = start();
    expect(await judged(sight, await send(request, [said()]), ["weather"])).toMatchObject(HIDDEN);
  });

  describe("MCP servers", () => {
    const GITHUB = { type: "mcp", server_label: "github", server_url: "http://127.0.0.1/mcp" };
    const listing = {
      type: "mcp_list_tools",
      id: newId("mcpl"),
      server_label: "github",
      tools: [{ name: "merge" }, { name: "list" }],
    };
    const merge = { server_label: "github", name: "merge", arguments: "{}" };

    it.each(["resent", "held"])("make one choice of an approval and its call, with history %s", async (history) => {
      const { sight, send } = start([GITHUB]);
      const asked = { type: "mcp_approval_request", id: newId("mcpr"), ...merge };
      const approval = { type: "mcp_approval_response", approval_request_id: asked.id, approve: true };
      const reply = await send({ input: "Merge it" }, [listing, asked]);
      const next =
        history === "held"
          ? { previous_response_id: reply.id, input: [approval] }
          : { input: [user("Merge it"), listing, asked, approval] };
      await send(next, [
        { type: "mcp_call", id: newId("mcp"), ...merge, approval_request_id: asked.id, error: "Conflict" },
        said(),
      ]);
      expect(await onlyTurn(sight)).toMatchObject({
        calls: [{ server: "github", name: "merge", failed: true }],
        flags: [],
      });
    });

    it.each([
      ["no_pick", {}],
      ["never_searched", { defer_loading: true }],
      ["not_in_catalogue", { allowed_tools: ["list"] }],
    ])("give a listed tool that was not called the outcome %s under %j", async (outcome, settings) => {
      const { sight, send } = start([{ ...GITHUB, ...settings }]);
      expect(await judged(sight, await send({ input: "Merge it" }, [listing, said()]), ["github.merge"])).toMatchObject(
        { outcome },
      );
    });

    it("load all their tools when a search returns the server", async () => {
      const server = { ...GITHUB, defer_loading: true };
      const { sight, send } = start([TOOL_SEARCH, server]);
      const call = { type: "mcp_call", id: newId("mcp"), ...merge, output: "ok" };
      const reply = await send({ input: "Merge it" }, [...pathSearch([server], ["github"]), listing, call, said()]);
      expect(await judged(sight, reply, ["github.merge"])).toMatchObject({ outcome: "correct", recall: "1/1" });
    });
  });

  it("keeps built-in calls apart, marks a program's calls, and counts unknown items", async () => {
    const { sight, send } = start();
    const program = { type: "program", id: newId("prog"), call_id: newId("call"), code: "…" };
    await send({ input: "Go" }, [
      { type: "reasoning", id: newId("rs") },
      { type: "hologram" },
      { type: "web_search_call", id: newId("ws") },
      program,
      functionCall("clock", { caller: { type: "program", caller_id: program.call_id } }),
      { type: "custom_tool_call", call_id: newId("call"), name: "sql", input: "select 1" },
    ]);
    const { calls, builtinCalls } = await onlyTurn(sight);
    expect(calls).toEqual([
      { name: "clock", arguments: "{}", fromCode: true },
      { name: "sql", arguments: "select 1" },
    ]);
    expect(names(builtinCalls)).toEqual(["web_search", "program"]);
    expect(sample(await sight.metrics(), "toolsight_skipped_blocks_total")).toBe(1);
  });

  it("flags broken arguments, and leaves out a call that was cut off", async () => {
    const { sight, send } = start();
    const items = [
      functionCall("clock", { arguments: "{zone" }),
      functionCall("weather", { arguments: "{", status: "incomplete" }),
    ];
    await send({ input: "Go" }, items, { status: "incomplete" });
    expect((await onlyTurn(sight)).calls).toEqual([{ name: "clock", invalidArguments: true }]);
  });

  it("takes cached tokens as part of the input", async () => {
    const { sight, send } = start();
    const input_tokens_details = { cached_tokens: 100, cache_write_tokens: 20 };
    await send({ input: "Hi" }, [said()], { usage: { input_tokens: 125, output_tokens: 7, input_tokens_details } });
    expect((await onlyTurn(sight)).usage).toEqual({ input: 125, output: 7, cacheRead: 100, cacheWrite: 20 });
  });

  it.each([
    [{ type: "function", name: "clock" }, true],
    [{ type: "allowed_tools", mode: "required", tools: [{ type: "function", name: "clock" }] }, true],
    [{ type: "allowed_tools", mode: "auto", tools: [{ type: "function", name: "clock" }] }, false],
    [{ type: "mcp", server_label: "github" }, false],
    [{ type: "tool_search" }, false],
    ["required", false],
  ])("with tool_choice %j, forced is %s", async (tool_choice, forced) => {
    const { sight, send } = start();
    await send({ input: "Time?", tool_choice }, [functionCall("clock")]);
    expect((await onlyTurn(sight)).flags.includes("forced")).toBe(forced);
  });
});

describe("a background response", () => {
  async function queue(sight) {
    const queued = await responder(sight, { tools: TOOLS })({ input: "Rain?" }, [], {
      status: "queued",
      background: true,
      usage: null,
    });
    const poll = (items, more) =>
      play(sight, undefined, response(items, { id: queued.id, background: true, ...more }), {
        url: `${URLS["openai.responses"]}/${queued.id}`,
        method: "GET",
      });
    return { queued, poll };
  }

  it("counts once however often it is polled, and can be continued", async () => {
    const sight = newSight();
    const { queued, poll } = await queue(sight);
    const call = functionCall("weather");
    const items = [...pathSearch([WEATHER]), call];
    await poll([], { status: "in_progress" });
    await poll(items, {});
    await poll(items, {});
    await responder(sight, { tools: TOOLS })({ previous_response_id: queued.id, input: [output(call)] }, [said()]);
    expect((await onlyTurn(sight)).flags).toEqual([]);
    expect(await signalsOf(sight)).toMatchObject({ exchanges: 2, searches: 1, calls: 1, tokens: { input: 200 } });
    expect(await judged(sight, queued, ["weather"])).toMatchObject({ outcome: "correct", recall: "1/1" });
  });

  it("fails once however often it is polled", async () => {
    const sight = newSight();
    const { poll } = await queue(sight);
    await poll([], { status: "failed" });
    await poll([], { status: "failed" });
    expect((await signalsOf(sight)).failures).toEqual({ provider_error: 1 });
  });

  it("is the only kind that a GET records", async () => {
    const sight = newSight();
    const old = response([functionCall("clock")]);
    await play(sight, undefined, old, { url: `${URLS["openai.responses"]}/${old.id}`, method: "GET" });
    expect((await signalsOf(sight)).exchanges).toBe(0);
  });
});
