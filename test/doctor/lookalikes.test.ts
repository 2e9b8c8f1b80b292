import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { looksLikeSearch } from "../../src/doctor/lookalikes.js";
import { describeWithShared, sharedPath } from "../support/shared.js";

const define = (name, description, ...parameters) => ({
  name,
  description,
  schema: { type: "object", properties: Object.fromEntries(parameters.map((key) => [key, { type: "string" }])) },
});

it.each([
  ["find_tools", "", "query"],
  ["mcp__hub__discoverTools", "", "task"],
  ["tool_finder", "", "keywords"],
  ["retrieve_tools", "", "q"],
  ["get_relevant_tools", "", "userRequest"],
  ["COMPOSIO_SEARCH_TOOLS", "", "use_case"],
  ["lookup", "Search the tool catalogue by keyword.", "query"],
  ["explore", "Find the right tool for a task.", "intent"],
  ["search_actions", "Returns the available actions that match.", "query"],
  ["find_capability", "Lists capabilities you can then use.", "need"],
])("%s looks like a tool search", (...tool) => expect(looksLikeSearch(define(...tool))).toBe(true));

it.each([
  ["web_search", "Search the web. Use this tool to find recent news.", "query"],
  ["search_issues", "Search for issues in a repository.", "q"],
  ["search", "A search tool for documents.", "query"],
  ["search_books_tool", "", "query"],
  ["search_functions", "Search for functions in the binary.", "query"],
  ["list_tools", "List all available tools."],
  ["search_products", "Search for power tools and garden furniture.", "query"],
])("%s does not", (...tool) => expect(looksLikeSearch(define(...tool))).toBe(false));

describeWithShared("data/combined", "among 14,051 public tools", () => {
  it("fewer than one in two thousand looks like a tool search", () => {
    const lines = gunzipSync(readFileSync(sharedPath("data/combined/catalogue.jsonl.gz")))
      .toString()
      .trim()
      .split("\n");
    const tools = lines.map((line) => JSON.parse(line)).map((tool) => ({ ...tool, schema: tool.input_schema }));
    const flagged = tools.filter(looksLikeSearch);
    if (process.env.TOOLSIGHT_TEST_PRINT)
      for (const { name, description } of flagged) console.log(name, description.slice(0, 200));
    expect(tools).toHaveLength(14_051);
    expect(flagged.length).toBeLessThan(tools.length / 2000);
  });
});
