import { describe, expect, it } from "vitest";
import { newSight } from "../support/sight.js";
import {
  BM25,
  conversation,
  DONE,
  deferred,
  message,
  newId,
  play,
  references,
  result,
  search,
  tool,
  turn,
  URLS,
  use,
} from "../support/traffic.js";
import { brief, figuresOf, fraction, TOOLS } from "./scene.js";

async function judged(sight, reply, expected) {
  await sight.correct(reply.id, { expected });
  return brief((await sight.report()).labelled);
}

describe("a tool at hand", () => {
  it("includes one that an earlier turn loaded", async () => {
    const sight = newSight();
    const chat = conversation(sight, { tools: TOOLS });
    await chat.say("What can send mail?", [...search(["mail"]), DONE]);
    const reply = await chat.say("Send it.", [...search(["mail"]), use("mail")]);
    expect(await judged(sight, reply, ["mail"])).toBe("correct 0/0 1/1");
  });

  it.each([
    ["that no search returns", []],
    ["that a later search returns too", search(["mail"])],
  ])("includes one that the app adds in mid-turn and %s", async (_title, blocks) => {
    const sight = newSight();
    const request = { tools: TOOLS };
    const chat = conversation(sight, request);
    const call = use("clock");
    const reply = await chat.say("Mail the time.", [call]);
    request.tools = [BM25, tool("clock"), tool("mail")];
    await chat.answer([result(call)], [...blocks, use("mail")]);
    expect(await judged(sight, reply, ["clock", "mail"])).toBe("correct 0/0 2/2");
  });
});

describe("with the app's own search", () => {
  async function searched(options, content) {
    const sight = newSight({ searchTools: ["find"], ...options });
    const request = { tools: [tool("find")] };
    const chat = conversation(sight, request);
    const call = use("find", { query: "send" });
    const reply = await chat.say("Send it.", [call]);
    request.tools = [tool("find"), tool("chat")];
    await chat.answer([result(call, content)], [use("chat")]);
    return (expected) => judged(sight, reply, expected);
  }

  it("a tool that the search put in the request was retrieved, not at hand", async () => {
    expect(await (await searched({}, '["chat"]'))(["chat"])).toBe("correct 1/1 1/1");
  });

  it("a tool that never reached the wire is a miss of the search", async () => {
    expect(await (await searched({}, '["chat"]'))(["mail"])).toBe("not_retrieved 0/1 0/0");
  });

  it("an unseen name is not taken for a slip of a seen one", async () => {
    expect(await (await searched({}, '["chat"]'))(["chats"])).toBe("not_retrieved 0/1 0/0");
  });

  it("a declared catalogue tells a miss from a tool that does not exist", async () => {
    const judge = await searched({ catalogue: ["chat", "mail"] }, '["chat"]');
    expect(await judge(["mail"])).toBe("not_retrieved 0/1 0/0");
    expect(await judge(["teleport"])).toBe("not_in_catalogue 0/0 0/0");
  });

  it("a result that cannot be read leaves the need unknown, unless another does not exist", async () => {
    const judge = await searched({ catalogue: ["chat", "mail"] }, "Here is something that may help.");
    expect(await judge(["mail"])).toBe("unknown 0/0 0/0");
    expect(await judge(["mail", "teleport"])).toBe("not_in_catalogue 0/0 0/0");
  });

  it("an invented name that the model called does not attract the label", async () => {
    const sight = newSight();
    const chat = conversation(sight, { tools: [tool("search_tools"), deferred("mail_send")] });
    const call = use("search_tools", { query: "send" });
    const reply = await chat.say("Send it.", [call]);
    await chat.answer([result(call, references(["mail_send"]))], [use("send")]);
    expect(await judged(sight, reply, ["send"])).toBe("wrong_pick 1/1 0/1");
  });
});

describe("with an MCP server that the provider lists", () => {
  const toolset = (defer_loading) => ({
    type: "mcp_toolset",
    mcp_server_name: "git",
    default_config: { defer_loading },
  });
  const hidden = { tools: [BM25, toolset(true)], searches: [["git_log"]] };
  const catalogue = [{ name: "git", tools: [{ name: "log" }, { name: "push" }] }];

  it.each([
    ["git.log", "no_pick 1/1 0/1"],
    ["log", "no_pick 1/1 0/1"],
    ["git.push", "not_retrieved 0/1 0/0"],
    ["push", "not_retrieved 0/1 0/0"],
    ["mcp__jira__push", "not_in_catalogue 0/0 0/0"],
  ])("a need for %s is %s", async (name, scored) => {
    expect(brief(await figuresOf(hidden, [name]))).toBe(scored);
  });

  it.each([
    ["git.push", "not_retrieved 0/1 0/0"],
    ["git.teleport", "not_in_catalogue 0/0 0/0"],
    ["teleport", "not_in_catalogue 0/0 0/0"],
  ])("and a declared catalogue, a need for %s is %s", async (name, scored) => {
    expect(brief(await figuresOf(hidden, [name], { catalogue }))).toBe(scored);
  });

  it.each([{}, { catalogue }])("the tools of a server that is not deferred are at hand (%#)", async (options) => {
    expect(brief(await figuresOf({ tools: [toolset(false)] }, ["git.push"], options))).toBe("no_pick 0/0 0/1");
  });

  it("the server's own listing closes the catalogue", async () => {
    const sight = newSight();
    const listing = { type: "mcp_tool_listing", mcp_server_name: "git", tools: [tool("log")] };
    const reply = await conversation(sight, { tools: hidden.tools }).say("Push.", [listing, ...search([]), DONE]);
    expect(await judged(sight, reply, ["git.log"])).toBe("not_retrieved 0/1 0/0");
    expect(await judged(sight, reply, ["git.push"])).toBe("not_in_catalogue 0/0 0/0");
  });
});

