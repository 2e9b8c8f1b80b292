import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Interpreter } from "../../src/providers/interpreter.js";
import { routeOf } from "../../src/providers/readers.js";
import { SqlStore } from "../../src/store/sql-store.js";
import { newSight } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { BM25, conversation, deferred, result, search, tool, use } from "../support/traffic.js";
import { EMAIL, FORMATS, pairsOf, playAll, REDIRECTED, SLACK, turnsOf, WITH_QUESTION } from "./formats.js";

const ANTHROPIC = FORMATS["Anthropic Messages"];
const TOOLS = [EMAIL, SLACK, "find_contact", "slack_list_channels"].map((name) => tool(name));

/** Plays turns of `[message, tools called, { found, reply, input, failed }]`, and returns the first. */
async function firstOf(turns, tools = TOOLS) {
  const sight = newSight();
  const chat = conversation(sight, { tools });
  for (const [text, names, { found, reply = "Done.", input = {}, failed = false } = {}] of turns) {
    const calls = names.map((name) => use(name, input));
    const closing = [{ type: "text", text: reply }];
    await chat.say(text, [...(found ? search(found) : []), ...(calls.length > 0 ? calls : closing)]);
    const results = calls.map((call) => result(call, "ok", { is_error: failed }));
    if (calls.length > 0) await chat.answer(results, closing);
  }
  return (await turnsOf(sight))[0];
}

async function redirected(options = {}) {
  const sight = newSight(options);
  await playAll(sight, pairsOf(ANTHROPIC, REDIRECTED));
  return { sight, turns: await turnsOf(sight) };
}

describe("an inferred label", () => {
  it("says what the turn should have called, and on what evidence", async () => {
    const input = { text: "we shipped" };
    const turn = await firstOf([
      ["Tell the team", [EMAIL], { input }],
      ["On Slack, not by email", [SLACK], { input }],
    ]);
    expect(turn).toMatchObject({ outcome: "wrong_pick", label: { id: `inferred:${turn.id}`, expected: [SLACK] } });
    const evidence = { named: ["slack"], rejected: ["email"], newWords: 0, sameArguments: true };
    expect(turn.label.evidence).toEqual({ turn: expect.stringMatching(/^msg_/), ...evidence });
  });

  it("moves only the assumed basis, and does not make a report measured", async () => {
    const report = await (await redirected()).sight.report();
    expect(report.assumed.selectionAccuracy).toMatchObject({ hits: 1, total: 2 });
    expect(report.labelled.turnAccuracy.total).toBe(0);
    expect(report).toMatchObject({ measured: false, estimated: null });
  });

  it.each(["judge", "user", "reviewer"])("yields to a %s's label for as long as that stands", async (source) => {
    const { sight, turns } = await redirected();
    const { id } = await sight.confirm(turns[0].id, { source });
    expect((await turnsOf(sight))[0]).toMatchObject({ outcome: "correct", label: { source } });
    expect((await sight.report()).measured).toBe(true);
    await sight.withdraw(id);
    expect(await turnsOf(sight)).toEqual(turns);
  });

  it("can be withdrawn", async () => {
    const { sight, turns } = await redirected();
    expect(await sight.withdraw(turns[0].label.id)).toMatchObject({ status: "withdrawn" });
    expect((await turnsOf(sight))[0].label).toBeUndefined();
    expect((await sight.report()).assumed.selectionAccuracy).toMatchObject({ hits: 2, total: 2 });
  });

  it("can be turned off", async () => {
    const { turns } = await redirected({ inferLabels: false });
    expect(turns.map(({ label }) => label)).toEqual([undefined, undefined]);
  });

  it("replaces one of several calls, and passes over a call that only prepares", async () => {
    const { label } = await firstOf([
      ["Tell Ann", ["find_contact", EMAIL]],
      ["I meant on Slack", ["slack_list_channels", SLACK]],
    ]);
    expect(label.expected).toEqual(["find_contact", SLACK]);
  });

  it("leaves the choice to the agent where the message only turns a tool down", async () => {
    const { label } = await firstOf([
      ["Tell Ann", [EMAIL]],
      ["Not by email!", [SLACK]],
    ]);
    expect(label).toMatchObject({ expected: [SLACK], evidence: { named: [], rejected: ["email"] } });
  });

  it("knows a tool by a proper noun in its description", async () => {
    const tools = [tool(EMAIL), tool("post_message", { description: "Posts to a Slack channel." })];
    const { label } = await firstOf(
      [
        ["Tell Ann", [EMAIL]],
        ["use Slack", ["post_message"]],
      ],
      tools,
    );
    expect(label.expected).toEqual(["post_message"]);
  });

  it.each([
    [[], "not_retrieved"],
    [[SLACK], undefined],
  ])("blames a search that found %j and led to no call only if it missed the tool", async (found, outcome) => {
    const turns = [
      ["Tell the team", [], { found }],
      ["use Slack", [SLACK], { found: [SLACK] }],
    ];
    expect((await firstOf(turns, [BM25, deferred(EMAIL), deferred(SLACK)])).outcome).toBe(outcome);
  });
});

