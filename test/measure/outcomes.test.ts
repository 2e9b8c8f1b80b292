import { describe, expect, it } from "vitest";
import { newSight } from "../support/sight.js";
import { conversation, result, search, tool, use } from "../support/traffic.js";
import { brief, figuresOf, fraction, outcomesOf, reportOf, TOOLS } from "./scene.js";

const DOWN = "unavailable";

describe("the outcome, recall and selection accuracy of a labelled turn", () => {
  it.each([
    ["a bare objection", [["mail"]], ["mail"], {}, "unexplained 0/0 0/0"],
    ["a call where none was needed", [], ["clock"], { expected: [] }, "needless_call 0/0 0/0"],
    ["a tool that does not exist", [["mail"]], [], { expected: ["teleport"] }, "not_in_catalogue 0/0 0/0"],
    ["a deferred tool and no search", [], [], { expected: ["mail"] }, "never_searched 0/1 0/0"],
    ["only failed searches", [DOWN, DOWN], [], { expected: ["mail"] }, "search_failed 0/1 0/0"],
    ["one failed search and one empty", [DOWN, []], [], { expected: ["mail"] }, "not_retrieved 0/1 0/0"],
    ["a search that returned others", [["chat"]], ["chat"], { expected: ["mail"] }, "not_retrieved 0/1 0/0"],
    ["a retrieved tool left uncalled", [["mail"]], [], { expected: ["mail"] }, "no_pick 1/1 0/1"],
    ["a tool at hand left uncalled", [], [], { expected: ["clock"] }, "no_pick 0/0 0/1"],
    ["half the job", [["mail"]], ["mail"], { expected: ["mail", "clock"] }, "no_pick 1/1 1/2"],
    ["the wrong one of two results", [["mail", "chat"]], ["chat"], { expected: ["mail"] }, "wrong_pick 1/1 0/1"],
    ["one call too many", [["mail"]], ["mail", "clock"], { expected: ["mail"] }, "extra_call 1/1 1/1"],
    ["wrong arguments", [["mail"]], ["mail"], { wrongArguments: true }, "wrong_arguments 1/1 1/1"],
    ["a hit at the second try", [[], ["mail"]], ["mail"], { expected: ["mail"] }, "correct 1/1 1/1"],
    ["a search and no call, where none was needed", [["mail"]], [], { expected: [] }, "correct 0/0 0/0"],
    ["one tool called twice", [], ["clock", "clock"], { expected: ["clock", "clock"] }, "correct 0/0 1/1"],
    ["a tool at hand that a search returns too", [["clock"]], ["clock"], { expected: ["clock"] }, "correct 0/0 1/1"],
    ["a deferred tool called unseen", [], ["mail"], { expected: ["mail"] }, "correct 0/1 0/0"],
  ])("scores %s", async (_title, searches, calls, label, scored) => {
    expect(brief((await reportOf([{ searches, calls, label }])).labelled)).toBe(scored);
  });

  it.each([
    ["needless_call", "wrong_arguments", [], ["clock"], []],
    ["not_in_catalogue", "never_searched", [], [], ["mail", "teleport"]],
    ["never_searched", "wrong_pick", [], ["notes"], ["clock", "mail"]],
    ["search_failed", "no_pick", [DOWN], [], ["clock", "mail"]],
    ["not_retrieved", "wrong_pick", [["chat", "fax"]], ["fax"], ["chat", "mail"]],
    ["no_pick", "search_failed, when nothing is lost", [DOWN], [], ["clock"]],
    ["wrong_pick", "extra_call", [["mail"]], ["mail", "notes"], ["mail", "clock"]],
    ["extra_call", "wrong_arguments", [], ["clock", "notes"], ["clock"]],
  ])("puts %s before %s", async (outcome, _later, searches, calls, expected) => {
    const { labelled } = await reportOf([{ searches, calls, label: { expected, wrongArguments: true } }]);
    expect(outcomesOf(labelled)).toEqual({ [outcome]: 1 });
  });

  it.each([
    ["either is retrieved and called", [["chat"]], ["chat"], [["mail", "chat"]], "correct 1/1 1/1"],
    ["both are called", [["chat", "mail"]], ["chat", "mail"], [["mail", "chat"]], "correct 1/1 1/1"],
    ["one is at hand", [["fax"]], [], [["mail", "clock"]], "no_pick 0/0 0/1"],
    ["one does not exist", [["fax"]], [], [["teleport", "mail"]], "not_retrieved 0/1 0/0"],
    ["they repeat a need", [["mail"]], ["mail"], [["mail", "mail"], "mail"], "correct 1/1 1/1"],
  ])("takes alternatives as one need when %s", async (_title, searches, calls, expected, scored) => {
    expect(brief(await figuresOf({ searches, calls }, expected))).toBe(scored);
  });
});

