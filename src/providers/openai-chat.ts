import { flatMap } from "../measure/collections.js";
import type { Usage } from "../measure/exchange.js";
import { nameOf, referenceOf, toolOf } from "./identity.js";
import { argumentsOf, count, type Json, object, objects, textOf } from "./json.js";
import { onceForKnown } from "./known-histories.js";
import { leadingInstructions } from "./prompt.js";
import type { Item, Offer, Reader, WireRequest, WireResponse } from "./reader.js";
import { assemble, joinDeltas } from "./streams/openai-chat.js";

export const openaiChat: Reader = {
  api: "openai.chat",
  endpoint: (method, path) => (method === "POST" && path.endsWith("/chat/completions") ? "call" : undefined),
  historyAt: "messages",
  readTools: (tools) => tools.map(readTool),
  readRequest,
  readResponse,
  assemble,
  joinDeltas,
};

/** Tools, choices and calls all wrap their content in `function` or `custom`. */
function inner(wrapper: Json): Json {
  return object(wrapper.function ?? wrapper.custom);
}

function readTool(tool: Json): Offer {
  const { name, description, parameters } = inner(tool);
  return { ...toolOf(name ?? tool.type), deferred: false, description, schema: parameters };
}

const itemsOf = onceForKnown(readMessage);

function readRequest(body: Json): WireRequest {
  const choice = object(body.tool_choice);
  const allowed = object(choice.allowed_tools);
  const [only, ...others] = objects(allowed.tools);
  const forced = allowed.mode === "required" && only && others.length === 0 ? only : choice;
  return {
    items: flatMap(objects(body.messages), itemsOf),
    prompt: leadingInstructions(body.messages),
    forced: nameOf(inner(forced).name),
  };
}

function readResponse(body: Json): WireResponse | undefined {
  const { id, model } = body;
  const usage = readUsage(object(body.usage));
  // Further choices are alternatives to the first, not more calls.
  const [choice = {}] = objects(body.choices);
  if (body.error || choice.finish_reason === "error") return { id, model, usage, state: "failed", items: [] };
  if (!Array.isArray(body.choices)) return undefined;
  const items = readReply(object(choice.message));
  return { id, model, usage, state: body.unfinished === true ? "unfinished" : "done", items };
}

function readUsage(usage: Json): Usage {
  const details = object(usage.prompt_tokens_details);
  return {
    input: count(usage.prompt_tokens),
    output: count(usage.completion_tokens),
    cacheRead: count(details.cached_tokens),
    cacheWrite: count(details.cache_write_tokens),
  };
}

function readMessage(message: Json): Item[] {
  const { role, content, tool_call_id } = message;
  if (role === "user") return [{ type: "human", text: textOf(content) }];
  if (role === "tool") return [{ type: "result", id: referenceOf(tool_call_id) ?? "", hosted: false, content }];
  return role === "assistant" ? readReply(message) : [];
}

function readReply({ content, tool_calls }: Json): Item[] {
  const calls = objects(tool_calls).map((call, index): Item => {
    const { name, arguments: json, input } = inner(call);
    if (name === undefined) return { type: "unknown" };
    return {
      type: "call",
      id: referenceOf(call.id) ?? `call_${index}`,
      tool: toolOf(name),
      input: input ?? argumentsOf(json),
      hosted: false,
    };
  });
  return [{ type: "reply", text: textOf(content) }, ...calls];
}
