import { describe, expect, it } from "vitest";
import { newSight } from "../support/sight.js";
import { conversation, DONE, search, tool, turn, use } from "../support/traffic.js";
import { brief, fraction, outcomesOf, playAll, reportOf, TOOLS } from "./scene.js";

const SCENE = { tools: TOOLS, searches: [["mail", "chat"]], calls: ["clock", "chat"] };
const lastTurn = async (sight) => (await sight.turns()).items[0];

describe("a partial correction", () => {
  it.each([
    [{ missing: ["mail"] }, ["clock", "chat", "mail"], "no_pick"],
    [{ wrong: ["chat"] }, ["clock"], "extra_call"],
    [{ wrong: ["Chat"], missing: ["mail"] }, ["clock", "mail"], "wrong_pick"],
    [{ wrong: ["chat"], missing: [["fax", "post"]] }, ["clock", ["fax", "post"]], "not_retrieved"],
    [{ wrong: ["chat", "clock"] }, [], "needless_call"],
    [{ missing: ["chat"] }, ["clock", "chat"], "correct"],
    [{ wrongArguments: true }, ["clock", "chat"], "wrong_arguments"],
    [{ wrong: ["fax"] }, undefined, "unexplained"],
  ])("reads %j as expecting %j", async (label, expected, outcome) => {
    const seen = await lastTurn(await playAll(newSight(), [{ ...SCENE, label }]));
    expect([seen.label.expected, seen.outcome]).toEqual([expected, outcome]);
  });

  it("does not blame a call for a namesake that was not called", async () => {
    const scene = { tools: [tool("get_user"), tool("get_users")], calls: ["get_users"] };
    const { labelled } = await reportOf([{ ...scene, label: { wrong: ["get_user"] } }]);
    expect(outcomesOf(labelled)).toEqual({ unexplained: 1 });
  });
});

describe("of several labels", () => {
  it("the highest source decides however old, and each withdrawal uncovers the next", async () => {
    const sight = newSight();
    const reply = await turn(sight, SCENE);
    const sources = ["reviewer", "user", "probe", "judge", "inferred"];
    for (const source of sources) await sight.correct(reply.id, { id: source, source, expected: ["fax"] });
    const deciding: unknown[] = [];
    for (const source of sources) {
      deciding.push([(await lastTurn(sight)).label.source, (await sight.report()).labelled.turns]);
      await sight.withdraw(source);
    }
    expect(deciding).toEqual(sources.map((source, index) => [source, index < 3 ? 1 : 0]));
    expect(brief((await sight.report()).assumed)).toBe("correct 1/1 2/2");
  });

  it("the latest of one source decides, whichever arrives last", async () => {
    const sight = newSight();
    const reply = await turn(sight, SCENE);
    await sight.confirm(reply.id, { at: Date.now() + 2000 });
    await sight.correct(reply.id, { expected: ["fax"], at: Date.now() + 1000 });
    expect(brief((await sight.report()).labelled)).toBe("correct 1/1 2/2");
  });
});

describe("a name in a label", () => {
  const tools = ["github__create_issue", "gitlab__create_issue", "calendar_create_event"].map((name) => tool(name));
  const scene = { tools, calls: ["calendar_create_event"] };

  it("is resolved when one tool fits, and the receipt says so", async () => {
    const sight = newSight();
    const receipt = await sight.correct((await turn(sight, scene)).id, { expected: ["create_event"] });
    expect(receipt.resolved).toEqual({ create_event: "calendar_create_event" });
    expect((await lastTurn(sight)).outcome).toBe("correct");
  });

  it("of a server that vanished is not in the catalogue", async () => {
    const { labelled } = await reportOf([{ ...scene, label: { expected: ["jira__create_issue"] } }]);
    expect(outcomesOf(labelled)).toEqual({ not_in_catalogue: 1 });
  });

  it("that is ambiguous takes the turn out of both bases", async () => {
    expect(await reportOf([{ ...scene, label: { expected: ["create_issue"] } }])).toMatchObject({
      labelled: { turns: 0 },
      assumed: { turns: 0 },
      labels: { ambiguous: 1 },
    });
  });

  it("that is ambiguous lets a lesser label decide, and is reported until a better one comes", async () => {
    const sight = newSight();
    const { id } = await turn(sight, scene);
    await sight.confirm(id);
    await sight.correct(id, { expected: ["create_issue"], source: "reviewer" });
    expect(await sight.report()).toMatchObject({ labelled: { outcomes: { correct: 1 } }, labels: { ambiguous: 1 } });
    await sight.correct(id, { expected: ["github__create_issue"], source: "reviewer" });
    expect(await sight.report()).toMatchObject({ labelled: { outcomes: { wrong_pick: 1 } }, labels: { ambiguous: 0 } });
  });
});

