import { describe, expect, it, vi } from "vitest";
import { newProxy } from "../proxy/helpers.js";
import { ANTHROPIC, CHAT, mockProvider, recorded, succeeded } from "../support/mock-provider.js";
import { newBuiltSight, sample } from "../support/sight.js";
import { turn } from "../support/traffic.js";
import { ask, judgeServer, sightWith, simulatedJudge, TOOLS } from "./simulated.js";

const model = "judge-model";
const seen = async (sight) => sample(await sight.metrics(), "toolsight_seen_calls_total");

async function expectUntouched(sight) {
  expect(await recorded(sight)).toEqual(succeeded(0));
  expect({ seen: await seen(sight), warnings: sight.warnings }).toEqual({ seen: 0, warnings: [] });
}

describe.each([ANTHROPIC, CHAT])("the judge's calls to $name are no traffic", (api) => {
  it("to its own toolsight, or to another copy of the package", async () => {
    const [sight, other, server] = [await sightWith(2), newBuiltSight(), await judgeServer()];
    const before = await recorded(sight);
    const client = sight.wrap(api.client(server.url, { fetch: other.fetch() }));
    expect(await sight.judge({ client, model })).toMatchObject({ labelled: 2 });
    expect(await recorded(sight)).toEqual(before);
    expect(sight.warnings).toEqual([]);
    await expectUntouched(other);
  });

  it("to a proxy, even from a function that passes on nothing but the prompt", async () => {
    const [sight, server] = [await sightWith(2), await judgeServer()];
    const proxy = await newProxy(server.url);
    const sdk = api.client(proxy.url);
    const client = async (content) => {
      const reply = await api.resource(sdk).create({ model, max_tokens: 99, messages: [{ role: "user", content }] });
      return reply.content?.[0].text ?? reply.choices[0].message.content;
    };
    expect(await sight.judge({ client: sdk, model, budget: { turns: 1 } })).toMatchObject({ labelled: 1 });
    expect(await sight.judge({ client })).toMatchObject({ labelled: 1 });
    await expectUntouched(Object.assign(proxy.sight, { warnings: proxy.warnings }));
  });
});

it("a call to an API that no reader knows draws no warning, and nor does a wrapped query function", async () => {
  const [sight, other, provider] = [await sightWith(1), await sightWith(0), await mockProvider()];
  const query = other.wrap(async function* ({ prompt }) {
    const content = [{ type: "text", text: simulatedJudge(prompt) }];
    yield { type: "assistant", message: { id: "msg_01JUDGE00000001", model, role: "assistant", content } };
  });
  const client = async (prompt) => {
    const body = JSON.stringify({ model, prompt, stream: false });
    await (await other.fetch()(`${provider.url}/api/generate`, { method: "POST", body })).text();
    for await (const { message } of query({ prompt })) return message.content[0].text;
  };
  expect(await sight.judge({ client })).toMatchObject({ labelled: 1 });
  await expectUntouched(other);
});

it("the app's calls are recorded meanwhile, even those that the judge's call sets off", async () => {
  const sight = await sightWith(2);
  const client = async (prompt) => (await ask(sight, "notes_add"), simulatedJudge(prompt));
  await sight.judge({ client });
  expect((await sight.report()).turns).toBe(4);
});

it("a user who pastes the judge's prompt to an agent is recorded", async () => {
  const [sight, client] = [await sightWith(1), vi.fn(simulatedJudge)];
  await sight.judge({ client });
  await turn(sight, { tools: TOOLS, text: client.mock.calls[0][0] });
  expect((await sight.report()).turns).toBe(2);
});
