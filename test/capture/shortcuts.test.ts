import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { anthropicMessages } from "../../src/providers/anthropic.js";
import { BodyReader } from "../../src/providers/body.js";
import { openaiChat } from "../../src/providers/openai-chat.js";
import { openaiResponses } from "../../src/providers/openai-responses.js";
import { parseWithoutTools } from "../../src/providers/streams/echo.js";

const SEEDED = { seed: 7, numRuns: 300 };
const TEXT = fc.string({ unit: fc.constantFrom(...'a "\\\n{}]:,é東\0\u2028'.split(""), "🌧", "\ud83c") });
/** As written, with escapes for all but ASCII, or broken. */
const SPELLING = fc.constantFrom(
  (json) => json,
  (json) => json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  (json) => json.replace(/\\(.)/, "\\x$1"),
  (json) => json.replace("\\n", "\t"),
  (json) => json.slice(0, -1),
);

const CUTS = fc.array(fc.nat(3000), { maxLength: 3 }).map((cuts) => cuts.toSorted((a, b) => a - b));

function bodyOf(reader, stream, cuts = []) {
  const [body, bytes] = [new BodyReader(reader), Buffer.from(stream)];
  [0, ...cuts].forEach((from, index) => body.add(bytes.subarray(from, cuts[index])));
  return [body.body(), body.finished];
}

const unjoined = (reader, stream) => bodyOf({ ...reader, joinDeltas: undefined }, stream);
const countOf = (stream) => stream.split("data:").length - 1;

describe("deltas that are joined before they are parsed", () => {
  const event = (type, data) => `event: ${type}\ndata: ${data}\n\n`;
  const delta = (index, [type, key], text, spell = String) =>
    event(
      "content_block_delta",
      spell(JSON.stringify({ type: "content_block_delta", index, delta: { type, [key]: text } })),
    );
  const kinds = [
    ["text_delta", "text"],
    ["input_json_delta", "partial_json"],
    ["thinking_delta", "thinking"],
  ];
  const starts = [0, 1]
    .map((index) => JSON.stringify({ type: "content_block_start", index, content_block: {} }))
    .map((data) => event("content_block_start", data))
    .join("");
  const chunk = (fields, content, finish_reason = null, usage = null, spell = String) =>
    `data: ${spell(JSON.stringify({ ...fields, choices: [{ index: 0, delta: { content }, finish_reason }], usage }))}\n\n`;

  it("become one event for each run", () => {
    const words = ["It ", 'is "', "東京", "\\", "\n"];
    const message = starts + [0, 1].flatMap((index) => words.map((word) => delta(index, kinds[0], word))).join("");
    expect(countOf(anthropicMessages.joinDeltas(message))).toBe(4);
    expect(bodyOf(anthropicMessages, message)[0].content).toEqual([0, 1].map(() => ({ text: words.join("") })));
    const completion = words.map((word) => chunk({ id: "a" }, word)).join("");
    expect(countOf(openaiChat.joinDeltas(completion))).toBe(2);
  });

  it("give the same message of Anthropic's, wherever its bytes are cut", () => {
    const pieces = fc.array(fc.tuple(fc.oneof(TEXT, fc.json({ maxDepth: 1 })), SPELLING), { maxLength: 6 });
    const run = fc
      .tuple(fc.nat(2), fc.constantFrom(...kinds), pieces)
      .map(([index, kind, texts]) => texts.map((piece) => delta(index, kind, ...piece)).join(""));
    const same = (runs, cuts) => {
      const stream = starts + runs.join("");
      expect(bodyOf(anthropicMessages, stream, cuts)).toEqual(unjoined(anthropicMessages, stream));
    };
    fc.assert(fc.property(fc.array(run, { maxLength: 4 }), CUTS, same), SEEDED);
  });

  it("give the same completion, wherever its bytes are cut", () => {
    const head = fc.record({ id: TEXT, created: fc.nat(2), model: TEXT });
    const rest = fc.tuple(
      TEXT,
      fc.constantFrom(null, null, "stop"),
      fc.constantFrom(null, undefined, { n: 1 }),
      SPELLING,
    );
    const run = fc
      .tuple(head, fc.array(rest, { maxLength: 6 }))
      .map(([fields, pieces]) => pieces.map((piece) => chunk(fields, ...piece)).join(""));
    const same = (runs, cuts) => {
      const stream = runs.join("");
      expect(bodyOf(openaiChat, stream, cuts)).toEqual(unjoined(openaiChat, stream));
    };
    fc.assert(fc.property(fc.array(run, { maxLength: 4 }), CUTS, same), SEEDED);
  });
});

describe("the tools that a response of OpenAI's repeats", () => {
  const tools = [{ type: "function", name: "weather", description: "word ".repeat(500), required: ["city"] }];
  const response = {
    id: "resp_1",
    created_at: 1,
    status: "completed",
    background: false,
    error: null,
    model: "test-model",
    output: [{ type: "tool_search_output", tools }],
    tool_choice: "auto",
    tools,
    usage: { input_tokens: 3 },
    metadata: {},
  };

  it.each([0, 2])("are left unparsed, with an indent of %i", (indent) => {
    expect(parseWithoutTools(JSON.stringify(response, null, indent))).toEqual({ ...response, tools: 0 });
  });

  it("take nothing that is read with them, in any order of fields", () => {
    const fields = Object.entries(response);
    const extra = fc.constantFrom({}, { metadata: { note: "]" } }, { tool_choice: { tools } }, { include: [] });
    const same = (entries, more) => {
      const whole = { ...Object.fromEntries(entries), ...more };
      const parsed = parseWithoutTools(JSON.stringify(whole));
      expect(openaiResponses.readResponse(parsed)).toEqual(openaiResponses.readResponse(whole));
    };
    fc.assert(fc.property(fc.shuffledSubarray(fields, { minLength: fields.length - 1 }), extra, same), SEEDED);
  });

  it("are left undecoded, and the rest reads the same wherever its bytes are cut", () => {
    const whole = { ...response, model: "modèle-大", metadata: { note: "é" } };
    const bytes = Buffer.from(JSON.stringify(whole));
    const same = (cuts) => {
      const body = new BodyReader(openaiResponses);
      [0, ...cuts].forEach((from, index) => body.add(bytes.subarray(from, cuts[index])));
      expect(body.body()).toEqual({ ...whole, tools: 0 });
    };
    for (let at = 0; at < bytes.length; at++) same([at, Math.max(at, bytes.length - (at % 200))]);
  });

  it("do not make a response that was cut short look whole", () => {
    const text = JSON.stringify(response);
    for (let end = text.length - 120; end < text.length; end++) {
      expect(parseWithoutTools(text.slice(0, end))).toBeUndefined();
    }
  });
});

it("reads past a byte order mark that is cut in two", () => {
  const [body, bytes] = [new BodyReader(openaiChat), Buffer.from('\uFEFF{"id":"é"}')];
  for (const byte of bytes) body.add(Uint8Array.of(byte));
  expect(body.body()).toEqual({ id: "é" });
});
