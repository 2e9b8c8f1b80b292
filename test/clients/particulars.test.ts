import { BedrockRuntime, ConverseCommand } from "@aws-sdk/client-bedrock-runtime";
import { describe, expect, it } from "vitest";
import { newSight } from "../support/sight.js";
import { AI_SDK } from "./apps/ai-sdk.js";
import { AWS_SDK, bedrockRuntime } from "./apps/aws.js";
import { AZURE } from "./apps/sdks.js";
import { CONVERSE } from "./formats/converse.js";
import { MODEL, scriptedModel } from "./model.js";
import { FORECAST, movesOf, namesOf } from "./tools.js";

const [SEARCHES, ...REST] = movesOf({ queries: ["forecast"], call: FORECAST });
const HI = { text: "Hi." };

describe("the AI SDK's toolSearch()", () => {
  it.each(AI_SDK)("is recognised under any key, by $name", async (client) => {
    const sight = newSight();
    const model = await scriptedModel({ calls: [{ ...SEARCHES.calls[0], name: "discover" }] }, ...REST);
    await client.start(model, { sight, searchKey: "discover" }).say("Will it rain?");
    const [{ searches, calls }] = (await sight.turns()).items;
    expect(searches.map(({ results }) => namesOf(results))).toEqual([[FORECAST.name]]);
    expect(namesOf(calls)).toEqual([FORECAST.name]);
  });
});

describe("the AWS SDK", () => {
  const input = { modelId: MODEL, messages: [CONVERSE.human("Hi")] };

  it.each(AWS_SDK)("stays on HTTP/2, and any request id names the turn: $name", async (client) => {
    for (const streamed of [false, true]) {
      const [sight, model] = [newSight(), await scriptedModel(SEARCHES, ...REST)];
      const { replies } = await client.start(model, { sight, streamed }).say("Will it rain?");
      expect(model.calls.map(({ httpVersion }) => httpVersion)).toEqual(["2.0", "2.0", "2.0"]);
      for (const { $metadata } of replies) {
        expect(await sight.confirm($metadata.requestId)).toMatchObject({ status: "joined" });
      }
    }
  });

  it.each(AWS_SDK)("is recorded over HTTP/1.1 too: $name", async (client) => {
    for (const streamed of [false, true]) {
      const [sight, { url }] = [newSight(), await scriptedModel(SEARCHES, ...REST)];
      await client.start({ url }, { sight, streamed }).say("Will it rain?");
      expect(await sight.report()).toMatchObject({ turns: 1, signals: { exchanges: 3, searches: 1, calls: 1 } });
    }
  });

  it("is recorded through the methods of BedrockRuntime, and with a callback", async () => {
    const [sight, model] = [newSight(), await scriptedModel(HI, HI)];
    const client = sight.wrap(bedrockRuntime(model, { Client: BedrockRuntime }));
    expect(client).toBeInstanceOf(BedrockRuntime);
    await client.converse(input);
    const reply = await new Promise((resolve) => client.send(new ConverseCommand(input), (_, data) => resolve(data)));
    expect(reply.output.message.content).toEqual([HI]);
    expect((await sight.report()).turns).toBe(2);
  });

  it("counts a call once when it is wrapped twice, and keeps the app's middleware", async () => {
    const [sight, model] = [newSight(), await scriptedModel(HI)];
    const plain = bedrockRuntime(model);
    const tag = (next) => (args) => {
      args.request.headers["x-team"] = "support";
      return next(args);
    };
    plain.middlewareStack.add(tag, { step: "build" });
    await sight.wrap(sight.wrap(plain)).send(new ConverseCommand(input));
    expect(model.calls[0].headers["x-team"]).toBe("support");
    expect((await sight.report()).signals.exchanges).toBe(1);
  });

  it.each([
    "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3",
  ])("names the model %s as the app did", async (modelId) => {
    const [sight, model] = [newSight(), await scriptedModel(HI)];
    await sight.wrap(bedrockRuntime(model)).send(new ConverseCommand({ ...input, modelId }));
    expect((await sight.turns()).items).toMatchObject([{ model: modelId }]);
  });
});

it("AzureOpenAI keeps its deployment and its API version", async () => {
  const model = await scriptedModel(HI);
  await AZURE[0].start(model, { sight: newSight() }).say("Hi");
  expect(model.calls[0].url).toBe("/openai/deployments/support/chat/completions?api-version=2025-04-01-preview");
});
