import { describe, expect, it } from "vitest";
import { newSight } from "../support/sight.js";
import { conversation, DONE, newId, result, tool, use } from "../support/traffic.js";
import { score, story } from "./helpers.js";

const taking = (...keys) => ({
  input_schema: { type: "object", properties: Object.fromEntries(keys.map((key) => [key, {}])) },
});
const GATEWAY = [tool("search_tools"), tool("call_tool", taking("name", "arguments"))];

/** One turn. `found` is what a search returns, if there is one, and `input` what the gateway is then given. */
async function ask(chat, found, input, gateway = "call_tool") {
  const [find, call] = [use("search_tools", { query: "q" }), input && use(gateway, input)];
  const first = await chat.say(`Request ${chat.messages.length}`, [found ? find : (call ?? DONE)]);
  if (found) await chat.answer([result(find, JSON.stringify(found))], [call ?? DONE]);
  if (call) await chat.answer([result(call)]);
  return first.id;
}

describe("a gateway", () => {
  it("gives hits, misses and wrong picks of the tools inside", async () => {
    const sight = newSight();
    for (const [found, name] of [
      [["send", "draft"], "send"],
      [["draft"], "draft"],
      [["draft", "send"], "draft"],
    ]) {
      await sight.correct(await ask(conversation(sight, { tools: GATEWAY }), found, { name }), { expected: ["send"] });
    }
    const outcomes = { correct: 1, not_retrieved: 1, wrong_pick: 1 };
    expect(await score(sight)).toEqual({ recall: "2/3", selection: "1/2", outcomes });
  });

  it("has at hand what an earlier turn found", async () => {
    const sight = newSight();
    const chat = conversation(sight, { tools: GATEWAY });
    await ask(chat, ["send", "draft"], { name: "send" });
    await sight.confirm(await ask(chat, undefined, { name: "draft" }));
    expect(await score(sight)).toEqual({ recall: "0/0", selection: "1/1", outcomes: { correct: 1 } });
    expect((await sight.report()).signals).toMatchObject({ callsNotOffered: 0, callsToUnknownTools: 0 });
  });

  it("keeps apart two servers' tools of one name, where it takes a server", async () => {
    const sight = newSight();
    const chat = conversation(sight, { tools: [GATEWAY[0], tool("use_mcp_tool", taking("server_name", "tool_name"))] });
    const found = ["gitlab", "github"].map((server) => ({ server, name: "list" }));
    const id = await ask(chat, found, { server_name: "gitlab", tool_name: "list" }, "use_mcp_tool");
    await sight.correct(id, { expected: ["github.list"] });
    expect(await story(sight)).toEqual([{ found: [["gitlab.list", "github.list"]], calls: ["gitlab.list"] }]);
    expect((await score(sight)).outcomes).toEqual({ wrong_pick: 1 });
  });

  it("that takes a server calls the tool that a result gave without one", async () => {
    const sight = newSight();
    const chat = conversation(sight, { tools: [GATEWAY[0], tool("call_tool", taking("server", "tool_name"))] });
    const id = await ask(chat, ["add_contact"], { server: "crm", tool_name: "add_contact", name: "Bern" });
    await sight.correct(id, { expected: ["crm.add_contact"] });
    expect(await score(sight)).toEqual({ recall: "1/1", selection: "1/1", outcomes: { correct: 1 } });
  });

  it("that takes no server calls the tool that a result gave with one", async () => {
    const sight = newSight();
    await ask(conversation(sight, { tools: GATEWAY }), [{ server: "mail", name: "send" }], { name: "send" });
    expect(await story(sight)).toEqual([{ found: [["send"]], calls: ["send"] }]);
  });

  it("has the inner arguments checked against the catalogue, also when they are JSON text", async () => {
    const catalogue = [{ name: "send", inputSchema: { type: "object", required: ["to"] } }];
    const sight = newSight({ catalogue, captureText: true });
    for (const input of [{ arguments: '{"to":"all"}' }, { to: "all" }, { arguments: {} }]) {
      await ask(conversation(sight, { tools: GATEWAY }), ["send"], { name: "send", ...input });
    }
    expect((await sight.turns()).items.toReversed().map(({ calls }) => calls[0])).toEqual([
      { name: "send", arguments: '{"to":"all"}' },
      { name: "send", arguments: '{"to":"all"}' },
      { name: "send", arguments: "{}", invalidArguments: true },
    ]);
  });

  it("of another name or shape is declared, with a hook if need be", async () => {
    const sight = newSight({ callTools: ["dispatch", { name: "act", tool: (input) => input.action }] });
    const tools = [GATEWAY[0], tool("dispatch"), tool("act")];
    await ask(conversation(sight, { tools }), ["send"], { tool: "send" }, "dispatch");
    await ask(conversation(sight, { tools }), ["send"], { action: "send", name: "Bern" }, "act");
    expect((await story(sight)).map(({ calls }) => calls)).toEqual([["send"], ["send"]]);
  });

  it("is an ordinary call when its arguments name no tool", async () => {
    const sight = newSight();
    await ask(conversation(sight, { tools: GATEWAY }), undefined, { arguments: {} });
    expect(await story(sight)).toEqual([{ found: [], calls: ["call_tool"] }]);
  });

  it("with no search has every tool at hand, and demanding it forces no tool", async () => {
    const sight = newSight();
    const chat = conversation(sight, { tools: [GATEWAY[1]], tool_choice: { type: "tool", name: "call_tool" } });
    await sight.correct(await ask(chat, undefined, { name: "draft" }), { expected: ["send"] });
    expect(await score(sight)).toEqual({ recall: "0/0", selection: "0/1", outcomes: { wrong_pick: 1 } });
  });

  it("has a search though the client defers both its tools", async () => {
    const sight = newSight();
    const tools = GATEWAY.map((each) => ({ ...each, name: `mcp__hub__${each.name}`, defer_loading: true }));
    const [chat, find] = [conversation(sight, { tools }), use(tools[0].name)];
    await chat.say("Mail it.", [find]);
    await chat.answer([result(find, '["send"]')], [use(tools[1].name, { name: "send" })]);
    expect(await story(sight)).toEqual([{ found: [["send"]], calls: ["send"] }]);
  });

  it("that the provider reaches as an MCP server is read from the one response", async () => {
    const sight = newSight();
    const hosted = (name, input, text) => {
      const id = newId("mcptoolu");
      return [
        { type: "mcp_tool_use", id, server_name: "hub", name, input },
        { type: "mcp_tool_result", tool_use_id: id, content: [{ type: "text", text }] },
      ];
    };
    const chat = conversation(sight, { tools: [{ type: "mcp_toolset", mcp_server_name: "hub" }] });
    const blocks = [
      ...hosted("search_tools", { query: "q" }, '["draft"]'),
      ...hosted("call_tool", { name: "draft" }, "ok"),
    ];
    await sight.correct((await chat.say("Mail it.", [...blocks, DONE])).id, { expected: ["send"] });
    expect(await story(sight)).toEqual([{ found: [["draft"]], calls: ["draft"] }]);
    expect(await score(sight)).toEqual({ recall: "0/1", selection: "0/0", outcomes: { not_retrieved: 1 } });
  });
});
