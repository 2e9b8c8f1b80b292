import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { onTestFinished } from "vitest";
import { sample } from "./sight.js";

export const API_KEY = "sk-test-0123456789abcdefghij";
const ANSWER = '{"city":"Zürich ☀"}';
const SCHEMA = { type: "object", properties: { city: { type: "string" } } };
const MESSAGES = [{ role: "user", content: "Where is it sunny?" }];

const named = (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
const unnamed = (event) => `data: ${JSON.stringify(event)}\n\n`;
const openai = (url, options) => new OpenAI({ apiKey: API_KEY, baseURL: `${url}/v1`, maxRetries: 0, ...options });

function anthropicReply(id) {
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "test-model" };
  const usage = { input_tokens: 10, output_tokens: 5 };
  const call = { type: "tool_use", id: `toolu_${id}`, name: "get_weather" };
  const content = [
    { type: "text", text: ANSWER },
    { ...call, input: { city: "Bern" } },
  ];
  const events = [
    { type: "message_start", message: { ...message, content: [], stop_reason: null, usage } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: ANSWER } },
    { type: "content_block_stop", index: 0 },
    { type: "content_block_start", index: 1, content_block: { ...call, input: {} } },
    { type: "content_block_delta", index: 1, delta: { type: "input_json_delta", partial_json: '{"city":"Bern"}' } },
    { type: "content_block_stop", index: 1 },
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage },
    { type: "message_stop" },
  ];
  return { json: { ...message, content, stop_reason: "tool_use", usage }, events: events.map(named) };
}

function responsesReply(id) {
  const part = { type: "output_text", text: ANSWER, annotations: [] };
  const output = [
    { type: "message", id: `msg_${id}`, role: "assistant", status: "completed", content: [part] },
    { type: "function_call", id: `fc_${id}`, call_id: `call_${id}`, name: "get_weather", arguments: '{"city":"Bern"}' },
  ];
  const usage = { input_tokens: 10, output_tokens: 5 };
  const json = { id: `resp_${id}`, object: "response", model: "test-model", status: "completed", output, usage };
  const events = [
    { type: "response.created", response: { ...json, status: "in_progress", output: [] } },
    ...output.flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item },
      { type: "response.output_item.done", output_index, item },
    ]),
    { type: "response.completed", response: json },
  ];
  return { json, events: events.map((event, sequence_number) => named({ ...event, sequence_number })) };
}

function chatReply(id) {
  const base = { id: `chatcmpl-${id}`, model: "test-model", created: 1 };
  const call = { id: `call_${id}`, type: "function", function: { name: "get_weather", arguments: '{"city":"Bern"}' } };
  const message = { role: "assistant", content: ANSWER, tool_calls: [call] };
  const chunk = (delta, finish_reason) =>
    unnamed({ ...base, object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }] });
  return {
    json: { ...base, object: "chat.completion", choices: [{ index: 0, message, finish_reason: "tool_calls" }] },
    events: [
      chunk({ role: "assistant", content: ANSWER }, null),
      chunk({ tool_calls: [{ index: 0, ...call }] }, null),
      chunk({}, "tool_calls"),
      "data: [DONE]\n\n",
    ],
  };
}

export const ANTHROPIC = {
  name: "Anthropic Messages",
  path: "/v1/messages",
  client: (url, options) => new Anthropic({ apiKey: API_KEY, baseURL: url, maxRetries: 0, ...options }),
  resource: (client) => client.messages,
  request: {
    model: "test-model",
    max_tokens: 100,
    messages: MESSAGES,
    tools: [{ name: "get_weather", input_schema: SCHEMA }],
  },
  structured: { output_config: { format: { type: "json_schema", schema: SCHEMA } } },
  helper: { event: "streamEvent", final: "finalMessage" },
  reply: anthropicReply,
  errorEvent: named({ type: "error", error: { type: "overloaded_error", message: "Overloaded" } }),
};

