/** Server-sent events. An event with a `type` is named after it, as Anthropic and OpenAI Responses do. */
export const sse = (events, newline = "\n") =>
  events
    .flatMap((event) => [
      ...(event.type ? [`event: ${event.type}`] : []),
      `data: ${typeof event === "string" ? event : JSON.stringify(event)}`,
      "",
    ])
    .map((line) => line + newline)
    .join("");

export const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

/** The bytes of `text` in chunks, each as long as `nextSize()` says. */
export function chunked(text, nextSize) {
  const bytes = new Uint8Array(Buffer.from(text));
  let at = 0;
  return new ReadableStream({
    pull(controller) {
      const end = at + nextSize();
      controller.enqueue(bytes.slice(at, end));
      at = end;
      if (at >= bytes.length) controller.close();
    },
  });
}

/** Sizes from 1 to `largest`, the same on every run. */
export function seededSizes(seed, largest) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return 1 + (state % largest);
  };
}

function blockEvents(block, index) {
  const start = (content_block) => ({ type: "content_block_start", index, content_block });
  const deltas = (type, key, text) =>
    halves(text).map((part) => ({ type: "content_block_delta", index, delta: { type, [key]: part } }));
  const stop = { type: "content_block_stop", index };
  if (block.type === "text") return [start({ ...block, text: "" }), ...deltas("text_delta", "text", block.text), stop];
  if (block.type === "compaction") {
    const delta = { type: "compaction_delta", content: block.content, encrypted_content: null };
    return [start({ ...block, content: null }), { type: "content_block_delta", index, delta }, stop];
  }
  if (!block.input) return [start(block), stop];
  const json = JSON.stringify(block.input);
  return [start({ ...block, input: {} }), ...deltas("input_json_delta", "partial_json", json), stop];
}

/** The events in which Anthropic streams a message. */
export const messageEvents = ({ content, stop_reason, usage, ...head }) => [
  {
    type: "message_start",
    message: { ...head, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
  },
  { type: "ping" },
  ...content.flatMap(blockEvents),
  { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
  { type: "message_stop" },
];