describe("where the provider holds the history", () => {
  const fn = (name, defer_loading) => ({ type: "function", name, parameters: {}, defer_loading });
  const tools = [{ type: "tool_search" }, fn("clock", false), fn("mail", true), fn("chat", true)];
  const load = (name) => [
    { type: "tool_search_call", id: newId("tsc"), execution: "server", arguments: { paths: [name] } },
    { type: "tool_search_output", id: newId("tso"), execution: "server", tools: [fn(name, true)] },
  ];
  const call = (name) => ({ type: "function_call", id: newId("fc"), call_id: newId("call"), name, arguments: "{}" });
  async function respond(sight, previous_response_id, output) {
    const response = { id: newId("resp"), object: "response", status: "completed", output };
    const request = { model: "test-model", tools, input: "Send it.", previous_response_id };
    await play(sight, request, response, { url: URLS["openai.responses"] });
    return response;
  }

  it.each([
    ["a miss is unknown", [], ["mail"], "unknown 0/0 0/0"],
    ["a hit leaves recall too", [...load("mail"), call("mail")], ["mail"], "correct 0/0 1/1"],
    ["a tool that is not deferred is judged as ever", [], ["clock"], "no_pick 0/0 0/1"],
    ["unknown comes before a wrong pick", [...load("chat"), call("chat")], ["clock", "mail"], "unknown 0/0 0/1"],
  ])("and its start was never seen, %s", async (_title, output, expected, scored) => {
    const sight = newSight();
    expect(await judged(sight, await respond(sight, newId("resp"), output), expected)).toBe(scored);
  });

  it("an unknown turn is outside turn accuracy and the confusion matrix", async () => {
    const sight = newSight();
    await judged(sight, await respond(sight, newId("resp"), []), ["mail"]);
    expect((await sight.report()).labelled).toMatchObject({ turns: 1, turnAccuracy: { total: 0 }, confusion: [] });
  });

  it("and its start was seen, what it loaded is at hand and the rest must be found", async () => {
    const sight = newSight();
    const first = await respond(sight, undefined, load("mail"));
    const second = await respond(sight, first.id, [call("mail")]);
    expect(await judged(sight, second, ["mail", "chat"])).toBe("never_searched 0/1 1/1");
  });
});

describe("turns outside the rates", () => {
  it("include one whose tool the app forced", async () => {
    const sight = newSight();
    const reply = await turn(sight, { tools: TOOLS, calls: ["clock"], tool_choice: { type: "tool", name: "clock" } });
    await sight.correct(reply.id, { expected: ["notes"] });
    expect(await sight.report()).toMatchObject({ turns: 1, assumed: { turns: 0 }, signals: { forcedTurns: 1 } });
  });

  it("do not include one where the app demanded some call, or a search", async () => {
    for (const tool_choice of [{ type: "any" }, { type: "tool", name: BM25.name }]) {
      const figures = await figuresOf({ searches: [["mail"]], calls: ["mail"], tool_choice }, ["mail"]);
      expect(brief(figures)).toBe("correct 1/1 1/1");
    }
  });

  it("include one whose beginning was not recorded", async () => {
    const sight = newSight();
    const call = use("clock");
    const chat = conversation(sight, { tools: TOOLS });
    chat.messages.push({ role: "user", content: "Mail the time." }, { role: "assistant", content: [call] });
    await sight.correct((await chat.answer([result(call)], [use("mail")])).id, { expected: ["mail"] });
    expect(await sight.report()).toMatchObject({
      assumed: { turns: 0 },
      signals: { partialTurns: 1, callsNotOffered: 0 },
    });
  });

  it("include a probe, which has figures of its own", async () => {
    const sight = newSight();
    const reply = await sight.context({ probe: true }, () => turn(sight, { tools: TOOLS, searches: [["chat"]] }));
    await sight.correct(reply.id, { expected: ["mail"], source: "probe" });
    expect(await sight.report()).toMatchObject({ turns: 0, measured: false, signals: { exchanges: 0 } });
    expect(fraction((await sight.report({ probes: true })).labelled.retrievalRecall)).toBe("0/1");
  });

  it("include one whose only call was in a reply that went unrecorded", async () => {
    const sight = newSight({ searchTools: ["find"] });
    const request = { model: "test-model", tools: [tool("find"), deferred("mail")] };
    const chat = conversation(sight, request);
    const [find, lost] = [use("find"), use("mail")];
    const reply = await chat.say("Send it.", [find]);
    chat.messages.push(
      { role: "user", content: [result(find, references(["mail"]))] },
      { role: "assistant", content: [lost] },
      { role: "user", content: [result(lost)] },
    );
    await play(sight, { ...request, messages: chat.messages }, message([DONE]));
    expect(await sight.report()).toMatchObject({ turns: 1, assumed: { turns: 0 }, signals: { abandonedTurns: 0 } });
    expect(await judged(sight, reply, ["mail"])).toBe("unknown 1/1 0/0");
  });
});
