import { describe, expect, it } from "vitest";
import { formatReplay } from "../../../src/cli/lab/replay-text.js";
import { openRanker } from "../../../src/lab/rank/open.js";
import { replay } from "../../../src/lab/replay/run.js";
import { figuresOfScores } from "../../../src/lab/scorer.js";
import { wordsOfPattern } from "../../../src/measure/pattern.js";
import { request } from "../kit.js";
import { counts, rankerOf, reportOf, SETTINGS, TOOLS } from "./bench.js";

const searched = (text, expected, ...searches) => request(text, expected, { searches });

describe("replay's figures", () => {
  const requests = [
    request("rain", ["weather"]),
    request("send email and ping", ["mail", "chat"]),
    request("zzz", ["files"]),
    request("book it", [["files", "calendar"]]),
    request("a rain song", []),
    request("hello", []),
  ];

  it("counts requests in anyHit, and needs in recall", async () => {
    const report = await reportOf(requests);
    expect(counts(report.anyHit)).toEqual([3, 4]);
    expect(counts(report.retrievalRecall)).toEqual([3, 5]);
    expect(counts(report.rankedFirst)).toEqual([2, 4]);
    expect(counts(report.noMatch)).toEqual([1, 4]);
    expect(report.lookalikeRankedFirst.pairs).toEqual([{ wanted: "weather", got: "radar", count: 1 }]);
    expect(report.noToolRequests).toEqual({ total: 2, withCandidates: 1, candidates: 2 });
    expect(report.tokens).toEqual({ catalogue: 67, atHand: 7, loadedPerRequest: 10 });
    expect(report.agreement).toBeNull();
  });

  it("gives each tool the recall that a report of the same turns would", async () => {
    const { by } = figuresOfScores(await replay(TOOLS, requests, await openRanker({}), SETTINGS));
    const rows = (await reportOf(requests)).by.tool;
    expect(rows.map(({ name }) => name)).toEqual(["chat", "files", "calendar", "mail", "weather"]);
    for (const row of rows) expect(by.tool.find(({ name }) => name === row.name)).toMatchObject(row);
  });

  it("leaves needs at hand out, and never lets a missing tool raise anyHit", async () => {
    const report = await reportOf([
      request("current time", ["clock"]),
      request("time and email", ["clock", "mail"]),
      request("fax it", ["fax"]),
    ]);
    expect(counts(report.anyHit)).toEqual([1, 2]);
    expect(counts(report.retrievalRecall)).toEqual([1, 1]);
    expect(report.needs).toMatchObject({ total: 4, searchable: 1, atHand: 2, notInCatalogue: 1 });
    expect(report.misses.items).toMatchObject([{ missed: [{ tools: ["fax"], cause: "not_in_catalogue" }] }]);
    expect(formatReplay(report)).toContain("The catalogue lacks fax.");
  });

  it("counts a failed search as a miss, and not as one that matched nothing", async () => {
    const ranker = rankerOf(() => ({ results: [], error: "too slow" }));
    const report = await reportOf([request("rain", ["weather"])], { ranker });
    expect([counts(report.anyHit), counts(report.noMatch)]).toEqual([
      [0, 1],
      [0, 1],
    ]);
    expect(report.searches).toMatchObject({ failed: 1, empty: 0, errors: [{ name: "too slow", count: 1 }] });
    expect(formatReplay(report)).toContain("failed  too slow");
    expect(formatReplay(report)).not.toContain("Mend");
  });

  it("says nothing of first places where the order is no ranking", async () => {
    const ranker = rankerOf((_, tools) => ({ results: tools.slice(0, 2), unordered: true }));
    const report = await reportOf([request("rain", ["radar"])], { ranker });
    expect([report.anyHit.value, report.rankedFirst.value, report.lookalikeRankedFirst.total]).toEqual([1, null, 0]);
  });

  it("has no value, and no advice, where nothing needs a search", async () => {
    const report = await reportOf([request("hello", [])]);
    expect(report.anyHit).toMatchObject({ total: 0, value: null });
    expect(formatReplay(report)).toMatch(/^No request needs a search.*\n {2}Replay only approximates/);
  });
});

