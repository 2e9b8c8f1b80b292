import { setImmediate as tick } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { ANTHROPIC, mockProvider } from "../support/mock-provider.js";
import { newSight } from "../support/sight.js";
import { conversation, DONE, result, tool, turn, use } from "../support/traffic.js";

const tools = ["delegate", "read", "write"].map((name) => tool(name));
const byAgent = async (sight) => Object.fromEntries((await sight.turns()).items.map((each) => [each.agent, each]));

describe("context()", () => {
  it("returns what its work returns, and throws what it throws", () => {
    const sight = newSight();
    const error = new Error("mine");
    expect(sight.context({}, () => 7)).toBe(7);
    expect(() =>
      sight.context({}, () => {
        throw error;
      }),
    ).toThrow(error);
  });

  it("adds an inner context to an outer, and ends with its work", async () => {
    const sight = newSight({ agent: "plain" });
    await sight.context({ agent: "outer", conversation: "c1" }, async () => {
      await sight.context({ agent: "inner", key: "k1" }, () => turn(sight, { tools }));
      await turn(sight, { tools });
    });
    await turn(sight, { tools });
    const { inner, outer, plain } = await byAgent(sight);
    expect([inner, outer, plain].map((each) => [each.conversation, each.key, each.parent])).toEqual([
      ["c1", "k1", undefined],
      ["c1", undefined, undefined],
      [undefined, undefined, undefined],
    ]);
  });

  it("applies to a stream that is begun inside and read outside", async () => {
    const [provider, sight] = [await mockProvider(), newSight()];
    const client = sight.wrap(ANTHROPIC.client(provider.url));
    await sight.context({ key: "k1" }, () => client.messages.stream(ANTHROPIC.request)).finalMessage();
    expect(await sight.confirm("k1")).toMatchObject({ status: "joined" });
  });

  it("takes a number as a key, and ignores values that it cannot use", async () => {
    const sight = newSight();
    await sight.context({ key: 42, agent: {}, conversation: null }, () =>
      sight.context(null, () => turn(sight, { tools })),
    );
    expect((await sight.turns()).items).toMatchObject([{ key: "42", agent: "default" }]);
  });

  it("keeps probes, and the contexts inside them, apart from real traffic", async () => {
    const sight = newSight();
    await sight.context({ probe: true }, () => sight.context({ agent: "canary" }, () => turn(sight, { tools })));
    await turn(sight, { tools });
    expect((await sight.turns()).items).toMatchObject([{ agent: "default" }]);
    expect((await sight.turns({ probes: true })).items).toMatchObject([{ agent: "canary", flags: ["probe"] }]);
    expect((await sight.report()).turns).toBe(1);
  });
});

describe("a subagent", () => {
  const delegate = (sight, agent, work) =>
    sight.context({ agent }, async () => {
      const chat = conversation(sight, { tools });
      const call = use("delegate");
      const reply = await chat.say("hi", [call]);
      await work();
      await chat.answer([result(call)]);
      return reply;
    });
  const subagent = (sight, agent, name) =>
    sight.context({ agent }, () => turn(sight, { tools, text: "hi", calls: [name] }));

  it("keeps its own calls and its own parent while others interleave", async () => {
    const sight = newSight();
    const [a, b] = await Promise.all([
      delegate(sight, "a", () => Promise.all([subagent(sight, "a1", "read"), subagent(sight, "a2", "write")])),
      delegate(sight, "b", () => subagent(sight, "b1", "read")),
    ]);
    const turns = await byAgent(sight);
    expect(turns).toMatchObject({
      a: { calls: [{ name: "delegate" }], flags: [] },
      a1: { parent: a.id, calls: [{ name: "read" }] },
      a2: { parent: a.id, calls: [{ name: "write" }] },
      b1: { parent: b.id, calls: [{ name: "read" }] },
    });
    expect([turns.a.parent, turns.b.parent]).toEqual([undefined, undefined]);
  });

  it("has the nearest agent as its parent, through contexts that call no model", async () => {
    const sight = newSight();
    const leaf = () => sight.context({ conversation: "c" }, () => subagent(sight, "leaf", "read"));
    await delegate(sight, "top", () => delegate(sight, "middle", leaf));
    const turns = await byAgent(sight);
    expect([turns.middle.parent, turns.leaf.parent]).toEqual([turns.top.id, turns.middle.id]);
  });

  it("keeps the parent that started it, though that has moved on before its first call", async () => {
    const sight = newSight();
    let release;
    const background = [];
    const released = new Promise((resolve) => (release = resolve));
    const reply = await delegate(sight, "main", () => {
      background.push(sight.context({ agent: "late" }, () => released.then(() => turn(sight, { tools }))));
    });
    await tick();
    release();
    await Promise.all(background);
    expect((await byAgent(sight)).late.parent).toBe(reply.id);
  });

  it("has no parent in a call made outside any context, or in a turn that is over", async () => {
    const sight = newSight();
    await conversation(sight, { tools }).say("unrelated", [use("read")]);
    await sight.context({ agent: "main" }, async () => {
      await conversation(sight, { tools }).say("hi", [DONE]);
      await subagent(sight, "after", "read");
    });
    expect((await sight.turns()).items.map((each) => each.parent)).toEqual([undefined, undefined, undefined]);
  });
});
