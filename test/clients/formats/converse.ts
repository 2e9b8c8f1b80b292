import { halves } from "../../support/sse.js";
import { eventFrame, exceptionFrame, FRAMES } from "./frames.js";

function blockFrames(block, contentBlockIndex) {
  const event = (type, more = {}) => eventFrame(type, { contentBlockIndex, ...more });
  const deltas = (text, deltaOf) => halves(text).map((part) => event("contentBlockDelta", { delta: deltaOf(part) }));
  const stop = event("contentBlockStop");
  if (block.text) return [...deltas(block.text, (text) => ({ text })), stop];
  if (!block.toolUse) return [event("contentBlockStart", { start: block }), stop];
  const { input, ...toolUse } = block.toolUse;
  return [
    event("contentBlockStart", { start: { toolUse } }),
    ...deltas(JSON.stringify(input), (part) => ({ toolUse: { input: part } })),
    stop,
  ];
}

export const CONVERSE = {
  name: "Bedrock Converse",
  serves: /^\/model\/(?<model>.+)\/converse(?<stream>-stream)?$/,
  path: (model, streamed) => `/model/${model}/${streamed ? "converse-stream" : "converse"}`,
  streamType: FRAMES,

  reply: ({ text, calls = [], unknown }, id) => ({
    output: {
      message: {
        role: "assistant",
        content: [
          ...(unknown ? [{ hologram: { name: "hologram" } }] : []),
          ...(text ? [{ text }] : []),
          ...calls.map(({ name, input }) => ({ toolUse: { toolUseId: id("tooluse"), name, input } })),
        ],
      },
    },
    stopReason: calls.length > 0 ? "tool_use" : "end_turn",
    usage: { inputTokens: 100, outputTokens: 10, totalTokens: 110 },
    metrics: { latencyMs: 1 },
  }),
  chunks: ({ output, stopReason, usage, metrics }) => [
    eventFrame("messageStart", { role: "assistant" }),
    ...output.message.content.flatMap(blockFrames),
    eventFrame("messageStop", { stopReason }),
    eventFrame("metadata", { usage, metrics }),
  ],
  errorChunk: exceptionFrame("modelStreamErrorException"),

  request: ({ history, tools }) => ({
    messages: history,
    toolConfig: {
      tools: tools.map(({ name, description, schema }) => ({
        toolSpec: { name, description, inputSchema: { json: schema } },
      })),
    },
  }),
  human: (text) => ({ role: "user", content: [{ text }] }),
  echo: ({ output }) => [output.message],
  callsIn: ({ output }) => output.message.content.flatMap(({ toolUse }) => toolUse ?? []),
  results: (answers) => [
    {
      role: "user",
      content: answers.map(([{ toolUseId }, json]) => ({ toolResult: { toolUseId, content: [{ json }] } })),
    },
  ],
};

/** The reply that a list of stream events adds up to. */
export function outputOf(events) {
  const content = events
    .flatMap(({ contentBlockStop }) => contentBlockStop ?? [])
    .map(({ contentBlockIndex }) => {
      const own = (type) =>
        events.flatMap((event) => (event[type]?.contentBlockIndex === contentBlockIndex ? event[type] : []));
      const text = own("contentBlockDelta")
        .map(({ delta }) => delta.text ?? delta.toolUse.input)
        .join("");
      const toolUse = own("contentBlockStart")[0]?.start.toolUse;
      return toolUse ? { toolUse: { ...toolUse, input: JSON.parse(text) } } : { text };
    });
  return { output: { message: { role: "assistant", content } } };
}