it.each([
  ["the agent keeps to its tool", "I meant on Slack", [EMAIL]],
  ["the agent uses both", "I meant on Slack", [EMAIL, SLACK]],
  ["the message names no tool", "No, actually, that's wrong", [SLACK]],
  ["it turns the new tool down", "not on Slack", [SLACK]],
  ["it asks for one more thing", "Post it on Slack too", [SLACK]],
  ["it corrects a detail", "Sorry, I meant Friday at 6. Post that on Slack", [SLACK]],
  ["the user has a change of mind", "I changed my mind, use Slack", [SLACK]],
  ["it takes up an offer", "Slack please", [SLACK], { reply: "Sent. Shall I put it on Slack or Teams?" }],
  ["it works round a failure", "try Slack", [SLACK], { failed: true }],
  ["its no is no denial", "No need to wait, just post it", [SLACK]],
  ["it is long", `I meant on Slack. ${"Please. ".repeat(200)}`, [SLACK]],
])("infers nothing where %s", async (_, text, calls, first = {}) => {
  const turn = await firstOf([
    ["Tell the team", [EMAIL], first],
    [text, calls],
  ]);
  expect(turn.calls).toMatchObject([{ name: EMAIL }]);
  expect(turn.label).toBeUndefined();
});

it.each(STORES)(
  "infers the same on $name for any order of arrival, and after a rebuild",
  async ({ create }) => {
    const interpreter = new Interpreter({ searchTools: [], keep: () => undefined });
    const pairs = pairsOf(ANTHROPIC, [...WITH_QUESTION, ["Now tell Bo", SLACK], ["by email, I meant", EMAIL]]);
    const batches = pairs.map(({ url, request, response }, index) => {
      const route = routeOf("POST", url);
      const asked = interpreter.ask(route, JSON.stringify(request), { agent: "a" }, 1.7e15 + index * 1e6);
      const { exchange, lists } = interpreter.conclude(asked, route, { body: response, streamed: false });
      return { exchanges: [JSON.stringify(exchange)], catalogues: lists };
    });
    const figuresOf = async (order, rebuild) => {
      const store = new SqlStore(await create());
      for (const batch of order) await store.ingest(batch);
      if (rebuild) await store.rebuild();
      const figures = [await store.report({ probes: false }, 100), await store.turns({ probes: false, limit: 100 })];
      await store.close();
      return figures;
    };
    const expected = await figuresOf(batches, true);
    expect(expected[0].assumed.outcomes.wrong_pick).toBe(2);
    for (const order of fc.sample(fc.shuffledSubarray(batches, { minLength: batches.length }), {
      seed: 5,
      numRuns: 12,
    })) {
      expect(await figuresOf(order, false)).toEqual(expected);
    }
  },
  120_000,
);
