import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { describe, expect, it, onTestFinished } from "vitest";
import { recorded } from "../support/mock-provider.ts";
import { newSight } from "../support/sight.ts";
import { mcpServer, sandbox } from "./harness.ts";
import { importingSight, linesOf, outcomeIf, outline, turnsOf } from "./helpers.ts";
import { say, scriptedModel, search, use } from "./model.ts";

const [CREATE, WEATHER] = ["mcp__cal__create_event", "mcp__cal__weather"];
const booking = () => [[say("Looking."), search("calendar")], [use(CREATE)], [say("Booked.")]];

async function setUp(scripts) {
  const mock = await scriptedModel(scripts);
  const box = sandbox(mock.url);
  onTestFinished(() => {
    mock.close();
    box.remove();
  });
  const cal = () => mcpServer("cal", { create_event: "Add to the calendar", weather: "The forecast" });
  return { mock, box, options: (more = {}) => box.options({ mcpServers: { cal: cal() }, ...more }) };
}

async function all(messages) {
  const seen = [];
  for await (const message of messages) seen.push(message);
  return seen;
}

describe("the real Agent SDK, wrapped", () => {
  it("gives the same messages and keeps the app's hooks, env and context", async () => {
    const { options } = await setUp({ "Book it": [...booking(), ...booking()] });
    const sight = importingSight();
    const run = async (start) => {
      const hooked = [];
      const hook = async ({ tool_name }) => (hooked.push(tool_name), {});
      const given = Object.freeze(
        options({ hooks: { PreToolUse: [{ hooks: [hook] }] }, includePartialMessages: true }),
      );
      const messages = await all(start({ prompt: "Book it", options: given }));
      return { hooked, kinds: messages.map(({ type, subtype }) => `${type} ${subtype}`).sort() };
    };
    const plain = await run(query);
    const context = { agent: "desk", key: "request-1" };
    expect(await sight.context(context, () => run(sight.wrap(sight.wrap(query))))).toEqual(plain);
    expect(plain.hooked).toContain(CREATE);
    expect(await turnsOf(sight)).toMatchObject([{ ...context, text: "Book it", usage: { output: 60 }, flags: [] }]);
    expect(await recorded(sight)).toMatchObject({ exchanges: 3, calls: 1, dropped: {} });
  });

  it("takes a correction in mid-reply, and counts each step once", async () => {
    const { box, options } = await setUp({ "Book it": booking() });
    const sight = importingSight();
    const statuses = [];
    for await (const message of sight.wrap(query({ prompt: "Book it", options: options() }))) {
      if (message.type !== "assistant") continue;
      statuses.push((await sight.correct(message.message.id, { expected: [CREATE] })).status);
    }
    await sight.flush();
    await sight.load(...box.transcripts().map(linesOf));
    expect(statuses).toEqual(["joined", "joined", "joined", "joined"]);
    expect(outline(await turnsOf(sight))).toEqual([[undefined, "calendar → create_event", "create_event"]]);
    expect((await sight.report()).labelled.retrievalRecall).toMatchObject({ hits: 1, total: 1 });
  });

  it("keeps setModel() and interrupt(), and can be left early", async () => {
    const { mock, options } = await setUp({ "Book it": booking() });
    const sight = importingSight();
    let begin;
    const ready = new Promise((resolve) => (begin = resolve));
    async function* prompt() {
      await ready;
      yield { type: "user", message: { role: "user", content: "Book it" }, parent_tool_use_id: null };
      await new Promise(() => {});
    }
    let interrupted: Promise<unknown> | undefined;
    const hook = async () => (await (interrupted = running.interrupt()), {});
    const hooks = { PreToolUse: [{ matcher: CREATE, hooks: [hook] }] };
    const running = sight.wrap(query)({ prompt: prompt() as any, options: options({ hooks }) });
    // It answers before anything is read, so it has started.
    await running.setModel("claude-opus-4-5");
    begin();
    for await (const message of running) if (message.type === "result") break;
    await interrupted;
    expect(await running.next()).toMatchObject({ done: true });
    expect(mock.requests.at(-1).body.model).toBe("claude-opus-4-5");
    expect(await turnsOf(sight)).toMatchObject([{ model: "claude-opus-4-5", calls: [{ name: CREATE }] }]);
  });

  it("throws the SDK's error, and counts the failure once though it is imported too", async () => {
    const { box, options } = await setUp({ "Book it": [400, 400, 400, 400] });
    const sight = importingSight();
    await expect(all(sight.wrap(query)({ prompt: "Book it", options: options() }))).rejects.toThrow(/API Error: 400/);
    expect(await recorded(sight)).toMatchObject({ exchanges: 1, failed: { http_400: 1 } });
    const before = await sight.report();
    await sight.load(...box.transcripts().map(linesOf));
    expect((await sight.report()).signals).toEqual(before.signals);
  });

  it("hands what is loaded down to a resumed query, or says that it cannot tell", async () => {
    const { box, options } = await setUp({ "Book it": booking() });
    const [sight, stranger, imported] = [importingSight(), importingSight(), importingSight()];
    const [{ session_id: resume }] = await all(sight.wrap(query)({ prompt: "Book it", options: options() }));
    await all(stranger.wrap(sight.wrap(query))({ prompt: "Go on", options: options({ resume, forkSession: true }) }));
    await imported.load(...box.transcripts().map(linesOf));
    for (const each of [sight, imported]) {
      expect((await turnsOf(each)).map(({ text }) => text)).toEqual(["Book it", "Go on"]);
      expect(await outcomeIf(each, "Go on", [CREATE])).toBe("no_pick");
      expect(await outcomeIf(each, "Go on", [WEATHER])).toBe("never_searched");
    }
    expect(await outcomeIf(stranger, "Go on", [CREATE])).toBe("unknown");
  });

  it.each([
    ["false", "no_pick"],
    ["auto", "unknown"],
  ])("blames no search with ENABLE_TOOL_SEARCH=%s", async (ENABLE_TOOL_SEARCH, outcome) => {
    const { box, options } = await setUp({});
    const [sight, imported] = [importingSight(), importingSight()];
    await all(sight.wrap(query)({ prompt: "Book it", options: options({ env: { ENABLE_TOOL_SEARCH } }) }));
    await imported.load(...box.transcripts().map(linesOf));
    expect(await outcomeIf(sight, "Book it", [CREATE])).toBe(outcome);
    expect(await outcomeIf(imported, "Book it", [CREATE])).toBe("no_pick");
  });

  it("runs the example", async () => {
    const replies = [[search("calendar")], [use("mcp__office__calendar_create_event")]];
    const { box } = await setUp({ "Set up a meeting": replies });
    const example = fileURLToPath(new URL("../../examples/claude-agent-sdk.mjs", import.meta.url));
    await promisify(execFile)(process.execPath, [example], { cwd: box.home, env: box.env });
    const { labelled } = await newSight({ store: join(box.home, "toolsight.db") }).report();
    expect(labelled).toMatchObject({ retrievalRecall: { hits: 1, total: 1 }, outcomes: { correct: 1 } });
  });
});