describe("the rates of turns", () => {
  it.each([
    ["both at once", [["chat", "mail"]], ["mail"], ["mail"], "1/1 1/1 1/1"],
    ["a second search and a second pick", [["chat"], ["mail"]], ["chat", "mail"], ["mail"], "0/1 0/1 0/1"],
    ["an empty search first", [[], ["mail"]], ["mail"], ["mail"], "0/1 1/1 1/1"],
    ["a failed search first, which no ranker answered", [DOWN, ["mail"]], ["mail"], ["mail"], "1/1 1/1 1/1"],
    ["two needs as one trial", [["mail"], ["chat"]], ["chat", "mail"], ["mail", "chat"], "1/1 1/1 1/1"],
    ["a first search that finds only what was at hand", [["clock"]], ["clock"], ["clock", "mail"], "0/1 1/1 0/1"],
    ["no search and nothing offered", [], ["clock"], ["mail"], "0/0 0/0 0/1"],
    ["no call", [], [], ["clock"], "0/0 0/1 0/1"],
  ])("counts first search, first pick and turn for %s", async (_title, searches, calls, expected, scored) => {
    const { firstSearchRecall, firstPickAccuracy, turnAccuracy } = await figuresOf({ searches, calls }, expected);
    expect([firstSearchRecall, firstPickAccuracy, turnAccuracy].map(fraction).join(" ")).toBe(scored);
  });

  it("counts a bare objection in turn accuracy alone", async () => {
    const { labelled } = await reportOf([{ searches: [["chat", "mail"]], calls: ["mail"], label: {} }]);
    expect(labelled).toMatchObject({
      turnAccuracy: { hits: 0, total: 1 },
      firstSearchRecall: { total: 0, value: null },
      firstPickAccuracy: { total: 0, value: null },
      noToolRequests: { total: 0 },
      confusion: [],
    });
  });
});

describe("a wrong pick after a tool result", () => {
  it.each([
    ["an error", "boom", { is_error: true }, 1],
    ["an empty result", "[]", {}, 1],
    ["a good result", "noon", {}, 0],
  ])("is steered or not by %s", async (_title, content, more, steered) => {
    const sight = newSight();
    const chat = conversation(sight, { tools: TOOLS });
    const [first, second] = [use("clock"), use("chat")];
    const reply = await chat.say("Mail the time.", [...search(["mail", "chat"]), first]);
    await chat.answer([result(first, content, more)], [second]);
    await chat.answer([result(second)]);
    await sight.correct(reply.id, { expected: ["clock", "mail"] });
    expect((await sight.report()).labelled).toMatchObject({ steered, outcomes: { wrong_pick: 1 } });
    expect((await sight.turns()).items[0].flags).toEqual(steered ? ["steered"] : []);
  });
});

describe("a provider's built-in tool", () => {
  const judged = async (calls, expected) => {
    const sight = newSight();
    const tools = [{ type: "web_search_20250305", name: "web_search" }, tool("clock")];
    const web = { ...use("web_search"), type: "server_tool_use" };
    const found = { type: "web_search_tool_result", tool_use_id: web.id, content: [{ type: "web_search_result" }] };
    const reply = await conversation(sight, { tools }).say("News?", [web, found, ...calls.map((name) => use(name))]);
    await sight.correct(reply.id, { expected });
    const { labelled } = await sight.report();
    return `${brief(labelled)} ${fraction(labelled.firstPickAccuracy)}`;
  };

  it("can meet a need", async () => {
    expect(await judged([], ["web_search"])).toBe("correct 0/0 1/1 1/1");
  });

  it("is the first pick where it was expected and came first", async () => {
    expect(await judged(["clock"], ["web_search"])).toBe("extra_call 0/0 1/1 1/1");
  });

  it("is never a wrong pick", async () => {
    expect(await judged(["clock"], ["clock"])).toBe("correct 0/0 1/1 1/1");
    expect(await judged([], ["clock"])).toBe("no_pick 0/0 0/1 0/1");
    expect(await judged([], [])).toBe("correct 0/0 0/0 0/0");
  });
});
