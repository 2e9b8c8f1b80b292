import { query } from "@anthropic-ai/claude-agent-sdk";
import { expect, it, onTestFinished } from "vitest";
import { mcpServer, sandbox } from "../claude-code/harness.js";
import { newSight } from "../support/sight.js";
import { reportByImport, reportByProxy } from "./commands.js";
import { MODEL, scriptedModel } from "./model.js";
import { referenceReport, VERSION, without } from "./reports.js";
import { converse, labelledReport, scriptMoves } from "./script.js";
import { EVENT, namesOf, TOOLS } from "./tools.js";

/**
 * Claude Code names all its tools and defers them, where the other apps show a tool only once it is found, and its
 * stream and transcript hold no definitions. These fields rest on that. Every other must be equal.
 */
const DIFFERENT = [
  ...VERSION,
  "catalogues.0.tools",
  "catalogues.0.deferred",
  "catalogues.0.servers",
  "searchFaults.neverRetrieved",
  "signals.tokens.definitionsLoaded",
  "signals.tokens.definitionsSpared",
];

function servers() {
  const byServer = {};
  for (const { name, description } of TOOLS) {
    const [, server, tool] = name.split("__");
    (byServer[server] ??= {})[tool] = description;
  }
  return Object.fromEntries(Object.entries(byServer).map(([name, tools]) => [name, mcpServer(name, tools)]));
}

/** Holds the conversation in one session of the real Claude Code, whose own ToolSearch does the searching. */
async function converseBy(ask, box) {
  const prompts = new TransformStream();
  const writer = prompts.writable.getWriter();
  const options = box.options({ model: MODEL, tools: ["ToolSearch"], mcpServers: servers() });
  const session = ask({ prompt: prompts.readable, options });
  const say = async (content) => {
    void writer.write({ type: "user", message: { role: "user", content }, parent_tool_use_id: null });
    let id;
    for (let next = await session.next(); next.value.type !== "result"; next = await session.next()) {
      if (next.value.type === "assistant") id = next.value.message.id;
    }
    return { id };
  };
  const labels = await converse({ say });
  await writer.close();
  for await (const _ of session);
  return labels;
}

it("the scripted conversation gives the same report through the Agent SDK, the proxy and its transcript", async () => {
  const [sight, model] = [newSight(), await scriptedModel(...scriptMoves())];
  let [box, labels] = [];
  const proxied = await reportByProxy(model.url, async (url) => {
    box = sandbox(url);
    onTestFinished(box.remove);
    return (labels = await converseBy(sight.wrap(query), box));
  });
  const reports = {
    wrapped: await labelledReport(sight, labels),
    imported: await reportByImport(box.projects, labels),
    proxied,
  };
  const expected = without(await referenceReport(), DIFFERENT);
  for (const [way, report] of Object.entries(reports)) {
    expect.soft({ [way]: without(report, DIFFERENT) }).toEqual({ [way]: expected });
    expect.soft(report.catalogues).toMatchObject([{ tools: TOOLS.length, deferred: TOOLS.length }]);
    expect.soft(namesOf(report.searchFaults.neverRetrieved.tools)).toEqual([EVENT.name]);
  }
});
