import { halves, sse } from "./sse.js";
import { newId, play, URLS } from "./traffic.js";

// Builders of OpenAI Responses traffic.

export const TOOL_SEARCH = { type: "tool_search" };
export const fn = (name, more = {}) => ({ type: "function", name, parameters: { type: "object" }, ...more });
export const deferredFn = (name) => fn(name, { defer_loading: true });
export const namespace = (name, tools) => ({ type: "namespace", name, description: `All of ${name}.`, tools });
export const user = (content) => ({ role: "user", content });
export const output = (call, text = "ok") => ({ type: "function_call_output", call_id: call.call_id, output: text });

export const said = (text = "Done.") => ({
  type: "message",
  id: newId("msg"),
  role: "assistant",
  content: [{ type: "output_text", text }],
});

export const functionCall = (name, more = {}) => ({
  type: "function_call",
  id: newId("fc"),
  call_id: newId("call"),
  name,
  arguments: "{}",
  ...more,
});

/** The two items of a hosted search. */
export function pathSearch(tools, paths = tools.map(({ name }) => name)) {
  const hosted = { call_id: null, execution: "server", status: "completed" };
  return [
    { type: "tool_search_call", id: newId("tsc"), ...hosted, arguments: { paths } },
    { type: "tool_search_output", id: newId("tso"), ...hosted, tools },
  ];
}

/** A search that the app runs: the model's item, and the app's answer. */
export function clientSearch(tools, goal = "a goal") {
  const own = { call_id: newId("call"), execution: "client" };
  return [
    { type: "tool_search_call", id: newId("tsc"), ...own, arguments: { goal } },
    { type: "tool_search_output", ...own, tools },
  ];
}

export const response = (items, more = {}) => ({
  id: newId("resp"),
  object: "response",
  model: "test-model",
  status: "completed",
  error: null,
  output: items,
  usage: { input_tokens: 100, output_tokens: 10 },
  ...more,
});

/** As in real streams, an item starts without its arguments and under a call id that it does not keep. */
export const responseEvents = (body) => [
  { type: "response.created", response: { ...body, status: "in_progress", output: [], usage: null } },
  ...body.output.flatMap((item, output_index) => [
    { type: "response.output_item.added", output_index, item: { ...item, call_id: newId("call"), arguments: {} } },
    { type: "response.output_item.done", output_index, item },
  ]),
  { type: `response.${body.status}`, response: body },
];

/** Returns a function that plays one call, and returns its response. */
export const responder =
  (sight, defaults = {}, streamed = false) =>
  async (request, items, more = {}) => {
    const body = response(items, more);
    const options = { url: URLS["openai.responses"] };
    await play(
      sight,
      { model: "test-model", ...defaults, ...request },
      streamed ? sse(responseEvents(body)) : body,
      options,
    );
    return body;
  };

// Builders of Chat Completions traffic.

export const chatTool = (name, parameters = { type: "object" }) => ({
  type: "function",
  function: { name, parameters },
});
export const toolCall = (name, json = "{}", id = newId("call")) => ({
  id,
  type: "function",
  function: { name, arguments: json },
});
export const toolMessage = (call, content = "ok") => ({ role: "tool", tool_call_id: call.id, content });
export const assistant = (reply) =>
  typeof reply === "string"
    ? { role: "assistant", content: reply }
    : { role: "assistant", content: null, tool_calls: reply };

/** `reply` is a text, or a list of calls. */
export const completion = (reply, more = {}) => ({
  id: newId("chatcmpl"),
  model: "test-model",
  choices: [{ index: 0, message: assistant(reply), finish_reason: typeof reply === "string" ? "stop" : "tool_calls" }],
  usage: { prompt_tokens: 100, completion_tokens: 10 },
  ...more,
});

/** The fragments of parallel calls are interleaved. */
export function completionEvents({ choices: [{ message, finish_reason }], usage, ...head }) {
  const calls = message.tool_calls ?? [];
  const fragments = [
    ...calls.map((call, index) => ({ ...call, index, function: { ...call.function, arguments: "" } })),
    ...[0, 1].flatMap((half) =>
      calls.map((call, index) => ({ index, function: { arguments: halves(call.function.arguments)[half] } })),
    ),
  ];
  const deltas = [
    ...halves(message.content ?? "").map((content) => ({ content })),
    ...fragments.map((fragment) => ({ tool_calls: [fragment] })),
  ];
  return [
    ...deltas.map((delta) => ({ ...head, choices: [{ index: 0, delta }] })),
    { ...head, choices: [{ index: 0, delta: {}, finish_reason }] },
    { ...head, choices: [], usage },
    "[DONE]",
  ];
}

/** A chat that resends its history. The function sends new messages, and returns the completion. */
export function chat(sight, request = {}, streamed = false) {
  const messages: object[] = [];
  const send = async (added, reply, more = {}) => {
    messages.push(...added);
    const body = completion(reply, more);
    const options = { url: URLS["openai.chat"] };
    await play(
      sight,
      { model: "test-model", ...request, messages },
      streamed ? sse(completionEvents(body)) : body,
      options,
    );
    messages.push(assistant(reply));
    return body;
  };
  return Object.assign(send, { messages });
}
