import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { toolsInText } from "../../src/providers/search-results.js";
import { newSight, sample } from "../support/sight.js";
import { conversation, result, tool, use } from "../support/traffic.js";
import { story } from "./helpers.js";

const NOTHING_KNOWN = { has: () => false, complete: false };
const read = (answer, known = NOTHING_KNOWN) =>
  toolsInText(typeof answer === "string" ? answer : JSON.stringify(answer), known)?.map(({ name }) => name);
const [A, B] = ["send_mail", "list_mail"];
const definitions = [A, B].map((name) => ({ name, description: "No more than mail." }));
const blocks = (...texts) => texts.map((text) => ({ type: "text", text }));

describe("the results of the app's search", () => {
  it.each([
    ["names", [A, B]],
    [
      "names with scores",
      [
        [A, 0.9],
        [B, 0.4],
      ],
    ],
    ["definitions", definitions],
    ["OpenAI definitions", definitions.map((each) => ({ type: "function", function: each }))],
    ["scored entries", definitions.map((tool) => ({ tool, score: 1 }))],
    ["documents of a vector store", [A, B].map((name) => ({ id: "7 of 9", metadata: { name } }))],
    ["titles with slugs", [A, B].map((slug) => ({ name: "Mail tool", slug }))],
    ["a list beside the query's words", { queries: ["mail"], warnings: [], tools: [A, B] }],
    ["a list beside a list of hints", { hints: [{ text: "Call one." }], matches: [A, B] }],
    ["a list deep in an object", { ok: true, data: { page: { results: definitions } } }],
    [
      "groups by server",
      [
        { server: "mail", tools: [A] },
        { server: "post", tools: [{ name: B }] },
      ],
    ],
    ["a list for each server", { mail: [A], post: [B] }],
    ["a list for each query", { ids: [[A, B]], distances: [[0.1, 0.2]] }],
    ["a filtered list", { filtered_tools: [A, B], warnings: [] }],
    ["a list as Python prints it", `Available tools: ['${A}', '${B}']`],
    ["names in bold above their arguments", `**${A}**\nSends\n- to_address: string\n**${B}**\nLists`],
    ["a table", { tools: { [A]: {}, [B]: {} } }],
    ["an MCP result", { content: blocks(JSON.stringify(definitions)) }],
    ["an MCP result with structured content", { content: blocks("Two."), structuredContent: { result: [A, B] } }],
    ["a block for each tool", blocks(...definitions.map((each) => JSON.stringify(each, null, 2)))],
    ["JSON within a string", JSON.stringify(JSON.stringify({ tools: [A, B] }))],
    [
      "tags",
      `<functions>\n${definitions.map((it) => `<function>${JSON.stringify(it)}</function>`).join("\n")}\n</functions>`,
    ],
    ["a Markdown list", `Found these:\n\n- **${A}**: sends\n  - to_address: whom\n- **${B}**: lists`],
    ["headings with arguments under them", `## ${A}\n- to_address: whom\n## ${B}\n- max_results: how many`],
    ["labelled lines", `Tool: ${A}\nDescription: sends\ninput_schema: {}\n\nTool: ${B}\nDescription: lists`],
    ["signatures", `${A}(to, body)\n${B}()`],
    ["lines with descriptions", `Matches:\n${A}: sends, at once\n${B} - lists`],
  ])("are read from %s", (_shape, answer) => {
    expect(read(answer)).toEqual([A, B]);
  });

  it.each([[definitions[0]], [`${A}: sends mail, at once`]])("may be the one tool %j", (answer) => {
    expect(read(answer)).toEqual([A]);
  });

  it.each([[[]], [{ tools: [] }], [{ data: { results: [] } }], [{ content: blocks("No matching tools.") }], ["null"]])(
    "are none in %j",
    (answer) => expect(read(answer)).toEqual([]),
  );

  it.each([[{ status: "ok", count: 3 }], [{ hits: [{ score: 1 }], notes: [] }], ["Several tools could do that."], [7]])(
    "cannot be told from %j",
    (answer) => expect(read(answer)).toBeUndefined(),
  );

  it("include plain words that are listed like the other tools, and no heading above a known one", () => {
    expect(read(`- fetch: gets\n- get-weather: tells\n- ${A}: sends`)).toEqual(["fetch", "get-weather", A]);
    expect(read(`## google_apps\n- ${A}: sends`, { has: (name) => name === A, complete: false })).toEqual([A]);
  });

  it.each([
    [{ error: "bad query", details: ["cannot parse 'the user's words'"] }, undefined],
    [{ results: ["the user's words"] }, undefined],
    [["No tools found for 'the user's words'"], []],
    [{ message: "No tools found", suggestions: ["words"] }, []],
  ])("never hold a sentence of %j", (answer, expected) => expect(read(answer)).toEqual(expected));

  it("leave out what a complete catalogue does not know, in text", () => {
    expect(read(`- ${A}\n- see_also`, { has: (name) => name === A, complete: true })).toEqual([A]);
  });

  it("are a list or nothing, whatever the answer", () => {
    const answers = fc.oneof(fc.json(), fc.string(), fc.constant("[".repeat(5000) + "]".repeat(5000)));
    const property = fc.property(answers, (answer) => (read(answer) ?? []).every((name) => name.length > 0));
    expect(fc.check(property, { seed: 4, numRuns: 500 }).failed).toBe(false);
  });
});

