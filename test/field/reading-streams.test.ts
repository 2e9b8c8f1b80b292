import { describe, expect, it } from "vitest";
import { BEDROCK_INVOKE, VERTEX } from "../clients/formats/anthropic.js";
import { FORMATS } from "../clients/formats/index.js";
import { CHAT, RESPONSES } from "../clients/formats/openai.js";
import { idMaker, MODEL } from "../clients/model.js";
import { FORECAST, namesOf } from "../clients/tools.js";
import { onlyTurn, signalsOf, turnsOf } from "../providers/helpers.js";
import { newSight, sample } from "../support/sight.js";
import { bytesOf, providerOf } from "./reading-wire.js";

const WORDS = "東京の天気 🌧 “é”";
const CALL = { name: FORECAST.name, input: { city: WORDS } };
const ONLY_FORECAST = { offered: () => [FORECAST], run: () => ({}) };

describe.each(FORMATS)("$name", (format) => {
  const { hosted } = format;
  const move = { searches: [{ query: WORDS, found: [FORECAST] }], text: WORDS, calls: [CALL] };
  const start = (sight, streamed) =>
    providerOf(format, { streamed }).conversation(sight, hosted ? { hosted } : { tools: ONLY_FORECAST });

  async function record(streamed, cut) {
    const sight = newSight({ captureText: true, now: () => 0 });
    const chat = start(sight, streamed);
    chat.hear("Rain?");
    const reply = format.reply(move, idMaker(), MODEL);
    const bytes = bytesOf(streamed ? format.chunks(reply, "\r\n") : [JSON.stringify(reply)]);
    await providerOf(format, { streamed }).pass(sight, chat.request(), cut(bytes));
    return { turn: await onlyTurn(sight), report: await sight.report() };
  }

  it("gives the same record cut at every byte as uncut, and streamed as whole", async () => {
    const whole = await record(false, (bytes) => [bytes]);
    expect(whole.turn).toMatchObject({ calls: [{ name: CALL.name, arguments: JSON.stringify(CALL.input) }] });
    const everyByte = (bytes) => [...bytes].map((byte) => [byte]);
    // Longer than a frame's prelude, and out of step with every frame and line.
    const every37 = (bytes) => [...bytes.keys()].filter((at) => at % 37 === 0).map((at) => bytes.subarray(at, at + 37));
    expect(await record(false, everyByte)).toEqual(whole);
    for (const cut of [(bytes) => [bytes], everyByte, every37]) expect(await record(true, cut)).toEqual(whole);
  });

  it.each([false, true])("skips and counts a block of an unknown type (streamed: %s)", async (streamed) => {
    const sight = newSight();
    const chat = start(sight, streamed);
    chat.hear("Rain?");
    // Chat has no blocks, only kinds of call.
    const withUnknownCall = (body) => {
      body.choices[0].message.tool_calls.push({ id: "call_9", type: "hologram", function: { arguments: "{}" } });
      return body;
    };
    await chat.reply({ ...move, unknown: true }, format === CHAT ? withUnknownCall : undefined);
    expect(namesOf((await onlyTurn(sight)).calls)).toEqual([CALL.name]);
    expect(sample(await sight.metrics(), "toolsight_skipped_blocks_total")).toBe(1);
  });

  it("makes no call of a stream that stops after any event before its end", async () => {
    const sight = newSight();
    const provider = providerOf(format, { streamed: true });
    const chat = start(sight, true);
    chat.hear("Rain?");
    const chunks = format.chunks(format.reply(move, idMaker(), MODEL));
    // The last three may hold no more than the stop reason, the usage and the end.
    const lengths = [...chunks.keys()].slice(1, Math.max(3, chunks.length - 2));
    for (const length of lengths) await provider.pass(sight, chat.request(), chunks.slice(0, length));
    expect(await turnsOf(sight)).toEqual([]);
    expect((await signalsOf(sight)).failures).toEqual({ truncated: lengths.length });
  });
});

// test/providers has these for Anthropic's own host.
describe.each([BEDROCK_INVOKE, VERTEX])("a hosted search on $name", (format) => {
  const searches = [{ query: WORDS, found: [FORECAST] }];
  const start = (sight) => providerOf(format, { streamed: true }).conversation(sight, { hosted: true });

  it("has its whole query, though that came in deltas, and is no call", async () => {
    const sight = newSight({ captureText: true });
    await start(sight).turn("Rain?", [{ searches, text: "I found a tool." }]);
    expect(await onlyTurn(sight)).toMatchObject({
      searches: [{ mode: "bm25", query: WORDS }],
      calls: [],
      builtinCalls: [],
    });
  });
});

describe.each([
  { format: BEDROCK_INVOKE, items: "content", result: "tool_search_tool_result" },
  { format: VERTEX, items: "content", result: "tool_search_tool_result" },
  { format: RESPONSES, items: "output", result: "tool_search_output" },
])("a hosted search beside a client call, on $format.name,", ({ format, items, result }) => {
  it.each([false, true])("has no result, not an empty one, until a later response (streamed: %s)", async (streamed) => {
    const sight = newSight();
    const chat = providerOf(format, { streamed }).conversation(sight, { hosted: true });
    let late;
    chat.hear("Rain?");
    await chat.reply(
      { searches: [{ query: "rain", found: [FORECAST] }], calls: [{ name: "clock", input: {} }] },
      (body) => {
        late = body[items].find(({ type }) => type === result);
        return { ...body, [items]: body[items].filter((item) => item !== late) };
      },
    );
    expect(await signalsOf(sight)).toMatchObject({ searches: 1, unansweredSearches: 1, emptySearches: 0 });

    await chat.reply({ text: "Done." }, (body) => ({ ...body, [items]: [late, ...body[items]] }));
    expect((await onlyTurn(sight)).searches.map(({ results }) => namesOf(results))).toEqual([[FORECAST.name]]);
    expect(await signalsOf(sight)).toMatchObject({ searches: 1, unansweredSearches: 0, emptySearches: 0, calls: 1 });
  });
});
