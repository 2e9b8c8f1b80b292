import { describe, expect, it } from "vitest";
import { newSight } from "../support/sight.js";
import { BM25, conversation, deferred, play, references, result, search, tool, use } from "../support/traffic.js";
import { figuresOf, fraction, playAll, reportOf, TOOLS } from "./scene.js";

const wanting = (...expected) => ({ label: { expected } });
const times = (count, scene) => Array.from({ length: count }, () => scene);
const pairsOf = ({ lookalikeRankedFirst }) => lookalikeRankedFirst.pairs.map(({ got, wanted }) => `${got}>${wanted}`);

describe("a look-alike ranked first", () => {
  it.each([
    ["above the need, though the model picked well", [["chat", "mail"]], ["mail"], ["chat>mail"]],
    ["above the better ranked of two needs", [["chat", "fax", "mail"]], ["mail", "fax"], ["chat>fax"]],
    ["in a later search", [["mail"], ["chat", "fax"]], ["mail", "fax"], ["chat>fax"]],
    [
      "once a turn",
      [
        ["chat", "mail"],
        ["post", "fax"],
      ],
      ["mail", "fax"],
      ["chat>mail"],
    ],
    ["in place of the only searchable need", [[], ["chat"]], ["clock", "mail"], ["chat>mail"]],
    ["above the alternative that was returned", [["chat", "fax"]], [["mail", "fax"]], ["chat>fax"]],
  ])("counts %s", async (_title, searches, expected, pairs) => {
    expect(pairsOf(await figuresOf({ searches, calls: ["mail"] }, expected))).toEqual(pairs);
  });

  it.each([
    ["the top result was expected", [["fax", "mail"]], ["mail", "fax"]],
    ["the need had been found before", [["mail"], ["chat", "mail"]], ["mail"]],
    ["it is unclear which of two needs was sought", [["chat"]], ["mail", "fax"]],
    ["a later search misses", [["clock"], ["chat"]], ["clock", "mail"]],
    ["the need was at hand", [["chat", "clock"]], ["clock"]],
    ["the top result is the search tool itself", [[BM25.name, "mail"]], ["mail"]],
    ["no tool was needed", [["chat"]], []],
  ])("does not count when %s", async (_title, searches, expected) => {
    expect((await figuresOf({ searches }, expected)).lookalikeRankedFirst.total).toBe(0);
  });

  it("does not count in a load by name, which also has no rank and is no first search", async () => {
    const sight = newSight();
    const chat = conversation(sight, { tools: [tool("ToolSearch"), deferred("chat"), deferred("mail")] });
    const load = use("ToolSearch", { query: "select:chat,mail" });
    const reply = await chat.say("Send it.", [load]);
    await chat.answer([result(load, references(["chat", "mail"]))], [use("mail")]);
    await sight.confirm(reply.id);
    expect((await sight.report()).labelled).toMatchObject({
      retrievalRecall: { hits: 1, total: 1 },
      firstSearchRecall: { total: 0 },
      lookalikeRankedFirst: { total: 0 },
      ranks: times(11, 0),
      by: { mode: [{ name: "name" }] },
    });
  });

  it("is of the same server only when both tools name the same one", async () => {
    const tools = [...TOOLS, ...["git__log", "git__show", "hg__log"].map((name) => deferred(name))];
    const { labelled } = await reportOf([
      { tools, searches: [["git__show"]], ...wanting("git__log") },
      { tools, searches: [["hg__log"]], ...wanting("git__log") },
      { tools, searches: [["chat"]], ...wanting("mail") },
    ]);
    expect(labelled.lookalikeRankedFirst).toMatchObject({ total: 3, sameServer: 1 });
  });
});

