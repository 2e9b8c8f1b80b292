import { readdirSync } from "node:fs";
import { EventStreamCodec } from "@smithy/eventstream-codec";
import { agentLoop } from "../clients/apps/loop.js";
import { FRAMES } from "../clients/formats/frames.js";
import { FORMATS } from "../clients/formats/index.js";
import { MODEL } from "../clients/model.js";
import { SCRIPT } from "../clients/script.js";
import { movesOf } from "../clients/tools.js";
import { load } from "../support/recordings.js";
import { sharedPath } from "../support/shared.js";
import { URLS } from "../support/traffic.js";
import { jsonOf } from "./odd.js";

// Sound conversations to start from. A call is `{ url, request }` and one of `reply`, `events` and `frames`, all as
// plain values, so that a change can be made inside any of them. Ids hold `#`, for each case's own number.

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function framesIn(bytes) {
  if (bytes.length === 0) return [];
  const { headers, body } = codec.decode(bytes.subarray(0, bytes.readUInt32BE()));
  const payload = parsed(Buffer.from(body).toString());
  const inner = payload.bytes && parsed(Buffer.from(payload.bytes, "base64").toString());
  const type = headers[":event-type"]?.value;
  return [inner ? { type, inner } : { type, payload }, ...framesIn(bytes.subarray(bytes.readUInt32BE()))];
}

function answerIn(bytes, framed) {
  if (framed) return { frames: framesIn(bytes) };
  const events = String(bytes).match(/(?<=^data: ?).*/gm);
  return events ? { events: events.map(parsed) } : { reply: parsed(String(bytes)) };
}

function frameOf(frame) {
  const header = (value) => ({ type: "string", value: jsonOf(value).replaceAll('"', "").slice(0, 200) });
  const payload = frame?.inner ? { bytes: Buffer.from(jsonOf(frame.inner)).toString("base64") } : frame?.payload;
  const headers = { ":message-type": header("event"), ":event-type": header(frame?.type) };
  return codec.encode({ headers, body: Buffer.from(jsonOf(payload)) });
}

export function bytesOf({ reply, events, frames }) {
  if (Array.isArray(frames)) return Buffer.concat(frames.map(frameOf));
  if (!Array.isArray(events)) return Buffer.from(jsonOf(reply));
  return Buffer.from(events.map((event) => `data: ${event === "[DONE]" ? event : jsonOf(event)}\n\n`).join(""));
}

/** A turn that misses, one that picks wrong, and words that correct it. */
const TURNS = [SCRIPT[1], SCRIPT[2], { ...SCRIPT[8], text: "No, use send_message instead." }];

async function scripted(format, hosted, streamed) {
  const moves = TURNS.flatMap((turn) => movesOf(turn, hosted));
  const calls = [];
  let count = 0;
  const send = async (request) => {
    const reply = format.reply(moves.shift(), (prefix) => `${prefix}_01SIMULATED${++count}#`, MODEL);
    const stream = () => Buffer.concat(format.chunks(reply).map((chunk) => Buffer.from(chunk)));
    const answer = streamed ? answerIn(stream(), format.streamType === FRAMES) : { reply };
    calls.push({ url: `http://127.0.0.1${format.path(MODEL, streamed)}`, request, ...answer });
    return reply;
  };
  const app = agentLoop(format, { send, sendStreamed: send }, { hosted, streamed });
  for (const { text } of TURNS) await app.say(text);
  return calls;
}

async function interactions(streamed) {
  const steps = [
    { type: "tool_search_call", id: "search_#", arguments: { function_names: ["send"] } },
    { type: "tool_search_result", call_id: "search_#", result: [{ type: "function", name: "send" }] },
    { type: "function_call", id: "call_#", name: "send", arguments: { to: "all" } },
  ];
  const tools = [{ type: "tool_search" }, { type: "function", name: "send", defer_loading: true }];
  const call = (id, request, steps) => {
    const head = { id, model: MODEL, status: "completed", usage: { total_input_tokens: 9, total_output_tokens: 2 } };
    const events = [
      { event_type: "interaction.created", interaction: { ...head, status: "in_progress" } },
      ...steps.flatMap((step, index) => [
        { event_type: "step.start", index, step },
        { event_type: "step.delta", index, delta: { type: "arguments_delta", arguments: "{}" } },
        { event_type: "step.stop", index },
      ]),
      { event_type: "interaction.completed", interaction: head },
    ];
    const answer = streamed ? { events } : { reply: { ...head, steps } };
    return { url: URLS["gemini.interactions"], request: { model: MODEL, tools, ...request }, ...answer };
  };
  const input = [{ type: "function_result", call_id: "call_#", name: "send", result: "ok" }];
  return [
    call("v1_01FIRST#", { input: "Mail it." }, steps),
    call("v1_01SECOND#", { input, previous_interaction_id: "v1_01FIRST#" }, [
      { type: "model_output", content: [{ type: "text", text: "Sent." }] },
    ]),
  ];
}

export const SIMULATED = await Promise.all(
  [false, true].flatMap((streamed) => [
    interactions(streamed),
    ...FORMATS.flatMap((format) =>
      (format.hosted ? [false, true] : [false]).map((it) => scripted(format, it, streamed)),
    ),
  ]),
);

/** Real traffic has the rarer blocks: programs, MCP servers, added tools, polls and errors. */
export const recorded = () =>
  readdirSync(sharedPath("recordings"))
    .filter((file) => file.endsWith(".json"))
    .map(load)
    .map(({ api, exchanges }) =>
      exchanges.map(({ request, response: { body, bodyEncoding, status } }) => ({
        url: `http://127.0.0.1${new URL(request?.url ?? URLS[api]).pathname}`,
        method: request?.method,
        status,
        request: request?.body,
        ...answerIn(Buffer.from(body, bodyEncoding), bodyEncoding === "base64"),
      })),
    );

let cases = 0;
export const renumbered = (value) => JSON.parse(JSON.stringify(value).replaceAll("#", `x${++cases}`));