describe("recorded searches", () => {
  const twice = searched("tell Ann", ["mail"], { query: "post message" }, { query: "email" });

  it("are all replayed, unless the user's words are asked for", async () => {
    const report = await reportOf([twice]);
    expect([report.anyHit.value, report.firstSearchRecall.value]).toEqual([1, 0]);
    expect(report.searches).toMatchObject({ total: 2, recorded: 2, severalPerRequest: 1 });
    expect((await reportOf([twice], { queries: "text" })).anyHit.value).toBe(0);
  });

  it("give way to the user's words where they only load by name", async () => {
    const load = { mode: "name", query: "select:mail", returned: ["mail"] };
    const report = await reportOf([searched("tell Ann", ["mail"], load)]);
    expect(report).toMatchObject({ agreement: null, needs: { loadedByName: 1 }, searches: { byName: 1, recorded: 0 } });
    expect(report.misses.items[0]?.missed).toEqual([{ tools: ["mail"], cause: "loaded_by_name" }]);
  });

  it("reach only a regex ranker as patterns", async () => {
    const asked: string[] = [];
    const answer = (query) => asked.push(query) && { results: [] };
    const requests = [searched("tell Ann", ["mail"], { mode: "regex", query: "\\bemail" })];
    const [words, pattern] = [
      await reportOf(requests, { ranker: rankerOf(answer) }),
      await reportOf(requests, { ranker: rankerOf(answer, "regex") }),
    ];
    expect(asked).toEqual(["email", "/\\bemail/"]);
    expect([words.searches.patternsAsWords, pattern.searches.patternsAsWords]).toEqual([1, 0]);
  });

  it.each([
    ["(?i)\\bsend.*[Ee]mails?", "send emails"],
    ["get_[a-z_]{2,8}(?:user|météo)\\s+\\p{L}", "get user météo"],
    ["(?P<verb>list)(?=files)", "list files"],
    [".*", ""],
  ])("reads the pattern %s as its words", (pattern, words) => expect(wordsOfPattern(pattern)).toBe(words));

  it.each(["recorded", "text"])("are compared with the ranker's results, with --queries %s", async (queries) => {
    const requests = [
      searched("a", ["weather"], { query: "rain", returned: ["weather", "radar", "files"] }),
      searched("b", ["mail"], { query: "email", returned: ["tool_search", "mail"] }, { query: "failed" }),
      searched("c", ["chat"], { query: "ping", returned: ["chat"] }, { query: "post" }),
      searched("d", ["files"], { query: "zzz", returned: [] }),
      searched("e", ["files"], { query: "read", returned: ["gone"] }),
    ];
    const report = await reportOf(requests, { queries });
    expect(report.agreement).toMatchObject({
      searches: 5,
      sameFirst: { hits: 2, total: 4 },
      overlap: { hits: 3, total: 5 },
      sameVerdict: { hits: 3, total: 5 },
      needs: { both: 2, onlyRecorded: 1, onlyReplay: 1, neither: 1 },
      longest: 3,
      unreachable: 2,
    });
    expect(formatReplay(report)).toMatch(/Same first tool +50.0% +2\/4/);
  });
});

describe("breakdowns and misses", () => {
  const requests = [
    request("email", ["mail"], { tags: { phrasing: "direct", team: "a" } }),
    request("tell Ann", ["mail"], { tags: { phrasing: "vague" } }),
    request("tell Bob", ["mail"], { tags: { phrasing: "vague" } }),
    request("read the sky", ["weather"]),
  ];

  it("go by phrasing unless another tag is named, worst first", async () => {
    const rows = async (by) =>
      (await reportOf(requests, { by })).by.tag?.values.map((row) => [row.value, ...counts(row.anyHit)].join());
    expect(await rows(undefined)).toEqual([",0,1", "vague,0,2", "direct,1,1"]);
    expect(await rows("Team")).toEqual([",0,3", "a,1,1"]);
    await expect(rows("constructor")).rejects.toThrow("Their tags are: phrasing, team.");
  });

  it("list each tool's first miss before any tool's second, with what came instead", async () => {
    const { misses } = await reportOf(requests, { misses: 2 });
    expect(misses).toMatchObject({
      total: 3,
      items: [{ text: "tell Ann" }, { text: "read the sky", searches: [{ returned: ["files"] }] }],
    });
  });

  it("narrow to one tool", async () => {
    expect((await reportOf(requests, { tool: "Mail" })).misses).toMatchObject({ total: 2, tools: ["mail"] });
    await expect(reportOf(requests, { tool: "fax" })).rejects.toThrow('no request expects a tool named "fax"');
  });

  it("keep users' text from steering the terminal", async () => {
    const text = "\u001b[2J\u202e\nforged";
    const output = formatReplay(await reportOf([request(text, [text], { tags: { phrasing: text } })]));
    expect(output).toContain("\\u001b[2J\\u202e");
    expect(output).not.toMatch(/^forged|\p{Bidi_Control}|[^\P{Cc}\n]/mu);
  });
});
