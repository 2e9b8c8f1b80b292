import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import { ANTHROPIC, API_KEY, CHAT } from "../support/mock-provider.js";
import { judgeServer, sightWith, simulatedJudge } from "./simulated.js";

const model = "judge-model";

describe.each([ANTHROPIC, CHAT])("with $name", (api) => {
  it("every retry is the judge's own, and is charged", async () => {
    const server = await judgeServer((index) => (index < 2 ? { status: 429, message: "Slow down" } : undefined));
    const sight = await sightWith(1);
    const { labelled, spent } = await sight.judge({ client: api.client(server.url, { maxRetries: 5 }), model });
    expect({ labelled, calls: spent.calls, sent: server.calls.length }).toEqual({ labelled: 1, calls: 3, sent: 3 });
    expect(spent.tokens - spent.unreportedTokens).toBe(server.billed.tokens);
    expect(spent.unreportedTokens).toBeGreaterThan(2 * 2000);
  });

  it("repeated failures end the run, with the cause and no key, and use up no turn", async () => {
    const apiKey = "plain-words-as-key";
    const message = `Bad key ${apiKey}, ${API_KEY}, 0123456789abcdef0123456789abcdef or /v1?key=abc`;
    const [server, sight] = [await judgeServer(() => ({ status: 401, message })), await sightWith(9)];
    const run = await sight.judge({ client: api.client(server.url, { apiKey }), model, concurrency: 1 });
    expect(run).toMatchObject({ stopped: "failures", asked: 5, failed: 5, spent: { calls: 5 } });
    expect(run.message).toMatch(/401 .*Bad key \[key\], \[key\], \[key\] or \/v1\?key=\[key\]/);
    expect(await sight.judge({ client: simulatedJudge })).toMatchObject({ labelled: 9 });
  });
});

it.each([0, 3000, 4000, 9000, 20_000, 50_000])("%i tokens are not exceeded at the worst cost", async (tokens) => {
  const sight = await sightWith(15);
  let [billed, calls] = [0, 0];
  const client = async (prompt, { maxTokens }) => {
    // Four at most: five turns whose retries the budget denies would end the run as failures in a row.
    const [cost, fails] = [Buffer.byteLength(prompt) + maxTokens, [3, 6, 9, 12].includes(++calls)];
    billed += cost;
    await sleep(calls % 4);
    if (fails) throw Object.assign(new Error("busy"), { headers: new Headers({ "retry-after": "0" }) });
    return calls % 2 ? simulatedJudge(prompt) : { text: simulatedJudge(prompt), tokens: cost };
  };
  const { stopped, spent } = await sight.judge({ client, budget: { tokens }, concurrency: 8 });
  expect({ stopped, calls: spent.calls }).toEqual({ stopped: "tokens", calls });
  expect(billed).toBeLessThanOrEqual(spent.tokens);
  expect(spent.tokens).toBeLessThanOrEqual(tokens);
  expect(spent.tokens).toBeGreaterThan(tokens - 4000);
});

it("what a call did not use is free for the next", async () => {
  const client = (prompt) => ({ text: simulatedJudge(prompt), tokens: 100 });
  const run = await (await sightWith(6)).judge({ client, budget: { tokens: 5000 } });
  expect(run).toMatchObject({ labelled: 6, spent: { tokens: 600 } });
});

it("makes no more calls at once than it may", async () => {
  let [open, most] = [0, 0];
  const client = async (prompt) => {
    most = Math.max(most, ++open);
    await vi.waitUntil(() => most >= 2, { interval: 1, timeout: 10_000 });
    await sleep(5);
    open--;
    return simulatedJudge(prompt);
  };
  await (await sightWith(6)).judge({ client, concurrency: 2 });
  expect(most).toBe(2);
});

it("two runs at once share the turns", async () => {
  const [sight, client] = [await sightWith(8), vi.fn(simulatedJudge)];
  await Promise.all([sight.judge({ client }), sight.judge({ client })]);
  expect(client).toHaveBeenCalledTimes(8);
});

it("answers that cannot be read end the run too", async () => {
  const run = await (await sightWith(9)).judge({ client: () => "Hello!", concurrency: 1 });
  expect(run).toMatchObject({ stopped: "failures", unreadable: 5, message: expect.stringContaining("not the JSON") });
});

it.each(["signal", "close"])("%s ends a run whose model never answers, and keeps its labels", async (way) => {
  const [sight, controller] = [await sightWith(5), new AbortController()];
  const client = vi.fn((prompt) => {
    if (client.mock.calls.length < 3) return simulatedJudge(prompt);
    if (way === "signal") controller.abort();
    else void sight.close();
    return new Promise(() => {});
  });
  const run = await sight.judge({ client, signal: controller.signal, concurrency: 1 });
  expect(run).toMatchObject({ stopped: "aborted", asked: 3, labelled: 2, failed: 1, spent: { calls: 3 } });
  expect(client.mock.calls[2][1].signal.aborted).toBe(true);
});