describe("labelled turns", () => {
  it("that needed no tool are counted by how far they went", async () => {
    const scenes = [{}, { searches: [[]] }, { searches: [["mail", "chat"], ["mail"]] }, { calls: ["clock"] }];
    const { labelled } = await reportOf([...scenes.map((scene) => ({ ...scene, ...wanting() })), wanting("mail")]);
    expect(labelled.noToolRequests).toEqual({ total: 4, searched: 2, withCandidates: 1, candidates: 2, withCall: 1 });
  });

  it("fill a confusion matrix with nothing on both axes", async () => {
    const { labelled } = await reportOf([
      ...times(2, { calls: ["notes"], ...wanting("clock") }),
      { calls: ["clock", "notes"], ...wanting("clock") },
      wanting("mail"),
      wanting(),
    ]);
    expect(labelled.confusion).toEqual([
      { wanted: "clock", called: "notes", count: 2 },
      { wanted: null, called: null, count: 1 },
      { wanted: null, called: "notes", count: 1 },
      { wanted: "clock", called: "clock", count: 1 },
      { wanted: "mail", called: null, count: 1 },
    ]);
  });

  it("keep each need's first rank, with all past the tenth together", async () => {
    const names = Array.from({ length: 13 }, (_, index) => `t${index + 1}`);
    const tools = [BM25, ...names.map((name) => deferred(name))];
    const scene = { tools, searches: [names, ["t2"]], calls: ["t3"], ...wanting("t2", "t10", "t11", "t13") };
    const { labelled, signals } = await reportOf([scene]);
    expect(labelled.ranks).toEqual([0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 2]);
    expect(signals.calledRanks).toEqual([0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0]);
  });

  it("give each rate by tool, server, agent, model, mode and catalogue, worst first", async () => {
    const sight = newSight();
    const tools = [BM25, deferred("git__log"), deferred("git__push")];
    const half = { tools, searches: [["git__log"]], calls: ["git__log"], ...wanting("git__log", "git__push") };
    await sight.context({ agent: "coder" }, () => playAll(sight, [{ ...half, model: "small" }]));
    await playAll(sight, [{ calls: ["clock"], ...wanting("clock") }]);
    const { by } = (await sight.report()).labelled;
    const rows = (list) =>
      list.map((row) =>
        [row.name, ...[row.retrievalRecall, row.firstSearchRecall, row.selectionAccuracy].map(fraction)].join(" "),
      );
    expect(rows(by.tool)).toEqual(["git__push 0/1 0/1 0/0", "clock 0/0 0/0 1/1", "git__log 1/1 1/1 1/1"]);
    expect(rows(by.server)).toEqual(["git 1/2 1/1 1/1"]);
    expect(rows(by.agent)).toEqual(["coder 1/2 1/1 1/1", "default 0/0 0/0 1/1"]);
    expect(rows(by.model)).toEqual(["small 1/2 1/1 1/1", "test-model 0/0 0/0 1/1"]);
    expect(rows(by.mode)).toEqual(["bm25 1/2 1/1 1/1", "none 0/0 0/0 1/1"]);
    expect(by.catalogue.map((row) => fraction(row.turnAccuracy))).toEqual(["0/1", "1/1"]);
  });
});

describe("with no label", () => {
  it("searches are counted by what came of them", async () => {
    const searches = ["unavailable", ["mail"], ["mail"], [], ["mail", "chat"]];
    expect((await reportOf([{ searches, calls: ["mail"] }, { searches: [[]] }, {}])).signals).toMatchObject({
      turnsWithSearch: 2,
      searches: 6,
      failedSearches: 1,
      emptySearches: 2,
      repeatedSearches: 2,
      abandonedTurns: 1,
    });
  });

  it("calls are counted by what was wrong with them", async () => {
    const sight = newSight();
    const strict = tool("strict", { input_schema: { type: "object", required: ["when"] } });
    const chat = conversation(sight, { tools: [...TOOLS, strict] });
    const coded = { ...use("notes"), caller: { type: "code_execution_20250825", tool_id: "srvtoolu_1" } };
    const calls = [use("clock"), use("mail"), use("teleport"), use("strict"), use("strict", { when: 1 }), coded];
    await chat.say("Do it all.", calls);
    await chat.answer(calls.map((call, index) => result(call, "ok", { is_error: index === 0 })));
    expect((await sight.report()).signals).toMatchObject({
      calls: 6,
      toolErrors: 1,
      callsNotOffered: 1,
      callsToUnknownTools: 1,
      callsWithInvalidArguments: 1,
      callsFromCode: 1,
    });
  });

  it("a failed model call is counted by cause and makes no turn", async () => {
    const sight = newSight();
    await play(sight, { messages: [{ role: "user", content: "Hello" }] }, { type: "error" }, { status: 529 });
    const { turns, signals } = await sight.report();
    expect([turns, signals.exchanges, Object.values(signals.failures)]).toEqual([0, 1, [1]]);
  });

  it("tokens are summed, and definitions are loaded once but spared at every model call", async () => {
    const sight = newSight();
    const chat = conversation(sight, { tools: [BM25, ...["mail", "chat", "post"].map((name) => deferred(name))] });
    const usage = { input_tokens: 5, output_tokens: 7, cache_read_input_tokens: 20, cache_creation_input_tokens: 30 };
    const call = use("mail");
    await chat.say("Send it.", [...search(["mail"]), call], { usage });
    await chat.answer([result(call)]);
    const each = Math.ceil('{"name":"mail","description":"Does mail.","schema":{"type":"object"}}'.length / 4);
    expect((await sight.report()).signals.tokens).toEqual({
      input: 155,
      output: 17,
      cacheRead: 20,
      cacheWrite: 30,
      definitionsLoaded: each,
      definitionsSpared: 2 * 2 * each,
    });
  });

  it("a new order of the tools is told from a new catalogue", async () => {
    const tools = [BM25, tool("git__log"), deferred("git__push"), deferred("hg__log")];
    const { catalogues } = await reportOf([{}, { tools }, { tools }, { tools: tools.toReversed() }]);
    const servers = [
      { name: "git", tools: 2 },
      { name: "hg", tools: 1 },
    ];
    expect(catalogues).toMatchObject([{ tools: 3, deferred: 2, servers, changes: 1, reorderings: 1 }]);
  });

  it("a change of catalogue shows in a conversation that holds revealed tools", async () => {
    const sight = newSight({ searchTools: ["find"] });
    const request = { tools: [tool("find")] };
    const chat = conversation(sight, request);
    const find = use("find");
    await chat.say("Send it.", [find]);
    request.tools = [tool("find"), tool("mail")];
    await chat.answer([result(find, '["mail"]')]);
    await chat.say("Thanks.", []);
    expect((await sight.report()).catalogues).toMatchObject([{ changes: 0, reorderings: 0 }]);
    request.tools = [...request.tools, tool("clock")];
    await chat.say("What time is it?", []);
    expect((await sight.report()).catalogues).toMatchObject([{ changes: 1, reorderings: 0 }]);
  });
});

