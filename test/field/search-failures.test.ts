import { describe, expect, it } from "vitest";
import { formatReport } from "../../src/cli/format-report.js";
import { newSight, sample } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import {
  BM25,
  conversation,
  DONE,
  deferred,
  play,
  references,
  result,
  search,
  tool,
  turn,
  use,
} from "../support/traffic.js";

const MINUTE = 60_000;
const NAMES = ["mail__send", "mail__draft", "chat__post", "fax__send"];
const HOSTED = [BM25, ...NAMES.map((name) => deferred(name))];
const OWN = [tool("ToolSearch"), ...NAMES.map((name) => deferred(name))];
const GOOD = { tools: HOSTED, searches: [["mail__send"]], calls: ["mail__send"] };

const printed = async (sight) => formatReport(await sight.report());
const latest = async (sight) => (await sight.turns()).items[0];
const hosted = (sight, found, query, tools = HOSTED) =>
  conversation(sight, { tools }).say("Help.", [...search(found, query), DONE]);

/** A turn of searches by the app's own tool, each its arguments, its answer and any more fields; then a call. */
async function ownTurn(sight, searches, called, tools = OWN) {
  const chat = conversation(sight, { tools });
  let next = (blocks) => chat.say("Help.", blocks);
  for (const [input, answer, more] of searches) {
    const asked = use("ToolSearch", input);
    await next([asked]);
    next = (blocks) => chat.answer([result(asked, Array.isArray(answer) ? references(answer) : answer, more)], blocks);
  }
  await next([called ? use(called) : DONE]);
}

