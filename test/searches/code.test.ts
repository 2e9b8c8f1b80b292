import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, it, onTestFinished } from "vitest";
import { newSight } from "../support/sight.js";
import { conversation, result, tool, turn, use } from "../support/traffic.js";
import { score, story } from "./helpers.js";

const TOOLS = ["create_issue", "list_issues", "merge"];
const PAGE = 2;

/** A real client and server, in memory. The server lists its tools in pages, and `merge` always fails. */
async function connect(sight, names = TOOLS, options?) {
  const requests: string[] = [];
  const server = new Server({ name: "github", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, ({ method, params }) => {
    requests.push(method);
    const start = Number(params?.cursor ?? 0);
    const tools = names.slice(start, start + PAGE).map((name) => ({ name, inputSchema: { type: "object" } }));
    return { tools, ...(start + PAGE < names.length && { nextCursor: String(start + PAGE) }) };
  });
  server.setRequestHandler(CallToolRequestSchema, ({ method, params }) => {
    requests.push(method);
    if (!names.includes(params.name)) throw new Error("no such tool");
    const text = params.name === "search_tools" ? '["list_issues"]' : "done";
    return { content: [{ type: "text", text }], isError: params.name === "merge" };
  });
  const plain = new Client({ name: "app", version: "1" });
  const client = sight ? sight.wrap(plain, options) : plain;
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  onTestFinished(() => client.close());
  const list = async (cursor?) => {
    const { nextCursor } = await client.listTools(cursor && { cursor });
    if (nextCursor) await list(nextCursor);
  };
  await list();
  return { client, list, requests };
}

/** A turn in which the model writes a program, and `run` stands for the sandbox. */
async function program(sight, code, run) {
  const chat = conversation(sight, { tools: [tool("execute_code")] });
  const call = use("execute_code", { code });
  const { id } = await chat.say(`Please ${code}`, [call]);
  await run();
  await chat.answer([result(call)]);
  return id;
}

const calling = (sight, client, ...names) =>
  program(sight, names.map((name) => `await github.${name}()`).join(";"), async () => {
    for (const name of names) await client.callTool({ name });
  });

describe("a wrapped MCP client", () => {
  it("gives the app the same results and errors, and sends nothing more", async () => {
    const outcomes = [];
    for (const sight of [undefined, newSight()]) {
      const { client, requests } = await connect(sight);
      const calls = ["list_issues", "merge", "absent"].map((name) => client.callTool({ name }));
      outcomes.push([await Promise.allSettled(calls), await client.listTools(), requests]);
    }
    expect(outcomes[1]).toEqual(outcomes[0]);
    expect(outcomes[0][0].map(({ status }) => status)).toEqual(["fulfilled", "fulfilled", "rejected"]);
  });

  it.each([[["execute_code"]], [undefined]])(
    "reports a program's calls and the catalogue (codeTools: %j)",
    async (codeTools) => {
      const sight = newSight({ codeTools });
      const { client } = await connect(sight);
      sight.wrap(client);
      await sight.correct(await calling(sight, client, "list_issues", "list_issues"), { expected: ["list_issues"] });
      await sight.correct(await calling(sight, client, "merge"), { expected: ["create_issue"] });
      await sight.correct(await program(sight, "print(1)", () => {}), { expected: ["create_issue"] });
      await sight.correct(await calling(sight, client, "merge"), { expected: ["delete_repo"] });

      const outcomes = { correct: 1, wrong_pick: 1, no_pick: 1, not_in_catalogue: 1 };
      expect(await score(sight)).toEqual({ recall: "0/0", selection: "1/3", outcomes });
      expect((await story(sight))[0].calls).toEqual(["github.list_issues", "github.list_issues"]);
      const { signals, catalogues } = await sight.report();
      expect(signals).toMatchObject({
        calls: 4,
        callsFromCode: 4,
        toolErrors: 2,
        callsNotOffered: 0,
        callsToUnknownTools: 0,
      });
      expect(catalogues).toMatchObject([{ servers: [{ name: "github", tools: 3 }], changes: 0 }]);
    },
  );

  it("makes a search of the program's call of a search tool, and of a search recorded meanwhile", async () => {
    const sight = newSight();
    const { client } = await connect(sight, [...TOOLS, "search_tools"], { server: "gh" });
    await sight.correct(await calling(sight, client, "search_tools", "list_issues"), { expected: ["create_issue"] });
    const id = await program(sight, "find().createIssue()", () => {
      sight.recordSearch({ results: ["merge", "create_issue"] });
      return client.callTool({ name: "create_issue" });
    });
    await sight.confirm(id);
    expect(await story(sight)).toEqual([
      { found: [["gh.list_issues"]], calls: ["gh.list_issues"] },
      { found: [["gh.merge", "gh.create_issue"]], calls: ["gh.create_issue"] },
    ]);
    expect(await score(sight)).toEqual({ recall: "1/2", selection: "1/1", outcomes: { correct: 1, not_retrieved: 1 } });
  });

  it("does not count again a call that the model made directly, and spells tools as the requests do", async () => {
    const sight = newSight();
    const { client } = await connect(sight);
    const chat = conversation(sight, { tools: [tool("execute_code"), tool("github_merge")] });
    const calls = [use("github_merge"), use("execute_code", { code: "listIssues()" })];
    const { id } = await chat.say("Merge.", calls);
    for (const name of ["merge", "list_issues"]) await client.callTool({ name });
    await chat.answer(calls.map((call) => result(call)));
    await sight.correct(id, { expected: ["merge", "list_issues"] });
    expect((await story(sight))[0].calls).toEqual(["github_merge", "github_list_issues"]);
    expect((await score(sight)).outcomes).toEqual({ correct: 1 });
  });

  it("leaves out the app's own calls, and those that an ordinary tool makes", async () => {
    const sight = newSight();
    const { client } = await connect(sight);
    await client.callTool({ name: "list_issues" });
    const [chat, call] = [conversation(sight, { tools: [tool("digest")] }), use("digest", { code: "CH" })];
    await chat.say("Sum up.", [call]);
    await client.callTool({ name: "list_issues" });
    await chat.answer([result(call)]);
    await calling(sight, client, "merge");
    expect((await story(sight)).map(({ calls }) => calls)).toEqual([["digest"], ["github.merge"]]);
  });

  it.each([
    ["each in a context", (sight, work) => sight.context({}, work)],
    ["with no context", (_sight, work) => work()],
  ])("keeps apart programs that run side by side, %s", async (_where, within) => {
    const sight = newSight();
    const { client } = await connect(sight);
    const scripts = [["merge", "list_issues"], ["create_issue"], ["list_issues"]];
    await Promise.all(scripts.map((names) => within(sight, () => calling(sight, client, ...names))));
    const calls = (await story(sight)).map((each) => each.calls.toSorted());
    expect(calls).toEqual(scripts.map((names) => names.map((name) => `github.${name}`).toSorted()));
  });

  it("scores nothing where it cannot tell whose call it was", async () => {
    const sight = newSight();
    const { client } = await connect(sight);
    const turns = await Promise.all(
      TOOLS.map((name, n) => program(sight, `tools[${n}]()`, () => client.callTool({ name }))),
    );
    for (const [index, id] of turns.entries()) await sight.correct(id, { expected: [TOOLS[index]] });
    expect(await score(sight)).toEqual({ recall: "0/0", selection: "0/0", outcomes: { unknown: 3 } });
  });

  it.each([
    [undefined, ["execute_code"], "wrong_pick"],
    [["execute_code"], [], "unknown"],
  ])(
    "does not take a call that is passed on to a server for a program's (codeTools: %j)",
    async (codeTools, calls, outcome) => {
      const sight = newSight({ codeTools });
      const { client } = await connect(sight, ["execute_code", "click"]);
      const chat = conversation(sight, { tools: [tool("execute_code"), tool("click")] });
      const call = use("execute_code", { code: "alert(1)" });
      await sight.correct((await chat.say("Click.", [call])).id, { expected: ["click"] });
      await client.callTool({ name: "execute_code", arguments: call.input });
      await chat.answer([result(call)]);
      expect([(await story(sight))[0].calls, (await score(sight)).outcomes]).toEqual([calls, { [outcome]: 1 }]);
    },
  );

  it("leaves pre-filters their searches while a program goes unanswered", async () => {
    const sight = newSight({ codeTools: ["execute_code"] });
    await connect(sight);
    await conversation(sight, { tools: [tool("execute_code")] }).say("Run.", [use("execute_code", { code: "f()" })]);
    sight.recordSearch({ results: ["merge"] });
    await turn(sight, { tools: [tool("merge")], calls: ["merge"] });
    expect((await story(sight))[1]).toEqual({ found: [["merge"]], calls: ["merge"] });
  });

  it("follows a server whose tools change", async () => {
    const sight = newSight();
    const names = [...TOOLS];
    const { client, list } = await connect(sight, names);
    await calling(sight, client, "list_issues");
    names.pop();
    await list();
    await calling(sight, client, "list_issues");
    expect((await sight.report()).catalogues).toMatchObject([{ servers: [{ tools: 2 }], changes: 1 }]);
  });

  it("does not take a gateway's two tools for the whole catalogue", async () => {
    const sight = newSight();
    await connect(sight, ["search_tools", "call_tool"]);
    const { id } = await turn(sight, { tools: [tool("search_tools"), tool("call_tool")] });
    await sight.correct(id, { expected: ["send_mail"] });
    expect((await score(sight)).outcomes).toEqual({ never_searched: 1 });
  });
});

describe("a code tool whose calls are not seen", () => {
  it("puts its turn's needs in neither rate, and is not assumed to have needed no tool", async () => {
    const sight = newSight({ codeTools: ["execute_code"], catalogue: TOOLS });
    await sight.correct(await program(sight, "merge()", () => {}), { expected: ["merge"] });
    await program(sight, "listIssues()", () => {});
    expect(await score(sight)).toEqual({ recall: "0/0", selection: "0/0", outcomes: { unknown: 1 } });
    expect((await sight.report()).assumed.noToolRequests.total).toBe(0);
  });

  it("is scored once its program has ended", async () => {
    const sight = newSight({ codeTools: ["execute_code"] });
    const { client } = await connect(sight);
    await sight.context({ key: "turn" }, () =>
      program(sight, "merge()", async () => {
        await client.callTool({ name: "merge" });
        await sight.correct("turn", { expected: ["merge"] });
        expect((await score(sight)).outcomes).toEqual({ unknown: 1 });
      }),
    );
    expect((await score(sight)).outcomes).toEqual({ correct: 1 });
  });
});
