import { message, newId, play, URLS, use } from "../support/traffic.js";

export const [EMAIL, SLACK] = ["send_email", "slack_post_message"];
const NAMES = [EMAIL, SLACK];

/** In each format: a message, a result and a reply as its history holds them, and the bodies around them. */
const anthropic = {
  user: (content) => ({ role: "user", content }),
  result: (id) => ({ role: "user", content: [{ type: "tool_result", tool_use_id: id, content: "ok" }] }),
  reply: (name, id) => ({ role: "assistant", content: [name ? use(name, {}, id) : { type: "text", text: "Done." }] }),
  request: (messages) => ({ model: "m", tools: NAMES.map((name) => ({ name, input_schema: {} })), messages }),
  response: ({ content }) => message(content),
};
const responses = {
  user: (content) => ({ role: "user", content }),
  result: (call_id) => ({ type: "function_call_output", call_id, output: "ok" }),
  reply: (name, call_id) =>
    name
      ? { type: "function_call", call_id, name, arguments: "{}" }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] },
  request: (input, previous_response_id) => ({
    model: "m",
    tools: NAMES.map((name) => ({ type: "function", name })),
    input,
    previous_response_id,
  }),
  response: (item) => ({ id: newId("resp"), status: "completed", output: [item] }),
};

export const FORMATS = {
  "Anthropic Messages": { url: URLS["anthropic.messages"], ...anthropic },
  "Anthropic on Bedrock": {
    url: URLS["bedrock.invoke"],
    ...anthropic,
    request: (messages) => ({ ...anthropic.request(messages), anthropic_version: "bedrock-2023-05-31" }),
  },
  Responses: { url: URLS["openai.responses"], ...responses },
  "Responses, by previous id": { url: URLS["openai.responses"], ...responses, held: true },
  "Responses, in a conversation": {
    url: URLS["openai.responses"],
    ...responses,
    held: true,
    request: (input) => ({ ...responses.request(input, undefined), conversation: "conv_01A7B8C9D0E1F2" }),
  },
  "Chat Completions": {
    url: URLS["openai.chat"],
    user: anthropic.user,
    result: (tool_call_id) => ({ role: "tool", tool_call_id, content: "ok" }),
    reply: (name, id) =>
      name
        ? { role: "assistant", tool_calls: [{ id, type: "function", function: { name, arguments: "{}" } }] }
        : { role: "assistant", content: "Done." },
    request: (messages) => ({
      model: "m",
      tools: NAMES.map((name) => ({ type: "function", function: { name } })),
      messages,
    }),
    response: (reply) => ({ id: newId("chatcmpl"), choices: [{ index: 0, message: reply, finish_reason: "stop" }] }),
  },
  Converse: {
    url: URLS["bedrock.converse"],
    user: (text) => ({ role: "user", content: [{ text }] }),
    result: (toolUseId) => ({ role: "user", content: [{ toolResult: { toolUseId, content: [{ text: "ok" }] } }] }),
    reply: (name, toolUseId) => ({
      role: "assistant",
      content: [name ? { toolUse: { toolUseId, name, input: {} } } : { text: "Done." }],
    }),
    request: (messages) => ({ toolConfig: { tools: NAMES.map((name) => ({ toolSpec: { name } })) }, messages }),
    response: (reply) => ({ output: { message: reply }, stopReason: "end_turn" }),
  },
  Gemini: {
    url: URLS["gemini.generate"],
    user: (text) => ({ role: "user", parts: [{ text }] }),
    result: (_, name) => ({ role: "user", parts: [{ functionResponse: { name, response: { output: "ok" } } }] }),
    reply: (name) => ({ role: "model", parts: [name ? { functionCall: { name, args: {} } } : { text: "Done." }] }),
    request: (contents) => ({ tools: [{ functionDeclarations: NAMES.map((name) => ({ name })) }], contents }),
    response: (content) => ({ responseId: newId("r"), candidates: [{ content, finishReason: "STOP" }] }),
  },
  "Gemini Interactions": {
    url: URLS["gemini.interactions"],
    held: true,
    user: (text) => ({ type: "user_input", content: [{ type: "text", text }] }),
    result: (call_id, name) => ({ type: "function_result", call_id, name, result: "ok" }),
    reply: (name, id) =>
      name
        ? { type: "function_call", id, name, arguments: {} }
        : { type: "model_output", content: [{ type: "text", text: "Done." }] },
    request: (input, previous_interaction_id) => ({ ...responses.request(input, undefined), previous_interaction_id }),
    response: (step) => ({ id: newId("v1"), status: "completed", steps: [step] }),
  },
};

/** The requests and responses of a conversation. Each turn is a message, and the tool that it leads to if any. */
export function pairsOf({ url, held = false, user, result, reply, request, response }, turns) {
  const pairs = [];
  let history = [];
  const send = (said, answer) => {
    history = [...(held ? [] : history), said];
    const previous = held ? pairs.at(-1)?.response.id : undefined;
    pairs.push({ url, request: request(history, previous), response: response(answer) });
    history = [...history, answer];
  };
  for (const [text, name] of turns) {
    const id = newId("call");
    send(user(text), reply(name, id));
    if (name) send(result(id, name), reply());
  }
  return pairs;
}

export async function playAll(sight, pairs) {
  for (const { url, request, response } of pairs) await play(sight, request, response, { url });
  await sight.flush();
}

export const REDIRECTED = [
  ["Tell the team that the zeppelin has landed", EMAIL],
  ["I meant on Slack, Quentin", SLACK],
];
export const WITH_QUESTION = [REDIRECTED[0], ["I meant on Slack"], ["general", SLACK]];

/** Oldest first. */
export async function turnsOf(sight) {
  await sight.flush();
  return (await sight.turns({ limit: 100 })).items.toReversed();
}