async function searchWith(options, name, answer, { input = { query: "mail" }, tools = [tool(name)] } = {}) {
  const sight = newSight(options);
  const chat = conversation(sight, { tools });
  const find = use(name, input);
  await chat.say("Mail it.", [find]);
  await chat.answer([result(find, answer)]);
  return sight;
}

describe("a search function", () => {
  it.each(["search_tools", "ToolSearch", "searchTools", "mcp__hub__tool_search"])(
    "called %s needs no option",
    async (name) => {
      expect(await story(await searchWith({}, name, `["${A}"]`))).toEqual([{ found: [[A]], calls: [] }]);
    },
  );

  it.each(["web_search", "search_toolshed", "research_tools"])("called %s is an ordinary tool", async (name) => {
    expect(await story(await searchWith({}, name, `["${A}"]`))).toEqual([{ found: [], calls: [name] }]);
  });

  it("of a usual name is an ordinary tool if it is itself deferred", async () => {
    const tools = [tool("tool_search", { defer_loading: true })];
    expect(await story(await searchWith({}, "tool_search", `["${A}"]`, { tools }))).toEqual([
      { found: [], calls: ["tool_search"] },
    ]);
  });

  it("is read by its hook, which gets JSON parsed and text as it is", async () => {
    const results = (output) =>
      typeof output === "string" ? output.split("|") : output.ranking.map((hit) => hit.handle);
    const options = { searchTools: [{ name: "route", results }] };
    for (const answer of [JSON.stringify({ ranking: [{ handle: B }, { handle: A }] }), `${B}|${A}`]) {
      expect(await story(await searchWith(options, "route", answer))).toEqual([{ found: [[B, A]], calls: [] }]);
    }
  });

  it.each([
    ["throws", (output) => JSON.parse(`secret ${output}`)],
    ["rejects", () => Promise.reject(new Error("secret"))],
  ])("is read in the usual way if its hook %s, with one warning that quotes nothing", async (_how, results) => {
    const sight = await searchWith({ searchTools: [{ name: "route", results }] }, "route", `["${A}"]`);
    expect(await story(sight)).toEqual([{ found: [[A]], calls: [] }]);
    expect(sight.warnings).toEqual([expect.stringMatching(/^toolsight: the hook for route [^(]*$/)]);
    expect(sample(await sight.metrics(), "toolsight_callback_errors_total")).toBeGreaterThan(0);
  });

  it("gives a result with a server the name that the request has for it", async () => {
    const tools = [tool("search_tools"), tool("mail__send"), tool("post")];
    const answer = JSON.stringify([
      { server: "mail", name: "send" },
      { server: "chat", name: "post" },
    ]);
    const { items } = await (await searchWith({}, "search_tools", answer, { tools })).turns();
    expect(items[0].searches[0].results.map(({ name }) => name)).toEqual(["mail__send", "post"]);
  });

  it("that is asked for tools by name is no ranker", async () => {
    const sight = await searchWith({}, "search_tools", `["${A}"]`, { input: { names: [A] } });
    expect((await sight.turns()).items[0].searches).toMatchObject([{ mode: "name" }]);
  });
});