describe("the assumed basis", () => {
  const found = { searches: [["chat", "mail"]], calls: ["mail"] };

  it("takes known labels, then guessed ones, then what was called", async () => {
    const { labelled, assumed, measured } = await reportOf([
      found,
      {},
      { ...found, label: { expected: ["fax"] } },
      { ...found, label: { expected: ["chat"], source: "judge" } },
    ]);
    expect(brief(labelled)).toBe("not_retrieved 0/1 0/0");
    expect(outcomesOf(assumed)).toEqual({ correct: 2, not_retrieved: 1, wrong_pick: 1 });
    expect([assumed.retrievalRecall, assumed.selectionAccuracy].map(fraction)).toEqual(["2/3", "1/2"]);
    expect([assumed.noToolRequests.total, measured]).toEqual([1, true]);
  });

  it("is marked as not measured without labels, while first-search recall already moves", async () => {
    expect(await reportOf([found, { searches: [[], ["mail"]], calls: ["mail"] }])).toMatchObject({
      measured: false,
      estimated: null,
      mend: null,
      labelled: { retrievalRecall: { value: null, low: null, high: null } },
      assumed: { retrievalRecall: { value: 1 }, firstSearchRecall: { value: 0.5 } },
    });
  });

  it("leaves out an abandoned turn, until a label explains it", async () => {
    const sight = newSight();
    const reply = await turn(sight, { tools: TOOLS, searches: [["chat"]] });
    expect(await sight.report()).toMatchObject({ assumed: { turns: 0 }, signals: { abandonedTurns: 1 } });
    await sight.correct(reply.id, { expected: ["mail"] });
    expect(await sight.report()).toMatchObject({ assumed: { turns: 1 }, signals: { abandonedTurns: 0 } });
  });

  it("leaves out a turn that waits for its search, without calling it abandoned", async () => {
    const sight = newSight({ searchTools: ["find"] });
    await conversation(sight, { tools: [tool("find")] }).say("Send it.", [use("find")]);
    expect(await sight.report()).toMatchObject({
      assumed: { turns: 0 },
      signals: { abandonedTurns: 0, unansweredSearches: 1, emptySearches: 0 },
    });
  });

  it.each([
    ["one of its results", "mail", 0, "correct 1/1 1/1"],
    ["something else", "clock", 1, "correct 0/0 1/1"],
  ])("judges a turn that asked first by the next, which calls %s", async (_title, name, abandoned, scored) => {
    const sight = newSight();
    const chat = conversation(sight, { tools: TOOLS });
    await chat.say("Send it.", [...search(["mail", "chat"]), { ...DONE, text: "To whom?" }]);
    await sight.flush();
    await chat.say("To Ada.", [use(name)]);
    const { assumed, signals } = await sight.report();
    expect([signals.abandonedTurns, brief(assumed)]).toEqual([abandoned, scored]);
    expect(fraction(assumed.firstPickAccuracy)).toBe("1/1");
    expect(assumed.confusion).toEqual([{ wanted: name, called: name, count: 1 }]);
  });
});
