import { flatMap } from "../measure/collections.js";
import type { Usage } from "../measure/exchange.js";
import { type Tool, WHOLE_SERVER } from "../measure/tool.js";
import { mcpToolOf, nameOf, referenceOf, toolOf } from "./identity.js";
import { count, type Json, object, objects, string, textOf } from "./json.js";
import { onceForKnown } from "./known-histories.js";
import type { Item, Offer, Reader, WireRequest, WireResponse } from "./reader.js";
import { assemble, joinDeltas } from "./streams/anthropic.js";

const SEARCH_TOOL = "tool_search_tool_";
const OF_NO_INTEREST = new Set(["thinking", "redacted_thinking", "fallback", "container_upload"]);

export const anthropicMessages: Reader = {
  api: "anthropic.messages",
  endpoint: (method, path) => (method === "POST" && path.endsWith("/v1/messages") ? "call" : undefined),
  historyAt: "messages",
  readTools: (tools) => tools.flatMap(readTool),
  readRequest,
  readResponse,
  assemble,
  joinDeltas,
};

function readTool(tool: Json): Offer[] {
  const type = string(tool.type) ?? "custom";
  if (type === "mcp_toolset") return readToolset(tool);
  const deferred = tool.defer_loading === true;
  if (type.includes("_toolset_")) return [{ ...toolOf(WHOLE_SERVER, type.split("_toolset_")[0]), deferred }];
  const kind = type.startsWith(SEARCH_TOOL) ? "search" : type === "custom" ? undefined : "builtin";
  return [{ ...toolOf(tool.name ?? type), deferred, kind, description: tool.description, schema: tool.input_schema }];
}

function readToolset(toolset: Json): Offer[] {
  const configs = object(toolset.configs);
  const offer = (name: unknown, definition: Json = {}): Offer => {
    const config = { ...object(toolset.default_config), ...object(configs[string(name) ?? ""]) };
    return {
      ...mcpToolOf(name, toolset.mcp_server_name),
      deferred: config.defer_loading === true,
      disabled: config.enabled === false,
      description: definition.description,
      schema: definition.input_schema,
    };
  };
  if (Array.isArray(toolset.tools)) return objects(toolset.tools).map((tool) => offer(tool.name, tool));
  return [WHOLE_SERVER, ...Object.keys(configs)].map((name) => offer(name));
}

const itemsOf = onceForKnown(({ role, content }) =>
  typeof content === "string" ? readBlock({ type: "text", text: content }, role) : readBlocks(content, role),
);

function readRequest(body: Json): WireRequest {
  const choice = object(body.tool_choice);
  return {
    items: flatMap(objects(body.messages), itemsOf),
    prompt: textOf(body.system),
    forced: choice.type === "tool" ? nameOf(choice.name) : undefined,
    strictReferences: true,
  };
}

function readResponse(body: Json): WireResponse | undefined {
  const { id, model } = body;
  const usage = readUsage(object(body.usage));
  if (body.type === "error") return { id, model, usage, state: "failed", items: [] };
  if (!Array.isArray(body.content)) return undefined;
  const paused = body.stop_reason === "pause_turn" || body.stop_reason === "compaction";
  const state = body.unfinished === true ? "unfinished" : paused ? "paused" : "done";
  return { id, model, usage, state, items: readBlocks(body.content, "assistant") };
}

function readUsage(usage: Json): Usage {
  const cacheRead = count(usage.cache_read_input_tokens);
  const cacheWrite = count(usage.cache_creation_input_tokens);
  const input = count(usage.input_tokens) + cacheRead + cacheWrite;
  return { input, output: count(usage.output_tokens), cacheRead, cacheWrite };
}

function readBlocks(blocks: unknown, role: unknown): Item[] {
  return flatMap(objects(blocks), (block) => readBlock(block, role));
}

function readBlock(block: Json, role: unknown): Item[] {
  const type = string(block.type) ?? "";
  if (type.endsWith("tool_result")) return [readResult(block)];
  switch (type) {
    case "tool_use":
    case "server_tool_use":
    case "mcp_tool_use":
      return [readUse(block)];
    case "tool_addition":
    case "tool_removal":
      return [{ type: type === "tool_addition" ? "load" : "unload", tools: [readChange(object(block.tool))] }];
    case "mcp_tool_listing":
      return [{ type: "listing", server: nameOf(block.mcp_server_name) ?? "", tools: objects(block.tools) }];
    case "compaction": {
      const text = string(block.content) ?? string(block.encrypted_content);
      const changes = readBlocks(block.tool_changes, "system");
      // A compaction that failed has no content and replaces nothing.
      return text === undefined ? [] : [{ type: "compaction", text }, ...changes];
    }
  }
  const text = string(block.text) ?? "";
  if (role === "user") return [{ type: "human", text }];
  if (role !== "assistant" || OF_NO_INTEREST.has(type)) return [];
  return [type === "text" ? { type: "reply", text } : { type: "unknown" }];
}

function readUse(block: Json): Item {
  const id = referenceOf(block.id) ?? "";
  const { type, name, input } = block;
  if (type === "server_tool_use" && typeof name === "string" && name.startsWith(SEARCH_TOOL)) {
    const mode = name.includes("bm25") ? "bm25" : name.includes("regex") ? "regex" : "unknown";
    return { type: "search", id, mode, input, hosted: true };
  }
  const member = type === "mcp_tool_use" ? block.server_name : string(block.toolset_name);
  return {
    type: "call",
    id,
    tool: member === undefined ? toolOf(name) : mcpToolOf(name, member),
    input,
    hosted: type !== "tool_use",
    builtin: type === "server_tool_use",
    caller: referenceOf(object(block.caller).tool_id),
  };
}

function readResult(block: Json): Item {
  const id = referenceOf(block.tool_use_id) ?? "";
  const hosted = block.type !== "tool_result";
  const outcome = object(block.content);
  const error =
    nameOf(outcome.error_code) ?? (block.is_error === true || block.status === "failed" ? "error" : undefined);
  if (block.type === "tool_search_tool_result") {
    const failed = outcome.type === "tool_search_tool_result_error" ? (error ?? "error") : undefined;
    return { type: "result", id, hosted, found: referencesIn(outcome.tool_references), error: failed };
  }
  const found = referencesIn(block.content);
  return { type: "result", id, hosted, found: found.length > 0 ? found : undefined, error, content: block.content };
}

function referencesIn(content: unknown): Tool[] {
  return objects(content)
    .filter((block) => block.tool_name !== undefined)
    .map((block) => toolOf(block.tool_name));
}

function readChange(tool: Json): Tool {
  if (tool.type === "mcp_toolset_reference") return mcpToolOf(WHOLE_SERVER, tool.server_name);
  if (tool.type === "mcp_tool_reference") return mcpToolOf(tool.name, tool.server_name);
  const definition = object(tool.definition);
  if (definition.type === "mcp_toolset") return mcpToolOf(WHOLE_SERVER, definition.mcp_server_name);
  return toolOf(tool.name ?? definition.name);
}
