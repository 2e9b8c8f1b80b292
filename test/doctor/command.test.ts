import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { query, releasedStore } from "../store/released.js";
import { run } from "../support/command.js";
import { newSight } from "../support/sight.js";
import { POSTGRES_URL, STORES, tempFolder } from "../support/stores.js";
import { BM25, deferred, turn } from "../support/traffic.js";

const GOOD = { tools: [BM25, deferred("send")], searches: [["send"]], calls: ["send"] };

async function doctor(store, ...flags) {
  const { code, stdout, stderr } = await run(["doctor", "--store", store, "--json", ...flags]);
  const diagnosis = JSON.parse(stdout);
  return { code, stderr, stdout, ...diagnosis, codes: diagnosis.findings.map((finding) => finding.code) };
}

describe.each(STORES)("toolsight doctor on $name", ({ create }) => {
  it("says what it checked in a healthy store, while the app has it open", async () => {
    const store = await create();
    const sight = newSight({ store });
    const { id } = await turn(sight, GOOD);
    await sight.flush();
    expect(await doctor(store)).toMatchObject({ code: 0, status: "healthy", codes: ["no_labels"] });

    await sight.confirm(id);
    const { code, stdout } = await run(["doctor", "--store", store, "--from", "1h", "--agent", "default"]);
    expect(stdout.match(/^ +ok +\w+/gm)).toHaveLength(6);
    expect(stdout).toMatch(/1 turn from 2 model calls.*1 of 1 turn labelled.*No problems\.\n$/s);
    expect(code).toBe(0);
  });

  it("reads a store of 0.1.0 without migrating it, and refuses a newer one", async () => {
    const store = await releasedStore(await create());
    expect(await doctor(store)).toMatchObject({
      code: 2,
      skipped: ["endpoints", "drops"],
      codes: expect.arrayContaining(["unjoined_labels"]),
    });
    expect(await query(store, "select name from toolsight_migrations")).toHaveLength(1);

    await query(store, "insert into toolsight_migrations values ('9999-future')");
    expect(await doctor(store)).toMatchObject({
      code: 3,
      findings: [{ seen: expect.stringContaining("newer version") }],
    });
  });
});

describe("toolsight doctor", () => {
  it("makes no file or folder where there is no store", async () => {
    const cwd = tempFolder();
    const { code, stdout } = await run(["doctor"], { cwd });
    expect([code, stdout]).toEqual([3, expect.stringContaining("There is no toolsight store at")]);
    expect(await doctor(join(cwd, "a/b.db"))).toMatchObject({ code: 3, codes: ["no_store"] });
    expect(readdirSync(cwd)).toEqual([]);
  });

  it.runIf(POSTGRES_URL)("makes no table in an empty database", async () => {
    const store = await STORES[1].create();
    expect(await doctor(store)).toMatchObject({ code: 3, codes: ["no_store"] });
    expect(await query(store, "select 1 from pg_tables where schemaname = current_schema()")).toEqual([]);
  });

  it.each([
    ["", "no_store"],
    ["These are notes, and no database.", "store_unreadable"],
  ])("leaves a file that holds %j as it was", async (content, code) => {
    const folder = tempFolder();
    writeFileSync(join(folder, "file"), content);
    expect(await doctor(join(folder, "file"))).toMatchObject({ code: 3, codes: [code], stderr: "" });
    expect([readdirSync(folder), readFileSync(join(folder, "file"), "utf8")]).toEqual([["file"], content]);
  });

  it("makes a finding of a server that hangs up, and keeps the password out of it", async () => {
    const server = createServer((socket) => socket.destroy());
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const found = await doctor(`postgres://me:hunter2@127.0.0.1:${server.address().port}/db`);
    expect(found).toMatchObject({ code: 3, codes: ["store_unreadable"], stderr: "" });
    expect(found.stdout).not.toContain("hunter2");
  });

  it("prints names from traffic as text", async () => {
    const store = await STORES[0].create();
    const sight = newSight({ store });
    const hostile = "\u001b[2J\u009b31m\u202e\r\n";
    const lookalike = { name: "x\u202e__find_tools", input_schema: {} };
    await sight.context({ agent: `a${hostile}` }, () => turn(sight, { tools: [lookalike], calls: [lookalike.name] }));
    await sight.confirm(`r${hostile}r`);
    for (const flags of [[], ["--json"]]) {
      const { code, stdout } = await run(["doctor", "--store", store, ...flags]);
      expect([code, stdout]).toEqual([2, expect.stringContaining("undeclared_search")]);
      expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
    }
  });

  it("exits with 1 for a bad flag", async () => {
    const { code, stderr } = await run(["doctor", "--from", "yesterday"], { cwd: tempFolder() });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/from.*ISO 8601/s)]);
  });
});