describe("what to mend first", () => {
  it("weighs extra calls only when nothing else failed", async () => {
    const extra = { searches: [["mail", "chat"]], calls: ["mail", "chat"], ...wanting("mail") };
    const lost = { searches: [["chat"]], calls: ["chat"], ...wanting("mail") };
    expect((await reportOf([extra, extra, lost])).mend).toMatchObject({ area: "catalogue", turns: 1, of: 1 });
    expect((await reportOf([extra])).mend).toMatchObject({ area: "prompt_and_model", outcome: "extra_call" });
  });

  const missed = { searches: [["chat"]], calls: ["chat"], ...wanting("mail") };
  const mendOf = async (scenes) => (await reportOf(scenes)).mend;

  it("is the catalogue when searches miss most, with the tool and its rival", async () => {
    expect(await mendOf([missed, missed, wanting("clock"), { label: {} }])).toEqual({
      area: "catalogue",
      turns: 2,
      of: 3,
      outcome: "not_retrieved",
      tool: { name: "mail", misses: 2, rival: "chat" },
    });
  });

  it("names the tool behind the commonest outcome, not one that fails in another way", async () => {
    const scenes = [...times(3, missed), ...times(2, wanting("fax")), wanting("post"), wanting("clock")];
    expect(await mendOf(scenes)).toEqual({
      area: "prompt_and_model",
      turns: 4,
      of: 7,
      outcome: "never_searched",
      tool: { name: "fax", misses: 2 },
    });
  });

  it("names the tool that the catalogue lacks", async () => {
    expect((await mendOf([wanting("mail", "teleport")])).tool).toEqual({ name: "teleport", misses: 1 });
  });

  it("is the search back end when searches fail", async () => {
    const mend = await mendOf([{ searches: ["unavailable"], ...wanting("mail") }]);
    expect(mend).toEqual({ area: "search_back_end", turns: 1, of: 1, outcome: "search_failed" });
  });

  it("is nothing while no known label explains a failure", async () => {
    expect(await mendOf([wanting(), { label: {} }, { label: { expected: ["mail"], source: "judge" } }])).toBeNull();
  });

  it("does not depend on how much of each list is asked for, nor does any total", async () => {
    const sight = await playAll(newSight(), [missed, { ...missed, ...wanting("fax") }, ...times(3, wanting("post"))]);
    const [whole, cut] = [await sight.report(), await sight.report({ top: 1 })];
    expect(cut.mend).toEqual(whole.mend);
    expect(cut.labelled.lookalikeRankedFirst).toMatchObject({ total: 2, pairs: [{ count: 1 }] });
  });
});
