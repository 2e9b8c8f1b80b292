import {
  completion,
  completionEvents,
  fn,
  functionCall,
  output,
  pathSearch,
  response,
  TOOL_SEARCH,
  toolCall,
  toolMessage,
  user,
} from "../../support/openai.js";
import { halves, sse } from "../../support/sse.js";

const functionOf = ({ name, description, schema, deferred }) =>
  fn(name, { description, parameters: schema, ...(deferred && { defer_loading: true }) });

/** With the deltas that clients build their results from. */
function itemEvents(item, output_index) {
  const event = (type, more) => ({ type: `response.${type}`, output_index, item_id: item.id, ...more });
  const around = (blank, inner) => [
    event("output_item.added", { item: { ...item, ...blank } }),
    ...inner,
    event("output_item.done", { item }),
  ];
  if (item.type === "function_call") {
    const deltas = halves(item.arguments).map((delta) => event("function_call_arguments.delta", { delta }));
    return around({ arguments: "" }, deltas);
  }
  if (item.type !== "message") return around(item.arguments ? { arguments: {} } : {}, []);
  const [part] = item.content;
  return around({ content: [] }, [
    event("content_part.added", { content_index: 0, part: { ...part, text: "" } }),
    ...halves(part.text).map((delta) => event("output_text.delta", { content_index: 0, delta })),
  ]);
}

export const RESPONSES = {
  name: "OpenAI Responses",
  serves: /\/responses$/,
  path: () => "/v1/responses",
  hosted: true,

  reply({ searches = [], text, calls = [], unknown }, id, model) {
    const content = [{ type: "output_text", text, annotations: [] }];
    const items = [
      ...(unknown ? [{ type: "hologram", name: "hologram" }] : []),
      ...searches.flatMap(({ found }) => pathSearch(found.map((tool) => functionOf({ ...tool, deferred: true })))),
      ...(text ? [{ type: "message", role: "assistant", content }] : []),
      ...calls.map(({ name, input }) => functionCall(name, { call_id: id("call"), arguments: JSON.stringify(input) })),
    ];
    const done = items.map((item) => ({ ...item, id: id(item.id?.split("_")[0] ?? "msg"), status: "completed" }));
    const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
    return response(done, { id: id("resp"), created_at: 1, model, usage });
  },
  chunks: (body, newline) =>
    [
      { type: "response.created", response: { ...body, status: "in_progress", output: [], usage: null } },
      ...body.output.flatMap(itemEvents),
      { type: "response.completed", response: body },
    ].map((event, sequence_number) => sse([{ ...event, sequence_number }], newline)),
  errorChunk: sse([
    { type: "error", sequence_number: 9, error: { type: "server_error", code: "server_error", message: "Overloaded" } },
  ]),

  request: ({ model, history, tools, hosted }) => ({
    model,
    tools: [...(hosted ? [TOOL_SEARCH] : []), ...tools.map(functionOf)],
    input: history,
  }),
  human: user,
  echo: (body) => body.output,
  callsIn: (body) =>
    body.output.flatMap((item) =>
      item.type === "function_call" ? { ...item, input: JSON.parse(item.arguments) } : [],
    ),
  results: (answers) => answers.map(([call, value]) => output(call, JSON.stringify(value))),
};

export const CHAT = {
  name: "Chat Completions",
  serves: /\/chat\/completions$/,
  path: () => "/v1/chat/completions",

  reply({ text, calls = [] }, id, model) {
    const made = calls.map(({ name, input }) => toolCall(name, JSON.stringify(input), id("call")));
    const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
    const body = completion(made.length > 0 ? made : text, { id: id("chatcmpl"), created: 1, model, usage });
    body.choices[0].message.content = text ?? null;
    return body;
  },
  chunks(body, newline) {
    const events = completionEvents(body);
    events[0].choices[0].delta.role = "assistant";
    return events.map((event) => sse([event], newline));
  },
  errorChunk: sse([{ error: { type: "server_error", message: "Overloaded" } }]),

  request: ({ model, history, tools, streamed }) => ({
    model,
    tools: tools.map(({ name, description, schema }) => ({
      type: "function",
      function: { name, description, parameters: schema },
    })),
    messages: history,
    ...(streamed && { stream_options: { include_usage: true } }),
  }),
  human: user,
  echo: ({ choices }) => [choices[0].message],
  callsIn: ({ choices }) =>
    (choices[0].message.tool_calls ?? []).map(({ id, function: called }) => ({
      id,
      name: called.name,
      input: JSON.parse(called.arguments),
    })),
  results: (answers) => answers.map(([call, value]) => toolMessage(call, JSON.stringify(value))),
};
