import { describe, expect, it } from "vitest";
import { collector } from "../collector/helpers.js";
import { newSight, sample } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { BM25, conversation, DONE, deferred, result, search, turn, use } from "../support/traffic.js";

const [SECOND, HOUR] = [1000, 3_600_000];
const [EMAIL, SLACK] = ["send_email", "slack_post_message"];
const tools = [BM25, deferred(EMAIL), deferred(SLACK)];
const SKEWS = [-HOUR, -30 * SECOND, 30 * SECOND, HOUR];

describe.each(STORES)("clocks that disagree, on $name:", ({ create }) => {
  /** Each agent's clock is off by its `by`, which a test may change. */
  async function agentsOf(...offsets) {
    const { url, sight: behind } = await collector({ store: await create() });
    const agents = offsets.map((by) => {
      const clock = { by };
      return Object.assign(newSight({ store: url, now: () => Date.now() + clock.by }), { clock });
    });
    return { agents, behind };
  }

  /** A search that the next turn acts on, then a wrong tool, then the user's repair. `next` picks who makes each call. */
  async function talk(next) {
    const chat = conversation({ fetch: (inner) => next().fetch(inner) }, { tools });
    await chat.say("Help me.", [...search([EMAIL]), { type: "text", text: "With what?" }]);
    for (const [text, name] of [
      ["Tell the team", EMAIL],
      ["On Slack, not by email", SLACK],
    ]) {
      const call = use(name, { text: "we shipped" });
      await chat.say(text, [...search([EMAIL, SLACK]), call]);
      await chat.answer([result(call)], [DONE]);
    }
  }

  async function figuresAfter(skew, play) {
    const { agents, behind } = await agentsOf(0, skew);
    await play(agents);
    for (const agent of agents) await agent.flush();
    const { turns, assumed, signals } = await behind.report();
    const labels = (await behind.turns()).items.flatMap(({ label }) => label?.expected ?? []);
    return { turns, assumed, signals, labels };
  }

  it("two agents that take turns at one conversation give the figures of one clock", async () => {
    const play = (agents) => {
      let count = 0;
      return talk(() => agents[count++ % 2]);
    };
    const right = await figuresAfter(0, play);
    expect(right).toMatchObject({ turns: 3, labels: [SLACK], signals: { partialTurns: 0, abandonedTurns: 0 } });
    for (const skew of SKEWS) expect(await figuresAfter(skew, play)).toEqual(right);
  });

  it("a clock that steps back before each call gives the figures of a steady one", async () => {
    const play = (step) => (agents) => talk(() => ((agents[0].clock.by -= step), agents[0]));
    expect(await figuresAfter(0, play(HOUR))).toEqual(await figuresAfter(0, play(0)));
  });

  it("where call ids are not unique, a turn holds together over half a minute, and is partial over an hour", async () => {
    const play = async ([first, second]) => {
      const order = [first, second];
      const chat = conversation({ fetch: (inner) => order.shift().fetch(inner) }, { tools });
      const call = use(EMAIL, {}, "call_0");
      await chat.say("Tell the team", [call]);
      await chat.answer([result(call)]);
    };
    expect(await figuresAfter(-30 * SECOND, play)).toEqual(await figuresAfter(0, play));
    expect((await figuresAfter(-HOUR, play)).signals).toMatchObject({ partialTurns: 1 });
  });

  it.each([
    ["without an id", {}],
    ["under the app's id", { id: "mine" }],
  ])("the last word on a turn stands, whoever's clock is ahead, %s", async (_title, more) => {
    const { agents, behind } = await agentsOf(HOUR, 0, -HOUR);
    const [fast, right, slow] = agents;
    const { id } = await turn(right, { tools, searches: [[EMAIL, SLACK]], calls: [EMAIL] });
    await right.flush();
    const expected = async () => (await behind.turns()).items[0].label?.expected;

    const first = await fast.correct(id, { expected: [SLACK], ...more });
    const second = await slow.correct(id, { expected: [EMAIL], ...more });
    expect([first.status, second.status, await expected()]).toEqual(["joined", "joined", [EMAIL]]);
    await slow.correct(id, { expected: [EMAIL], ...more });
    await right.correct(id, { expected: [SLACK], ...more });
    expect(await expected()).toEqual([SLACK]);

    for (const label of [first, second]) await slow.withdraw(label.id);
    expect(await expected()).toBeUndefined();
    expect(await slow.correct(id, { expected: [EMAIL], ...more })).not.toHaveProperty("withdrawn");
    expect(await expected()).toEqual([EMAIL]);
  });

  it("a label that the app dated keeps its place", async () => {
    const { agents } = await agentsOf(0);
    const [agent] = agents;
    const { id } = await turn(agent, { tools, searches: [[EMAIL, SLACK]], calls: [EMAIL] });
    await agent.correct(id, { expected: [SLACK] });
    await agent.correct(id, { expected: [EMAIL], at: Date.now() - HOUR });
    expect((await agent.turns()).items[0].label.expected).toEqual([SLACK]);
  });

  it("a turn from far ahead or behind is in the report and the counters, and in no window of today", async () => {
    const { agents, behind } = await agentsOf(0, 365 * 24 * HOUR, -365 * 24 * HOUR);
    for (const agent of agents) await turn(agent, { tools, searches: [[EMAIL]], calls: [EMAIL] }).then(agent.flush);
    const metrics = await behind.metrics();
    expect([(await behind.report()).turns, sample(metrics, "toolsight_turns_total")]).toEqual([3, 3]);
    expect(sample(metrics, "toolsight_window_turns", { window: "1h" })).toBe(1);
    expect(sample(metrics, "toolsight_last_turn_timestamp_seconds") * 1000).toBeLessThanOrEqual(Date.now());
  });
});
