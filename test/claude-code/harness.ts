/** Runs the real Claude Agent SDK, with its own binary, against a Messages mock on loopback. */
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createSdkMcpServer, tool } from "@anthropic-ai/claude-agent-sdk";
import { z } from "zod";

/** An in-process MCP server. `tools` maps names to descriptions; each takes an optional `text` and answers "done". */
export function mcpServer(name, tools, extras = {}) {
  const answer = async () => ({ content: [{ type: "text" as const, text: "done" }] });
  const defined = Object.entries(tools).map(([each, description]) =>
    tool(each, String(description), { text: z.string().optional() }, answer, extras[each]),
  );
  return createSdkMcpServer({ name, tools: defined });
}

/** A home of its own, and an environment that inherits nothing but PATH. Call `remove()` when done. */
export function sandbox(url) {
  const home = mkdtempSync(join(tmpdir(), "toolsight-claude-"));
  const projects = join(home, "config", "projects");
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    CLAUDE_CONFIG_DIR: join(home, "config"),
    ANTHROPIC_API_KEY: "sk-test-0123456789abcdefghij",
    ANTHROPIC_BASE_URL: url,
    // With a base URL of its own, Claude Code may turn tool search off.
    ENABLE_TOOL_SEARCH: "true",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_AUTOUPDATER: "1",
  };
  return {
    home,
    env,
    /** The folder that holds the transcripts. */
    projects,
    transcripts: () =>
      readdirSync(projects, { recursive: true, encoding: "utf8" })
        .filter((path) => path.endsWith(".jsonl"))
        .sort()
        .map((path) => join(projects, path)),
    /** Options for `query()`. The model gets ToolSearch, subagents and the given servers' tools, and no other. */
    options: ({ mcpServers = {}, ...more }: any = {}) => ({
      cwd: home,
      model: "claude-sonnet-4-5",
      settingSources: [],
      strictMcpConfig: true,
      tools: ["ToolSearch", "Agent"],
      allowedTools: ["ToolSearch", "Agent", ...Object.keys(mcpServers).map((name) => `mcp__${name}`)],
      mcpServers,
      ...more,
      env: { ...env, ...more.env },
    }),
    remove: () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }),
  };
}
