import { messageEvents, sse } from "../../support/sse.js";
import { BM25, message, result, search, use } from "../../support/traffic.js";
import { eventFrame, exceptionFrame, FRAMES } from "./frames.js";

const OVERLOADED = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };

const toolOf = ({ name, description, schema, deferred }) => ({
  name,
  description,
  input_schema: schema,
  ...(deferred && { defer_loading: true }),
});

export const MESSAGES = {
  name: "Anthropic Messages",
  serves: /\/v1\/messages$/,
  path: () => "/v1/messages",
  hosted: true,

  reply: ({ searches = [], text, calls = [], unknown }, id, model) =>
    message(
      [
        ...(unknown ? [{ type: "hologram", name: "hologram" }] : []),
        ...searches.flatMap(({ query, found }) =>
          search(
            found.map(({ name }) => name),
            query,
            id("srvtoolu"),
          ),
        ),
        ...(text ? [{ type: "text", text }] : []),
        ...calls.map(({ name, input }) => use(name, input, id("toolu"))),
      ],
      { id: id("msg"), model, stop_sequence: null },
    ),
  chunks: (body, newline) => messageEvents(body).map((event) => sse([event], newline)),
  errorChunk: sse([OVERLOADED]),

  request: ({ model, history, tools, hosted }) => ({
    model,
    max_tokens: 100,
    tools: [...(hosted ? [BM25] : []), ...tools.map(toolOf)],
    messages: history,
  }),
  human: (content) => ({ role: "user", content }),
  echo: ({ content }) => [{ role: "assistant", content }],
  callsIn: ({ content }) => content.filter(({ type }) => type === "tool_use"),
  results: (answers) => [
    { role: "user", content: answers.map(([call, output]) => result(call, JSON.stringify(output))) },
  ],
};

/** The clouds name the model in the path. */
const withVersion = (anthropic_version) => (state) => ({
  ...MESSAGES.request(state),
  model: undefined,
  anthropic_version,
});

export const BEDROCK_INVOKE = {
  ...MESSAGES,
  name: "Bedrock invoke",
  serves: /^\/model\/(?<model>.+)\/invoke(?<stream>-with-response-stream)?$/,
  path: (model, streamed) => `/model/${model}/${streamed ? "invoke-with-response-stream" : "invoke"}`,
  streamType: FRAMES,
  chunks: (body) =>
    messageEvents(body).map((event) =>
      eventFrame("chunk", { bytes: Buffer.from(JSON.stringify(event)).toString("base64"), p: "abcdef" }),
    ),
  errorChunk: exceptionFrame("modelStreamErrorException"),
  request: withVersion("bedrock-2023-05-31"),
};

export const VERTEX = {
  ...MESSAGES,
  name: "Vertex rawPredict",
  serves: /\/publishers\/anthropic\/models\/(?<model>.+):(?:rawPredict|(?<stream>streamRawPredict))$/,
  path: (model, streamed) =>
    `/v1/projects/p/locations/global/publishers/anthropic/models/${model}:${streamed ? "streamRawPredict" : "rawPredict"}`,
  request: withVersion("vertex-2023-10-16"),
};

/** The message that a list of stream events adds up to, for a client that has no helper for it. */
export function messageOf(events) {
  const content = events
    .filter(({ type }) => type === "content_block_start")
    .map(({ index, content_block: block }) => {
      const deltas = events.filter((event) => event.index === index && event.delta).map(({ delta }) => delta);
      const text = deltas.map((delta) => delta.text ?? delta.partial_json).join("");
      if (deltas.length === 0) return block;
      return { ...block, ...(block.type === "text" ? { text } : { input: JSON.parse(text) }) };
    });
  return { ...events[0].message, content };
}