describe("a simulated stream", () => {
  const init = (...tools) => ({ type: "system", subtype: "init", session_id: "s", tools: ["ToolSearch", ...tools] });
  const reply = (block, more = {}) => ({
    type: "assistant",
    message: { id: `msg_${use("").id}`, model: "m", content: [block] },
    ...more,
  });
  const searched = (total_deferred_tools) => {
    const call = search("zebra");
    const content = [{ type: "tool_result", tool_use_id: call.id, content: "No matching deferred tools found" }];
    const tool_use_result = { matches: [], total_deferred_tools };
    return [
      reply(call),
      { type: "user", message: { content }, tool_use_result },
      reply(say("No.")),
      { type: "result" },
    ];
  };
  const playing = (messages) =>
    async function* (_parameters) {
      yield* messages;
    };

  it.each([
    [2, WEATHER, "not_retrieved"],
    [2, "WebFetch", "no_pick"],
    [2, "Missing", "not_in_catalogue"],
    [4, "WebFetch", "not_retrieved"],
    [3, "WebFetch", "unknown"],
    [3, "Bash", "no_pick"],
    [3, WEATHER, "not_retrieved"],
    [1, WEATHER, "unknown"],
  ])("with %i of five tools deferred, a need for %s is %s", async (total, need, outcome) => {
    const sight = importingSight();
    const messages = [init("Bash", "WebFetch", "WebSearch", CREATE, WEATHER), ...searched(total)];
    await all(sight.wrap(playing(messages))({ prompt: "Hi" }));
    expect(await outcomeIf(sight, "Hi", [need])).toBe(outcome);
  });

  it("passes on the very messages and the very error, whatever they are", async () => {
    const sight = importingSight();
    const error = new Error("The process ended");
    const hostile = Object.defineProperty({}, "type", { get: () => JSON.parse("{") });
    const messages = [null, 7, hostile, { type: "assistant" }, { type: "user", message: 1 }, reply(use(CREATE))];
    const seen = [];
    const read = async () => {
      const source = (async function* () {
        yield* messages;
        throw error;
      })();
      for await (const message of sight.wrap(source)) seen.push(message);
    };
    await expect(read()).rejects.toBe(error);
    expect(seen.map((message) => messages.indexOf(message))).toEqual([0, 1, 2, 3, 4, 5]);
    expect(await recorded(sight)).toMatchObject({ calls: 1, dropped: {} });
  });

  it("takes each turn's key from the context in which it is read", async () => {
    const sight = importingSight();
    const running = sight.wrap(playing([init(CREATE), ...searched(1), ...searched(1)]))({});
    for (const key of ["first", "second"]) {
      await sight.context({ key }, async () => {
        while ((await running.next()).value.type !== "result");
      });
    }
    expect((await turnsOf(sight)).map(({ key }) => key)).toEqual(["first", "second"]);
  });

  it("counts a reply that was cut off as aborted", async () => {
    const sight = importingSight();
    await all(sight.wrap(playing([init(), reply(say("I wi"), { aborted: true }), { type: "result" }]))({}));
    expect(await recorded(sight)).toMatchObject({ exchanges: 1, failed: { aborted: 1 } });
    expect(await turnsOf(sight)).toEqual([]);
  });

  it("refuses a class, and warns of a function that returns no query", () => {
    const sight = importingSight();
    expect(() => sight.wrap(class Client extends Map {} as any)).toThrow(/wrap\(\) takes/);
    expect(sight.wrap((() => 7) as any)()).toBe(7);
    expect(sight.warnings).toEqual([expect.stringMatching(/no Agent SDK query/)]);
  });
});
