import { EventStreamCodec } from "@smithy/eventstream-codec";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { FrameParser } from "../../src/providers/event-stream.js";
import { routeOf } from "../../src/providers/readers.js";
import { newSight } from "../support/sight.js";
import { message, play, URLS } from "../support/traffic.js";

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);
const text = (value) => ({ type: "string", value });
const frame = (headers, payload) => codec.encode({ headers, body: Buffer.from(JSON.stringify(payload)) });
const event = (name, payload = {}) => frame({ ":event-type": text(name) }, payload);
const streamOf = (...frames) => new Blob(frames).stream();

function eventsIn(...chunks) {
  const events = [];
  const parser = new FrameParser((name, data) => events.push([name, data]));
  for (const chunk of chunks) parser.feed(chunk);
  return events;
}

describe("AWS's binary frames", () => {
  it("are read past headers of any type", () => {
    const others = {
      yes: { type: "boolean", value: true },
      short: { type: "short", value: 1 },
      bytes: { type: "binary", value: Buffer.from("abc") },
      at: { type: "timestamp", value: new Date(0) },
      id: { type: "uuid", value: "00000000-0000-4000-8000-000000000000" },
    };
    expect(eventsIn(frame({ ...others, ":event-type": text("metadata") }, {}))).toEqual([["metadata", "{}"]]);
  });

  it("that are damaged never throw, and lose nothing before the damage", () => {
    const property = fc.property(fc.uint8Array({ maxLength: 60 }), fc.nat(70), (noise, length) => {
      const events = eventsIn(event("first"), Buffer.from([0, 0, 0, length, 0, 0, 0, length >> 2]), noise);
      return events[0][0] === "first";
    });
    expect(fc.check(property, { seed: 4, numRuns: 500 }).failed).toBe(false);
  });
});

describe("the paths of other hosts", () => {
  it.each([
    ["/model/us.anthropic.claude-x-v1%3A0/invoke-with-response-stream", "bedrock.invoke", "us.anthropic.claude-x-v1:0"],
    [
      "/model/arn:aws:bedrock:r:1:application-inference-profile/a/invoke",
      "bedrock.invoke",
      expect.stringMatching(/profile\/a$/),
    ],
    ["/model/100%/converse-stream", "bedrock.converse", "100%"],
    [
      "/v1/projects/p/locations/l/publishers/anthropic/models/claude-x@1:streamRawPredict",
      "vertex.rawPredict",
      "claude-x@1",
    ],
    [
      "/v1/projects/p/locations/l/publishers/google/models/gemini-x:streamGenerateContent?key=k",
      "gemini.generate",
      "gemini-x",
    ],
  ])("give the format and the model of %s", (path, api, model) => {
    expect(routeOf("POST", `http://127.0.0.1${path}`)).toMatchObject({ reader: { api }, model });
  });

  it.each([
    "/model/amazon.titan-embed-text-v2:0/invoke",
    "/model/anthropic.claude-x/count-tokens",
    "/v1/projects/p/locations/l/publishers/anthropic/models/count-tokens:rawPredict",
    "/v1beta/models/gemini-x:countTokens",
    "/v1beta/models/gemini-x:batchGenerateContent",
  ])("do not take %s for a model call", (path) => {
    expect(routeOf("POST", `http://127.0.0.1${path}`)).toBeUndefined();
  });

  it("record an inference profile's call only if it is Claude's", async () => {
    const sight = newSight();
    const url = "http://127.0.0.1/model/arn%3Aaws%3Abedrock%3Ar%3A1%3Aapplication-inference-profile%2Fa/invoke";
    await play(sight, { inputText: "a" }, { embedding: [1] }, { url });
    await play(sight, { anthropic_version: "v", messages: [{ role: "user", content: "a" }] }, message([]), { url });
    expect(await sight.report()).toMatchObject({ turns: 1, signals: { exchanges: 1 } });
  });
});

describe("Converse", () => {
  const url = URLS["bedrock.converse"];
  const toolConfig = {
    tools: [{ toolSpec: { name: "search_tools" } }, { cachePoint: {} }, { systemTool: { name: "grounding" } }],
  };
  const hello = { role: "user", content: [{ text: "Hello." }] };

  it("reads a result given as JSON, the provider's own tools, and cached tokens", async () => {
    const sight = newSight();
    const content = [
      {
        toolUse: { toolUseId: "tooluse_aaaaaaaaaaaaaaaaaaa-_1", name: "grounding", type: "server_tool_use", input: {} },
      },
      { toolUse: { toolUseId: "tooluse_aaaaaaaaaaaaaaaaaaa-_2", name: "search_tools", input: {} } },
    ];
    const toolResult = { toolUseId: content[1].toolUse.toolUseId, content: [{ json: { tools: ["send"] } }] };
    const usage = { inputTokens: 1, outputTokens: 2, cacheReadInputTokens: 30, cacheWriteInputTokens: 400 };
    const history = [hello, { role: "assistant", content }, { role: "user", content: [{ toolResult }] }];
    await play(sight, { toolConfig, messages: [hello] }, { output: { message: { content } }, usage }, { url });
    await play(
      sight,
      { toolConfig, messages: history },
      { output: { message: { content: [{ text: "Hi." }] } } },
      { url },
    );
    expect((await sight.turns()).items).toMatchObject([
      {
        searches: [{ results: [{ name: "send" }] }],
        calls: [],
        builtinCalls: [{ name: "grounding" }],
        usage: { input: 431, cacheRead: 30 },
      },
    ]);
  });

  it.each([
    ["truncated", []],
    [
      "stream_error",
      [frame({ ":message-type": text("exception"), ":exception-type": text("throttlingException") }, {})],
    ],
  ])("counts a stream that ends as %s", async (cause, ending) => {
    const sight = newSight();
    await play(sight, { messages: [hello] }, streamOf(event("messageStart"), ...ending), { url });
    expect((await sight.report()).signals.failures).toEqual({ [cause]: 1 });
  });
});