export const RESPONSES = {
  name: "OpenAI Responses",
  path: "/v1/responses",
  client: openai,
  resource: (client) => client.responses,
  request: {
    model: "test-model",
    input: MESSAGES,
    tools: [{ type: "function", name: "get_weather", parameters: SCHEMA, strict: true }],
  },
  structured: { text: { format: { type: "json_schema", name: "place", schema: SCHEMA } } },
  helper: { event: "event", final: "finalResponse" },
  reply: responsesReply,
  errorEvent: named({ type: "error", error: { code: "server_error", message: "Overloaded" } }),
};

export const CHAT = {
  name: "OpenAI Chat Completions",
  path: "/chat/completions",
  client: openai,
  resource: (client) => client.chat.completions,
  request: {
    model: "test-model",
    messages: MESSAGES,
    tools: [{ type: "function", function: { name: "get_weather", parameters: SCHEMA, strict: true } }],
  },
  structured: { response_format: { type: "json_schema", json_schema: { name: "place", schema: SCHEMA } } },
  helper: { event: "chunk", final: "finalChatCompletion" },
  reply: chatReply,
  errorEvent: unnamed({ error: { type: "server_error", message: "Overloaded" } }),
};

export const APIS = [ANTHROPIC, RESPONSES, CHAT];

/** A call whose reply a test writes by hand. `closed` resolves when the connection or the reply ends. */
function callOf(request, body, response, reply) {
  const head = (status, type, more = {}) =>
    response.writeHead(status, { "content-type": type, "request-id": "req_1", "x-request-id": "req_1", ...more });
  const write = (chunk) => {
    if (!response.headersSent) head(200, "text/event-stream");
    return new Promise((resolve) => response.write(chunk, resolve));
  };
  const json = (status, value, headers) => head(status, "application/json", headers).end(JSON.stringify(value));
  return {
    url: request.url,
    headers: request.headers,
    body,
    events: reply?.events,
    closed: once(response, "close"),
    response,
    write,
    refuse: (status) => json(status, { error: { message: "Overloaded" } }, { "retry-after-ms": "1" }),
    async answer() {
      if (!reply) return json(200, { data: [] });
      if (!body.includes('"stream":true')) return json(200, reply.json);
      for (const event of reply.events) await write(event);
      return response.end();
    },
  };
}

/** All three formats on loopback. Each reply calls `get_weather`, unless `next()` has scripted it otherwise. */
export async function mockProvider() {
  const calls = [];
  const scripts = [];
  const serve = async (request, response) => {
    const body = await text(request);
    const api = APIS.find(({ path }) => request.url.split("?")[0].endsWith(path));
    const call = callOf(request, body, response, api?.reply(`01MOCK${String(calls.length).padStart(8, "0")}`));
    calls.push(call);
    response.sendDate = false;
    await (scripts.shift() ?? call.answer)(call);
  };
  const server = createServer((request, response) => void serve(request, response).catch(() => response.destroy()));
  // On a crowded machine, it could close an idle connection just as a client that never retries uses it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, calls, next: (...more) => scripts.push(...more) };
}

/** What a toolsight made of the calls so far. `failed` and `dropped` hold only the causes that occurred. */
export async function recorded(sight) {
  await sight.flush();
  const metrics = await sight.metrics();
  const by = (name, label) => {
    const values = [...metrics.matchAll(new RegExp(`^${name}\\{.*${label}="(\\w+)"`, "gm"))].map((match) => match[1]);
    const counts = values.map((value) => [value, sample(metrics, name, { [label]: value })]);
    return Object.fromEntries(counts.filter(([, count]) => count > 0));
  };
  return {
    exchanges: sample(metrics, "toolsight_exchanges_total") ?? 0,
    calls: sample(metrics, "toolsight_calls_total") ?? 0,
    failed: by("toolsight_failed_exchanges_total", "cause"),
    dropped: by("toolsight_dropped_exchanges_total", "reason"),
    open: sample(metrics, "toolsight_open_calls"),
  };
}

export const succeeded = (count) => ({ exchanges: count, calls: count, failed: {}, dropped: {}, open: 0 });
export const failed = (cause, count = 1) => ({ ...succeeded(0), exchanges: count, failed: { [cause]: count } });
