import { query } from "@anthropic-ai/claude-agent-sdk";
import { describe, expect, it, onTestFinished } from "vitest";
import { mcpServer, sandbox } from "../claude-code/harness.js";
import { say, scriptedModel, search, use } from "../claude-code/model.js";
import { printedSettings, proxyCommand } from "./helpers.js";

const FILLERS = Object.fromEntries(Array.from({ length: 35 }, (_, index) => [`filler_${index}`, "Does nothing"]));

/** Runs one prompt through the proxy, against a simulated model. `change` edits the printed settings. */
async function converse(replies, change = (env) => env) {
  const model = await scriptedModel({ "Book lunch": replies });
  onTestFinished(model.close);
  const proxy = await proxyCommand(["--upstream", model.url]);
  const box = sandbox(proxy.url);
  onTestFinished(box.remove);
  const mcpServers = { cal: mcpServer("cal", { create_event: "Create a calendar event", ...FILLERS }) };
  const env = change({ ...(await printedSettings(proxy)), ANTHROPIC_CUSTOM_HEADERS: "x-toolsight-agent: coder" });
  let last;
  for await (last of query({ prompt: "Book lunch", options: box.options({ mcpServers, env }) }));
  expect(last).toMatchObject({ type: "result", result: "Booked." });
  return { turns: (await proxy.get("/v1/turns")).items, stderr: (await proxy.stop()).stderr };
}

describe("the real Claude Code", () => {
  const call = { name: "mcp__cal__create_event", server: "cal" };

  it("searches for its tools, given the printed settings", async () => {
    const { turns, stderr } = await converse([[search("calendar")], [use("mcp__cal__create_event")], [say("Booked.")]]);

    expect(turns).toMatchObject([{ agent: "coder", searches: [{ results: [call] }], calls: [call] }]);
    expect(stderr).toBe("");
  });

  it("draws the warning when its tool search is off", async () => {
    const replies = [[use("mcp__cal__create_event")], [say("Booked.")]];
    const { turns, stderr } = await converse(replies, (env) => ({ ...env, ENABLE_TOOL_SEARCH: "false" }));

    expect(turns).toMatchObject([{ searches: [], calls: [call] }]);
    expect(stderr.match(/^toolsight: .*/gm)).toEqual([expect.stringContaining("ENABLE_TOOL_SEARCH")]);
  });
});
