import { randomBytes } from "node:crypto";
import type { Json } from "../providers/json.js";
import type { Decision, Search } from "./model.js";

export const SEARCH_TOOL = { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" } as const;
/** How many results the model asks each search for. */
export const SEARCH_LIMIT = 3;

const CHARACTERS_PER_TOKEN = 4;
const DIRECT = { type: "direct" };

type Block = Json & { type: string; text?: string; input?: Json };

export interface Message extends Json {
  content: Block[];
  stop_reason: "tool_use" | "end_turn";
  usage: { input_tokens: number; output_tokens: number };
}

/** Not seeded: like a real provider's, they never come twice. */
function newId(prefix: string): string {
  return `${prefix}_01${randomBytes(11).toString("hex").toUpperCase()}`;
}

function tokensIn(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
}

function searchBlocks({ query, found }: Search): Block[] {
  const id = newId("srvtoolu");
  const content = found
    ? {
        type: "tool_search_tool_search_result",
        tool_references: found.map(({ name }) => ({ type: "tool_reference", tool_name: name })),
      }
    : { type: "tool_search_tool_result_error", error_code: "unavailable", error_message: "Search is unavailable." };
  return [
    { type: "server_tool_use", id, name: SEARCH_TOOL.name, input: { query, limit: SEARCH_LIMIT }, caller: DIRECT },
    { type: "tool_search_tool_result", tool_use_id: id, content },
  ];
}

/** A decision as a response of the Messages API. `prompt` is what the model read before it searched. */
export function toMessage({ searches, call, text }: Decision, model: string, prompt: unknown): Message {
  const content: Block[] = [
    ...searches.flatMap(searchBlocks),
    { type: "text", text, citations: null },
    ...(call ? [{ type: "tool_use", id: newId("toolu"), ...call, caller: DIRECT }] : []),
  ];
  return {
    id: newId("msg"),
    type: "message",
    role: "assistant",
    model,
    content,
    stop_reason: call ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: {
      input_tokens: tokensIn([prompt, searches]),
      output_tokens: tokensIn([searches.map(({ query }) => query), text, call]),
    },
  };
}

/** The same response as server-sent events. */
export function toEvents(message: Message): string[] {
  const { content, stop_reason, usage } = message;
  const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
  const events: Block[] = [
    { type: "message_start", message: opening },
    ...content.flatMap(blockEvents),
    { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage },
    { type: "message_stop" },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
}

function blockEvents(block: Block, index: number): Block[] {
  const { text, input } = block;
  const halves = (whole: string): string[] => [whole.slice(0, whole.length / 2), whole.slice(whole.length / 2)];
  const deltas = [
    ...(text ? [{ type: "text_delta", text }] : []),
    ...(input ? halves(JSON.stringify(input)).map((part) => ({ type: "input_json_delta", partial_json: part })) : []),
  ];
  const empty = { ...block, ...(text && { text: "" }), ...(input && { input: {} }) };
  return [
    { type: "content_block_start", index, content_block: empty },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}
