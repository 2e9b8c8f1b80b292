import { existsSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { Bm25, searchableText } from "../../src/measure/bm25.js";
import { SHORTLIST, Shelf } from "../../src/measure/shortlist.js";
import { describeWithShared, readJsonLines, sharedPath } from "../support/shared.js";

const NO_CLUES = { request: "", hints: [], called: [], retrieved: [], atHand: [] };
const IN_FULL = process.env.TOOLSIGHT_TEST_PRINT === "1";

it.each([
  ["another form of the word", { name: "zz", description: "Translates texts" }, { request: "translating this" }],
  ["a camelCase name", { name: "zzGetPDFInvoice" }, { request: "my invoices" }],
  ["Chinese", { name: "zz", description: "查询城市天气预报" }, { request: "明天天气怎么样" }],
  ["the agent's query", { name: "zz", description: "Weather" }, { request: "Umbrella?", hints: ["weather"] }],
  ["a called tool's server", { name: "zz__close" }, { called: [{ name: "zz__open" }] }],
  ["being at hand", { name: "zz" }, { atHand: [{ name: "zz" }] }],
])("finds a tool by %s", (_way, wanted, clues) => {
  const fillers = Array.from({ length: 300 }, (_, index) => ({ name: `filler_${index}` }));
  const shelf = new Shelf([...fillers, wanted], searchableText);
  expect(shelf.shortlist(NO_CLUES).tools).not.toContainEqual(wanted);
  expect(shelf.shortlist({ ...NO_CLUES, ...clues }).tools).toContainEqual(wanted);
});

function read(path) {
  if (existsSync(sharedPath(path))) return readJsonLines(path);
  const text = gunzipSync(readFileSync(sharedPath(`${path}.gz`))).toString();
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

function shelve(set) {
  const tools = read(`data/${set}/catalogue.jsonl`).map(({ name, description, input_schema }) => ({
    name,
    description,
    input_schema,
  }));
  return { tools, shelf: new Shelf(tools, searchableText) };
}

/** For each list, the rows in which it holds any expected tool. */
function measure(title, rows, listsOf) {
  const hits = {};
  for (const row of rows) {
    for (const [list, tools] of Object.entries(listsOf(row)))
      hits[list] = (hits[list] ?? 0) + Number(tools.some(({ name }) => row.expected.includes(name)));
  }
  if (IN_FULL) process.stdout.write(`${title}, of ${rows.length}: ${JSON.stringify(hits)}\n`);
  return hits;
}

describeWithShared("data/combined", "the shortlist on public data", () => {
  it.each(["combined", "metatool", "livemcpbench"])(
    "holds a needed tool of %s more often than the search's own top 5, or top 100",
    (set) => {
      const { tools, shelf } = shelve(set);
      const search = new Bm25(tools, searchableText);
      const all = read(`data/${set}/queries.jsonl`).filter(({ expected }) => expected.length > 0);
      const rows = all.filter((_row, index) => IN_FULL || index % Math.ceil(all.length / 65) === 0);
      const hits = measure(set, rows, ({ query: request }) => {
        const top100 = search.search(request, SHORTLIST).map(({ item }) => item);
        const clues = { ...NO_CLUES, request, retrieved: top100.slice(0, 5), called: top100.slice(0, 1) };
        return { top5: clues.retrieved, top100, shortlist: shelf.shortlist(clues).tools };
      });
      expect(hits.shortlist).toBeGreaterThan(hits.top5 + 0.15 * rows.length);
      expect(hits.shortlist).toBeGreaterThanOrEqual(hits.top100);
    },
    600_000,
  );

  it("holds one in more of LiveMCPBench's recorded runs than their searches did", () => {
    const { tools, shelf } = shelve("livemcpbench");
    const named = (names) => tools.filter(({ name }) => names.includes(name));
    const hits = measure("recorded runs", read("data/livemcpbench/picks.jsonl"), (run) => {
      const hints = run.steps.flatMap(({ query }) => query ?? []).slice(0, 8);
      const clues = {
        ...NO_CLUES,
        request: run.query,
        hints,
        retrieved: named(run.offered),
        called: named(run.picked),
      };
      return { retrieved: clues.retrieved, shortlist: shelf.shortlist(clues).tools };
    });
    expect(hits.retrieved).toBe(47);
    expect(hits.shortlist).toBeGreaterThan(55);
  });
});