/** Plays turns a minute apart. `alerts` gives what the alert rules page on: each check that fired, with its suspect. */
function overTime(options = {}) {
  let now = Date.UTC(2026, 2, 2, 12);
  const sight = newSight({ now: () => now, ...options });
  const run = async (count, scene) => {
    for (let index = 0; index < count; index++, now += MINUTE) {
      await (typeof scene === "function" ? scene(index) : turn(sight, scene));
    }
  };
  const alerts = async () => {
    const text = await sight.metrics();
    const changes = [...text.matchAll(/^toolsight_change_info\{.*check="(\w+)".*suspect="(.*)"/gm)];
    const real = changes.filter(([, check]) => sample(text, "toolsight_change_evidence_ratio", { check }) >= 1);
    return Object.fromEntries(real.map(([, check, suspect]) => [check, suspect]));
  };
  return { sight, run, alerts, time: () => now };
}

describe("with no labels", () => {
  it("a server whose 40 tools vanish is named, though recall does not move", async () => {
    const { sight, run, alerts } = overTime();
    const jira = Array.from({ length: 40 }, (_, index) => deferred(`jira__op_${index}`));
    const rest = [...HOSTED, tool("shell")];
    await run(120, { tools: [...rest, ...jira], searches: [["jira__op_1"]], calls: ["jira__op_1"] });
    expect(await alerts()).toEqual({});
    await run(30, (index) =>
      turn(sight, { tools: rest, searches: [["chat__post"]], calls: index % 2 ? ["shell"] : [] }),
    );

    expect(await alerts()).toMatchObject({ server_tools: "jira" });
    expect((await sight.report()).assumed.retrievalRecall.value).toBe(1);
  });

  it("a load by name after a miss is a first-search miss, and earns the ranker nothing", async () => {
    const sight = newSight();
    const searches = [
      [{ query: "write a letter" }, ["chat__post"]],
      [{ query: "select:mail__send" }, ["mail__send"]],
    ];
    await ownTurn(sight, searches, "mail__send");
    const { assumed, signals } = await sight.report();
    expect([assumed.firstSearchRecall, assumed.retrievalRecall]).toMatchObject([
      { hits: 0, total: 1 },
      { hits: 1, total: 1 },
    ]);
    expect(signals.calledRanks).toEqual(Array(11).fill(0));
    expect((await latest(sight)).searches.map(({ mode }) => mode)).toEqual(["custom", "name"]);
  });

  it("a query that names a tool and lacks it is flagged, with whether the catalogue had it then", async () => {
    const sight = newSight();
    await hosted(sight, ["mail__send"], "mail__send");
    expect((await latest(sight)).flags).not.toContain("named_miss");
    await hosted(sight, ["chat__post"], "use fax__send for this");
    expect(await latest(sight)).toMatchObject({
      flags: ["abandoned", "named_miss"],
      searches: [{ namedMisses: [{ name: "fax__send", server: "fax", inCatalogue: true }] }],
    });
    await ownTurn(sight, [[{ query: "select:fax__send" }, "No matching tools."]], undefined, OWN.slice(0, -1));

    const { searchFaults, signals } = await sight.report();
    expect(searchFaults.namedMisses).toEqual([
      { name: "fax__send", inCatalogue: false, atHand: false, searches: 1 },
      { name: "fax__send", inCatalogue: true, atHand: false, searches: 1 },
    ]);
    expect(signals.searchesMissingNamedTool).toBe(2);
    expect(await printed(sight)).toMatch(
      /1 +fax__send +not in the catalogue then\n +1 +fax__send +in the catalogue then/,
    );
    expect(sample(await sight.metrics(), "toolsight_searches_missing_named_tool_total")).toBe(2);
  });

  it("a named tool is not said to be in or out of a catalogue that is hidden, nor missed by a failed search", async () => {
    const sight = newSight();
    await hosted(sight, "unavailable", "fax__send");
    await ownTurn(sight, [[{ query: "select:fax__send" }, "[]"]], undefined, [tool("ToolSearch")]);
    expect((await sight.report()).searchFaults.namedMisses).toMatchObject([{ inCatalogue: null, searches: 1 }]);
  });

  it.each([true, false])(
    "empty searches show their arguments (captureText %s), and errors count apart",
    async (captureText) => {
      const sight = newSight({ captureText });
      const filtered = { query: "send", server: "mial" };
      await hosted(sight, [], "メールを送る");
      await ownTurn(sight, [[filtered, "No matching tools."]]);
      const [shown] = (await latest(sight)).searches;
      await hosted(sight, "unavailable", "send");

      const report = await sight.report();
      expect(report.signals).toMatchObject({ searches: 3, emptySearches: 2, failedSearches: 1 });
      expect(shown.arguments).toBe(captureText ? JSON.stringify(filtered) : undefined);
      const both = [
        { mode: "custom", query: "send", arguments: JSON.stringify(filtered), searches: 1 },
        { mode: "bm25", query: "メールを送る", searches: 1 },
      ];
      expect(report.searchFaults.latestEmpty).toEqual(captureText ? both : []);
      expect(/"server":"mial".*メールを送る/s.test(formatReport(report))).toBe(captureText);
    },
  );

  it("a query cannot write to the terminal", async () => {
    const sight = newSight({ captureText: true });
    await hosted(sight, [], "a\u001b[2J\u009b2J\u202e\nMend first: nothing");
    expect(await printed(sight)).toContain(String.raw`"a\u001b[2J\u009b2J\u202e\nMend first: nothing"`);
  });

  describe.each(STORES)("on $name", ({ create }) => {
    it("a tool that tops unrelated queries and one never retrieved are listed, with their n, for any range", async () => {
      const { sight, run, time } = overTime({ store: await create() });
      const wanted = ["mail__send", "mail__draft"];
      const topped = (tools) => (index) =>
        turn(sight, { tools, searches: [["chat__post", wanted[index % 2]]], calls: [wanted[index % 2]] });
      await run(7, GOOD);
      const from = time() - 1;
      await run(1, { ...GOOD, searches: [["chat__post"]], calls: ["chat__post"] });
      await run(60, topped(HOSTED));
      await run(2, topped([...HOSTED, deferred("new__tool"), tool("clock")]));

      const never = (turns) => [
        { agent: "default", name: "fax__send", turns },
        { agent: "default", name: "new__tool", turns: 2 },
      ];
      expect((await sight.report()).searchFaults).toMatchObject({
        seldomCalled: [{ agent: "default", name: "chat__post", turns: 63, called: 1, of: 70 }],
        neverRetrieved: { total: 2, of: 5, tools: never(70) },
      });
      expect((await sight.report({ from })).searchFaults).toMatchObject({
        seldomCalled: [{ turns: 63, of: 63 }],
        neverRetrieved: { tools: never(63) },
      });
      const early = (await sight.report({ to: from, top: 1 })).searchFaults;
      expect(early).toMatchObject({ seldomCalled: [], neverRetrieved: { total: 3, of: 4, tools: [{ turns: 7 }] } });
      const text = await printed(sight);
      expect(text).toMatch(/63 +chat__post +of 70 turns with a ranking; called in 1/);
      expect(text).toMatch(/Never retrieved: 2 of 5 deferred tools\n +0 +fax__send +of 70 turns that searched/);
    });
  });

  it("one agent's finds do not stand for another's", async () => {
    const sight = newSight();
    await sight.context({ agent: "a" }, () => hosted(sight, NAMES.slice(1), "q"));
    await sight.context({ agent: "b" }, () => hosted(sight, NAMES, "q"));
    expect((await sight.report()).searchFaults.neverRetrieved.tools).toEqual([
      { agent: "a", name: NAMES[0], turns: 1 },
    ]);
  });

  it("a tool found 15 times and never called is one turn, a loop and abandoned, and no hit", async () => {
    const sight = newSight();
    await ownTurn(
      sight,
      Array.from({ length: 15 }, () => [{ query: "mail" }, ["mail__send", "mail__draft"]]),
    );
    const { turns, assumed, signals, searchFaults } = await sight.report();
    expect([turns, assumed.retrievalRecall.total]).toEqual([1, 0]);
    expect(signals).toMatchObject({ loopingTurns: 1, abandonedTurns: 1, searches: 15 });
    expect(searchFaults).toMatchObject({ loops: [{ name: "mail__send", turns: 1 }], seldomCalled: [] });
    expect(await latest(sight)).toMatchObject({ flags: ["abandoned", "loop"], loop: { name: "mail__send" } });
    expect(await printed(sight)).toMatch(/Loops: .*\n +1 +mail__send/);
    expect(sample(await sight.metrics(), "toolsight_looping_turns_total")).toBe(1);
  });

  it("a long task that meets the same tool at each step is no loop", async () => {
    const sight = newSight();
    const steps = Array.from({ length: 8 }, (_, index) => `step_${index}`);
    const tools = [...HOSTED, ...steps.map((name) => deferred(name))];
    await turn(sight, { tools, searches: steps.map((name) => [name, "chat__post"]), calls: steps });
    expect((await latest(sight)).flags).toEqual([]);
  });

  it("when a new model never searches, the share falls for that model, and alerts", async () => {
    const { sight, run, alerts } = overTime();
    await run(120, GOOD);
    await run(30, { tools: HOSTED, model: "new-model" });
    expect(await alerts()).toEqual({ searching: "new-model" });
    const text = await sight.metrics();
    const share = (model) =>
      sample(text, "toolsight_turns_with_search_total", { model }) / sample(text, "toolsight_turns_total", { model });
    expect([share("test-model"), share("new-model")]).toEqual([1, 0]);
  });

  it("after compaction, a call without loading counts apart from a call of no such tool", async () => {
    const sight = newSight();
    const chat = conversation(sight, { tools: HOSTED });
    await chat.say("Find it.", [...search(["mail__send"]), DONE]);
    await chat.say("Send it.", [use("mail__send")]);
    expect((await sight.report()).signals).toMatchObject({ callsNotOffered: 0, callsToUnknownTools: 0 });

    await turn(sight, { tools: HOSTED, text: "Summary: mail__send was found.", calls: ["mail__send"] });
    await turn(sight, { tools: HOSTED, calls: ["mail__burn", "mail__shred"] });
    expect(await printed(sight)).toContain("1 to tools not loaded, 2 to tools that do not exist");
  });

  it("requests that get 400 for a removed tool are counted by cause, with its name", async () => {
    const sight = newSight();
    const messages = [
      { role: "user", content: "Fax it." },
      { role: "assistant", content: [...search(["fax__send", "mail__send"]), DONE] },
      { role: "user", content: "Go on." },
    ];
    const refused = (tools, status) => play(sight, { model: "test-model", tools, messages }, {}, { status });
    for (let count = 0; count < 3; count++) await refused(HOSTED.slice(0, -1), 400);
    await refused(HOSTED, 400);
    await refused(HOSTED.slice(0, -1), 529);

    const { turns, signals, searchFaults } = await sight.report();
    expect([turns, signals.failures, signals.removedToolFailures]).toEqual([0, { http_400: 4, http_529: 1 }, 3]);
    expect(searchFaults.removedTools).toEqual([{ name: "fax__send", requests: 3 }]);
    expect(await printed(sight)).toMatch(/refers to a removed tool\n +3 +fax__send/);
    expect(sample(await sight.metrics(), "toolsight_removed_tool_failures_total")).toBe(3);
  });

  it.each([NAMES, undefined])(
    "a pre-filter's changing tools are no vanished server (catalogue %j)",
    async (catalogue) => {
      const { sight, run, alerts } = overTime({ catalogue });
      const picking = (name) => () =>
        sight.context({}, () => {
          sight.recordSearch({ query: "a request", results: [name] });
          return turn(sight, { tools: [tool(name)], calls: [name] });
        });
      await run(120, picking("mail__send"));
      await run(30, picking("chat__post"));
      expect(await alerts()).toEqual({});
      const never = ["fax__send", "mail__draft"].map((name) => ({ agent: "default", name, turns: 150 }));
      expect((await sight.report()).searchFaults.neverRetrieved.tools).toEqual(catalogue ? never : []);
    },
  );
});
