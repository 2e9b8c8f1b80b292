import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { toolsCell, toolsIn } from "../../src/transfer/labels/cells.js";
import { timeOf } from "../../src/transfer/time.js";
import { newSight } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { folderOf, importer, lines, NOON, skips, turnBodies } from "./harness.js";

const KEYS = ["a", "b", "c", "d", "e", "f", "g"];
const traffic = () => lines(KEYS.flatMap((key) => turnBodies(key).map((pair) => ({ ...pair, key, at: NOON }))));

async function withTurns(location = ":memory:") {
  const into = importer(location);
  await into.load(traffic());
  const labels = async () =>
    Object.fromEntries(
      (await into.turns()).flatMap(({ key, label, outcome }) => (label ? [[key, [outcome, label.expected]]] : [])),
    );
  return { ...into, labels };
}

const SHEET = [
  ["reference", "expected", "missing", "wrong", "wrong arguments", "confirmed"],
  ["a", "send, draft | archive", "", "", "", ""],
  ["b", "none", "", "", "", ""],
  ["c", "", "archive", "send", "", ""],
  ["d", "", "", "", "yes", ""],
  ["e", "", "", "", "no", "yes"],
  ["f", "", "", "", "", "no"],
  ["g", "", "", "", "", ""],
];
const MEANING = {
  a: ["no_pick", ["send", ["draft", "archive"]]],
  b: ["needless_call", []],
  c: ["not_retrieved", ["archive"]],
  d: ["wrong_arguments", ["send"]],
  e: ["correct", ["send"]],
  f: ["unexplained", undefined],
};

const csv = (rows, delimiter = ",", end = "\n") =>
  rows.map((row) => row.map((cell) => (cell.includes(delimiter) ? `"${cell}"` : cell)).join(delimiter) + end).join("");
const [HEADER = [], ...ROWS] = SHEET;

it.each([
  ["plain CSV", csv(SHEET)],
  ["a byte order mark and CRLF", `\uFEFF${csv(SHEET, ",", "\r\n")}`],
  ["carriage returns alone", csv(SHEET, ",", "\r")],
  ["semicolons and sep=", `sep=;\n${csv(SHEET, ";")}`],
  ["UTF-16 with tabs", Buffer.from(`\uFEFF${csv(SHEET, "\t", "\r\n")}`, "utf16le")],
  ["a title and blank rows", `Review, "March"\n,,,\n\n${csv([HEADER, [], ...ROWS, ["", "", ""]])}`],
  ["other names", csv([["Turn ID", " Expected Tools ", "MISSING", "wrong_tools", "wrongArgs", "Correct?"], ...ROWS])],
  [
    "TRUE and FALSE",
    csv(SHEET)
      .replaceAll("yes", "TRUE")
      .replace(/\bno\b/g, "FALSE")
      .replace("none", "No tool"),
  ],
  [
    "an index and notes",
    csv(SHEET.map((row, index) => [index ? String(index) : "", ...row, index ? 'a "b"' : "notes"])),
  ],
  ["a list on several lines", csv(SHEET).replace("send, draft | archive", "send\r\ndraft or archive")],
  ["words between tools", csv(SHEET).replace("send, draft", "send and draft").replace("none", "No tool needed")],
  ["a Python list", csv(SHEET).replace("send, draft | archive", "['send', ['draft', 'archive']]")],
  [
    "what was said",
    csv(SHEET.map((row, index) => [...row, ...(index ? ["Mail it.", "Done."] : ["request", "response"])])),
  ],
  ["its header twice", csv([HEADER, ...ROWS.slice(0, 2), HEADER, ...ROWS.slice(2)])],
  [
    "JSON Lines",
    lines([
      { reference: "a", expected: ["send", ["draft", "archive"]] },
      { reference: "b", expected: [] },
      { reference: "c", missing: "archive", wrong: [{ name: "send" }], note: "ignored" },
      { reference: "d", wrong_arguments: true },
      { reference: "e", confirmed: true },
      { reference: "f" },
      { reference: "g", expected: null },
    ]),
  ],
])("reads labels saved with %s", async (_name, content) => {
  const into = await withTurns();
  const summary = await into.load(content);
  expect(skips(summary)).toEqual([]);
  expect(summary.labels).toEqual({ read: 6, new: 6, joined: 6, pending: 0, ambiguous: 0, blank: 1 });
  expect(await into.labels()).toEqual(MEANING);
});

