import { randomUUID } from "node:crypto";

export const URLS = {
  "anthropic.messages": "http://127.0.0.1/v1/messages",
  "openai.responses": "http://127.0.0.1/v1/responses",
  "openai.chat": "http://127.0.0.1/v1/chat/completions",
  "bedrock.invoke": "http://127.0.0.1/model/anthropic.claude-test/invoke",
  "bedrock.converse": "http://127.0.0.1/model/test-model/converse",
  "gemini.generate": "http://127.0.0.1/v1beta/models/test-model:generateContent",
  "gemini.interactions": "http://127.0.0.1/v1beta/interactions",
};

export const newId = (prefix) => `${prefix}_01${randomUUID().replaceAll("-", "").toUpperCase()}`;

/** Passes one call through `sight.fetch`, with no socket, and returns the text that the app would read. */
export async function play(
  sight,
  request,
  response,
  { url = URLS["anthropic.messages"], method = "POST", status = 200 } = {},
) {
  const body = typeof response === "string" || response instanceof ReadableStream ? response : JSON.stringify(response);
  const tapped = sight.fetch(async () => new Response(body, { status }));
  return (await tapped(url, { method, body: request ? JSON.stringify(request) : undefined })).text();
}

// Builders of Anthropic Messages traffic.

export const BM25 = { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" };
export const tool = (name, more = {}) => ({
  name,
  description: `Does ${name}.`,
  input_schema: { type: "object" },
  ...more,
});
export const deferred = (name, more = {}) => tool(name, { defer_loading: true, ...more });
export const use = (name, input = {}, id = newId("toolu")) => ({ type: "tool_use", id, name, input });
export const references = (names) => names.map((tool_name) => ({ type: "tool_reference", tool_name }));
export const result = (call, content = "ok", more = {}) => ({
  type: "tool_result",
  tool_use_id: call.id,
  content,
  ...more,
});

/** The two blocks of a hosted search. `found` is a list of names, or an error code. */
export function search(found, query = "a query", id = newId("srvtoolu")) {
  const content = Array.isArray(found)
    ? { type: "tool_search_tool_search_result", tool_references: references(found) }
    : { type: "tool_search_tool_result_error", error_code: found };
  return [
    { type: "server_tool_use", id, name: BM25.name, input: { query } },
    { type: "tool_search_tool_result", tool_use_id: id, content },
  ];
}

export const message = (content, more = {}) => ({
  id: newId("msg"),
  type: "message",
  role: "assistant",
  model: "test-model",
  content,
  stop_reason: content.some((block) => block.type === "tool_use") ? "tool_use" : "end_turn",
  usage: { input_tokens: 100, output_tokens: 10 },
  ...more,
});

export const DONE = { type: "text", text: "Done." };

/** A conversation that resends its history as a client would. `say` and `answer` return the model's reply. */
export function conversation(sight, request) {
  const messages: object[] = [];
  const send = async (content, blocks, more) => {
    messages.push({ role: "user", content });
    const reply = message(blocks, { model: request.model ?? "test-model", ...more });
    await play(sight, { model: "test-model", ...request, messages }, reply);
    messages.push({ role: "assistant", content: blocks });
    return reply;
  };
  return {
    messages,
    say: (text, blocks, more = {}) => send(text, blocks, more),
    answer: (results, blocks = [DONE], more = {}) => send(results, blocks, more),
  };
}

/** One whole turn: hosted searches, then calls, then their results and a closing reply. Returns the first reply. */
export async function turn(sight, { tools, searches = [], calls = [], text = "Please help.", ...request }) {
  const chat = conversation(sight, { tools, ...request });
  const uses = calls.map((name) => use(name));
  const reply = await chat.say(text, [
    ...searches.flatMap((found) => search(found)),
    ...(uses.length > 0 ? uses : [DONE]),
  ]);
  if (uses.length > 0) await chat.answer(uses.map((call) => result(call)));
  return reply;
}
