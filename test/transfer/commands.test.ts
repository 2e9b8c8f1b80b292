import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { describe, expect, it, vi } from "vitest";
import { Progress } from "../../src/cli/import-progress.js";
import { csvRows } from "../../src/transfer/export/csv.js";
import { Summary } from "../../src/transfer/summary.js";
import { run, start } from "../support/command.js";
import { STORES, tempFolder } from "../support/stores.js";
import { folderOf, importer, lines, NOON, turnBodies } from "./harness.js";

const timed = (pairs, more = {}) => pairs.map((pair) => ({ ...pair, at: NOON, ...more }));
const jsonLines = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
const sheetOf = (file) => parse<Record<string, string>>(readFileSync(file), { bom: true, columns: true });

describe("import", () => {
  it("says what it did, what it skipped and what to run next", async () => {
    const cwd = folderOf({
      "logs/calls\x1b[2J.jsonl": `${lines(timed(turnBodies()))}oops\n`,
      "logs/notes.md": "Notes",
    });
    const { code, stdout, stderr } = await run(["import", "logs", "--store", "my store.db"], { cwd });
    expect(code).toBe(2);
    expect(stderr).toBe("logs/calls\\u001b[2J.jsonl:3: skipped: not valid JSON\n");
    expect(stdout).toMatch(/model calls +2 +2 new, 2026-03-01\n +other files +1 /);
    expect(stdout).toContain("toolsight report --store 'my store.db'");
  });

  it("reads standard input, and prints JSON", async () => {
    const { child, ended } = start(["import", "-", "--json"], { cwd: tempFolder() });
    child.stdin.end(gzipSync(lines(timed(turnBodies()))));
    const { code, stdout, stderr } = await ended;
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(JSON.parse(stdout)).toMatchObject({ files: { read: 1 }, calls: { read: 2, new: 2, from: NOON } });
  });

  it("fails when there is nothing to import, and makes no store for a mistyped path", async () => {
    const cwd = folderOf({ "notes.md": "Notes" });
    expect(await run(["import", "nowhere"], { cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("no file or folder at nowhere"),
    });
    expect(existsSync(join(cwd, "toolsight.db"))).toBe(false);
    const { code, stdout } = await run(["import", "."], { cwd });
    expect([code, stdout]).toEqual([1, expect.stringContaining("Nothing was imported")]);
  });

  it.each([
    [
      true,
      [
        "\r\x1b[KImporting: 5 MB of 20 MB (25%), 0 model calls",
        "\r\x1b[KImporting: 10 MB of 20 MB (50%), 0 model calls",
        "\r\x1b[K",
      ],
    ],
    [false, ["Importing: 10 MB of 20 MB (50%), 0 model calls\n"]],
  ])("shows progress, on a terminal: %s", (isTTY, expected) => {
    const now = vi.spyOn(Date, "now").mockReturnValue(0);
    const written: string[] = [];
    const progress = new Progress(20e6, { isTTY, write: (text) => written.push(text) });
    for (const [time, bytes] of [
      [100, 1e6],
      [1000, 5e6],
      [11_000, 10e6],
    ] as const) {
      now.mockReturnValue(time);
      progress.show(bytes, new Summary());
    }
    progress.clear();
    now.mockRestore();
    expect(written).toEqual(expected);
  });
});

describe.each(STORES)("export on $name", ({ create }) => {
  it("writes a sheet that changes nothing untouched, and labels its turns once filled in", async () => {
    const store = await create();
    const into = importer(store);
    const texts = ['=HYPERLINK("x")', "Grüße, 送って\nbitte", "Mail it.", "Mail that."];
    const pairs = texts.flatMap((text, index) => timed(turnBodies(text, `query ${index}`), { key: `k${index}` }));
    await into.load(
      lines([
        ...pairs,
        { reference: "k2", expected: ["archive"] },
        { reference: "k3", confirmed: true, source: "judge" },
      ]),
      { captureText: true },
    );
    const [file, before] = [join(tempFolder(), "turns.csv"), await into.report()];

    expect(await run(["export", "--store", store, "--out", file])).toMatchObject({ code: 0, stdout: "" });
    expect(readFileSync(file, "utf8")).toMatch(/^\uFEFFreference,.*\r\n/);
    const rows = sheetOf(file).toReversed();
    expect(rows).toMatchObject([
      { text: `'${texts[0]}`, searches: "query 0", returned: "send, draft", called: "send", expected: "" },
      { text: texts[1] },
      { expected: "", current_expected: "archive", outcome: "not_retrieved" },
      { current_source: "judge" },
    ]);
    expect(await into.read(file)).toMatchObject({ labels: { read: 0, blank: 4 }, skipped: { count: 0 } });
    expect(await into.report()).toEqual(before);

    const filled = rows.map((row, index) => ({ ...row, expected: ["draft | archive", "", "none", ""][index] }));
    writeFileSync(file, stringify(filled, { header: true, delimiter: ";" }));
    expect((await into.read(file)).labels).toMatchObject({ joined: 2, blank: 2 });

    const { stdout, stderr } = await run(["export", "regression", "--store", store]);
    expect(jsonLines(stdout)).toMatchObject([
      { query: "Mail it.", expected: [], outcome: "needless_call", source: "reviewer" },
      {
        id: rows[0]?.reference,
        query: texts[0],
        expected: [["draft", "archive"]],
        searches: [{ mode: "bm25", query: "query 0", returned: ["send", "draft"] }],
        picked: ["send"],
      },
    ]);
    expect(stderr).toBe("Wrote 2 labelled requests.\nLeft out: 1 turn with a guessed label; 1 turn with no label.\n");
  });
});

describe("export", () => {
  it("writes every page of turns, selects as asked, and says when no text was kept", async () => {
    const store = join(tempFolder(), "toolsight.db");
    const into = importer(store);
    await into.load(
      lines([
        ...Array.from({ length: 210 }, (_, index) => timed(turnBodies(`Mail ${index}.`))).flat(),
        ...timed(turnBodies(), { agent: "billing", key: "late", at: "2026-03-05" }),
        ...timed(turnBodies(), { probe: true, key: "probe" }),
        { reference: "late", expected: ["draft"] },
      ]),
    );
    const exported = (...flags) => run(["export", "--store", store, ...flags]);
    const keys = async (...flags) => jsonLines((await exported(...flags)).stdout).map(({ key }) => key);
    expect(jsonLines((await exported()).stdout).toReversed()).toEqual(await into.turns());
    expect(await keys("--from", "2026-03-02", "--to", "2026-03-06")).toEqual(["late"]);
    expect(await keys("--agent", "billing")).toEqual(["late"]);
    expect(await keys("--outcome", "wrong_pick")).toEqual(["late"]);
    expect(await keys("--probes")).toEqual(["probe"]);

    const { stdout, stderr } = await exported("regression");
    expect(jsonLines(stdout)).toMatchObject([{ query: null, expected: ["draft"] }]);
    expect(stderr).toContain("No text was kept for any of them, so they cannot be replayed");
    expect((await exported("--out", store)).stderr).toContain("--out names the store itself");
  });

  it("overwrites an untouched sheet, and keeps one that was filled in", async () => {
    const filled = "reference;expected\na;\nb;send\n";
    const cwd = folderOf({ "blank.csv": "reference,expected\na,\n", "filled.csv": filled });
    await importer(join(cwd, "toolsight.db")).load(lines(turnBodies()));
    expect((await run(["export", "--out", "blank.csv"], { cwd })).stderr).not.toContain("kept as");
    const { stderr } = await run(["export", "--out", "filled.csv"], { cwd });
    expect(readFileSync(join(cwd, /kept as (filled.+csv)/.exec(stderr)?.[1] ?? ""), "utf8")).toBe(filled);
    expect(sheetOf(join(cwd, "filled.csv"))).toMatchObject([{ called: "send" }]);
  });

  it("refuses a store that does not exist", async () => {
    const cwd = tempFolder();
    const { code, stderr } = await run(["export", "--out", "turns.csv"], { cwd });
    expect([code, stderr]).toEqual([1, expect.stringContaining("there is no store at")]);
    expect(["toolsight.db", "turns.csv"].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
  });

  it("keeps formulas, long numbers and control characters as plain text", () => {
    const cells = [
      "=1+1",
      " @SUM(A1)",
      "\t-2",
      "＝1",
      "a;=1",
      "123456789012345678",
      "a\x1b[2Jb",
      -5,
      "x".repeat(40_000),
    ];
    const [row = []] = parse(csvRows([cells]));
    expect(row.slice(0, -1)).toEqual([
      "'=1+1",
      "' @SUM(A1)",
      "' -2",
      "'＝1",
      "a;'=1",
      "'123456789012345678",
      "a [2Jb",
      "-5",
    ]);
    expect(row.at(-1)).toHaveLength(32_767);
  });
});