it.each([
  ["a,-,,,", /expected: "-" is unclear: write tool names, or none/],
  ["a,N/A,,,", /"N\/A" is unclear/],
  ['a,"none, send",,,', /is unclear/],
  ["a,send_mail list_mail,,,", /looks like several tools/],
  ["a,TRUE,,,", /"TRUE" is no tool's name/],
  ["a,[send,,,", /is not a JSON list/],
  ["a,,maybe,,", /confirmed: "maybe" is neither yes nor no/],
  ["a,send,yes,,", /clear one/],
  [",send,,,", /reference: it is empty/],
  ["1.23457E+17,send,,,", /rounded by a spreadsheet/],
  ["a,send,,boss,", /source: "boss" is not one of reviewer/],
  ["a,send,,,01/02/2026", /at: "01\/02\/2026" may begin with the day or the month: add --date-order/],
  ["a,send,,,2026-02-30", /is not a time/],
  ["a,send,draft,,,x", /6 cells and the header 5/],
  ['a,"send,,,', /a quote is not closed/],
])("refuses the row %s, by line, and keeps the others", async (row, reason) => {
  const into = await withTurns();
  const summary = await into.load(
    `Title\r\nreference,expected,confirmed,source,at\r\nb,"send\r\ndraft",,Reviewer,\r\n${row}\r\n`,
  );
  expect(skips(summary)).toEqual([[5, expect.stringMatching(reason)]]);
  expect(Object.keys(await into.labels())).toEqual(["b"]);
});

it("says which labels joined, whichever file comes first", async () => {
  const twice = lines([...turnBodies("x"), ...turnBodies("y")].map((pair) => ({ ...pair, key: "twice", at: NOON })));
  const folder = folderOf({
    "a.csv": "key,expected\na,sned_it\nnowhere,send\ntwice,send\n",
    "z/calls.jsonl": traffic() + twice,
  });
  const summary = await importer().read(folder);
  expect(summary.labels).toMatchObject({ joined: 1, pending: 1, ambiguous: 1 });
  expect(summary.notes).toEqual({ notInCatalogue: 1 });
  expect(summary.unjoined.listed).toMatchObject([
    { line: 3, reason: 'no turn has the reference "nowhere"' },
    { line: 4, reason: expect.stringContaining('"twice" names several turns') },
  ]);
});

it("takes no row number for a label's id", async () => {
  const into = await withTurns();
  await into.load("ID,reference,expected\n1,a,send\n");
  await into.load(lines([{ id: 1, reference: "b", expected: ["send"] }]));
  await into.load("label id,reference,expected\n1,c,send\n");
  await into.load("label id,reference,expected\n1,d,send\n");
  expect(Object.keys(await into.labels())).toEqual(["a", "b", "d"]);
  expect(skips(await into.load("id,expected\na,send\n"))).toEqual([[undefined, expect.stringContaining("rename it")]]);
});

it("lets the last revision in a file stand, at the first import as at the second", async () => {
  const into = await withTurns();
  for (const _ of [1, 2]) {
    await into.load("id,reference,expected\nx,a,send\nx,a,draft\ny,b,send\ny,c,send\n");
    expect((await into.report()).labelled.outcomes).toMatchObject({ correct: 1, wrong_pick: 1 });
    expect(Object.keys(await into.labels())).toEqual(["a", "c"]);
  }
});

it("names the rows that may not count as they were meant", async () => {
  const into = await withTurns();
  const { doubtful } = await into.load(
    "reference,expected,source\na,send,\na,archive,\nb,send,\nb,send,\nb,draft,judge\nc,shred,\n",
  );
  expect(doubtful.listed).toMatchObject([
    { line: 3, reason: expect.stringContaining("line 2 labels the same turn") },
    { line: 7, reason: expect.stringContaining('lacks ["shred"]') },
  ]);
});

describe.each(STORES)("on $name", ({ create }) => {
  it("the same sheet again undoes no later change, and an edited one is a change", async () => {
    const location = await create();
    const into = await withTurns(location);
    const sheet =
      "reference,expected,id\na,send,\nb,send,one\nc,send,two\nd,send,\nd,draft,\ne,send,three\ne,draft,three\n";
    await into.load(sheet);
    const sight = newSight({ store: location, now: () => Date.now() + 5 });
    await sight.correct("a", { expected: ["draft"] });
    await sight.correct("b", { expected: ["draft"], id: "one" });
    await sight.withdraw("two");
    const turns = await into.turns();
    expect(Object.values(await into.labels())).toEqual(Array.from({ length: 4 }, () => ["wrong_pick", ["draft"]]));

    expect(await into.load(sheet)).toMatchObject({ labels: { read: 7, new: 0 }, notes: { withdrawn: 1 } });
    expect(await into.turns()).toEqual(turns);

    expect((await into.load(sheet.replace("d,draft", "d,archive"))).labels.new).toBe(1);
    expect((await into.labels()).d).toEqual(["not_retrieved", ["archive"]]);
  });
});

it("keeps a label's own time and source", async () => {
  const into = await withTurns();
  await into.load("reference;confirmed;source;date\na;x;Reviewer;02/03/2026 14:30\n", { dateOrder: "dmy" });
  const { label } = (await into.turns()).find(({ key }) => key === "a") ?? {};
  expect(label).toMatchObject({ source: "reviewer", at: "2026-03-02T14:30:00.000Z" });
});

it.each([
  "2026-03-14T15:30:00Z",
  "2026-03-14 16:30:00.000000+01:00",
  "2026-03-14T10:30:00-0500",
  "2026/3/14 15:30",
  "14.03.2026 15:30:00",
  "14/03/2026 15:30",
  "3/14/26 3:30 PM",
  "14-Mar-2026 15:30",
  "March 14, 2026, 3:30 pm",
  "Sat, 14 Mar 2026 15:30:00 GMT",
  "46095,6458333333",
  1773502200,
  "1773502200000",
  1773502200000000,
])("reads the time %s", (value) => {
  expect(new Date(timeOf(value, { note: () => undefined })).toISOString()).toBe("2026-03-14T15:30:00.000Z");
});

it("reads back any list of tools that it wrote into a cell", () => {
  const name = fc.oneof(
    fc.constantFrom("none", "yes", "or", "-", "a or b", "a|b", "1e+5"),
    fc.stringMatching(/^[\w.,;[' -]{1,8}$/),
  );
  const needs = fc.array(fc.oneof(name, fc.array(name, { minLength: 2, maxLength: 3 })), { maxLength: 4 });
  fc.assert(
    fc.property(needs, (list) => {
      expect(toolsIn(toolsCell(list))).toEqual(list);
    }),
    { seed: 1, numRuns: 500 },
  );
});
