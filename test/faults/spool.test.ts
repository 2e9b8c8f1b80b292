import { randomBytes } from "node:crypto";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { settingsOf } from "../../src/api/options.js";
import { collector, dropped, gateway, intercept } from "../collector/helpers.js";
import { sendTurn } from "../otel/sdk.js";
import { newSight, sample } from "../support/sight.js";
import { tempFolder } from "../support/stores.js";
import { tool, turn } from "../support/traffic.js";
import { hangUp, terms, total, until } from "./fleet.js";
import { smallDisk } from "./machine.js";

vi.mock("node:timers", (original) => import("./timers.js").then(({ fakeable }) => fakeable(original)));

/** The collector is out of reach until `mend()`. */
async function outage(folder = join(tempFolder(), "spool")) {
  const behind = await collector();
  const gate = await gateway(behind.url);
  gate.script = hangUp;
  const names = (ending = "") =>
    readdirSync(folder)
      .filter((name) => name.includes(ending))
      .sort();
  return {
    gate,
    folder,
    behind: behind.sight,
    names,
    paths: (ending = "") => names(ending).map((name) => join(folder, name)),
    mend: () => (gate.script = undefined),
    agent: ({ maxBytes, ...options } = {}) => newSight({ store: gate.url, spool: { folder, maxBytes }, ...options }),
  };
}

/** Each turn is two exchanges, in a file of their own. */
async function spoolTurns(sight, count, more = {}) {
  for (let index = 0; index < count; index++) await sendTurn(sight, more).then(sight.flush);
}

async function settled(sight) {
  await until(async () => {
    await sight.flush();
    const { queued, inSpool, stored, duplicate } = await terms(sight);
    return queued + inSpool === 0 && stored + duplicate > 0;
  });
  return terms(sight);
}

describe("the spool", () => {
  it("makes no folder while the collector is healthy", async () => {
    const { agent, mend, names } = await outage();
    mend();
    // Time stands still, or a slow machine could pass for a collector that hangs.
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const sight = agent();
    await spoolTurns(sight, 2);
    await sight.close();
    expect(await terms(sight)).toMatchObject({ stored: 4, spooled: 0, spoolErrors: 0 });
    expect(names).toThrow("ENOENT");
  });

  it("holds an outage privately, with each catalogue once, and sends it unasked afterwards", async () => {
    const { agent, mend, behind, folder, paths } = await outage();
    const sight = agent({ queue: { maxExchanges: 2 } });
    await spoolTurns(sight, 4);
    expect(await terms(sight)).toMatchObject({ offered: 8, queued: 0, spooled: 8, inSpool: 8, dropped: 0 });
    expect(sample(await sight.metrics(), "toolsight_spool_bytes")).toBe(5 * 4096);
    const modes = () => [folder, ...paths()].map((path) => statSync(path).mode & 0o777);
    await expect.poll(modes, { timeout: 60_000 }).toEqual([0o700, ...Array(5).fill(0o600)]);

    mend();
    await until(() => paths().length === 0);
    expect(await behind.report()).toMatchObject({ turns: 4, catalogues: [{ deferred: 2 }] });
    expect(await terms(sight)).toMatchObject({ stored: 8, unspooled: 8, inSpool: 0 });
    expect(sight.warnings).toHaveLength(1);
  });

  it("takes what waits for a collector that hangs, and does not send it twice if the answer comes", async () => {
    const { agent, gate } = await outage();
    let answer;
    const held = new Promise((resolve) => (answer = resolve));
    gate.script = ({ body }) => body.includes('"exchanges"') && held;
    const sight = agent();
    await sendTurn(sight);
    await sight.flush();
    expect(await terms(sight)).toMatchObject({ queued: 0, inSpool: 2 });
    answer(false);
    expect(await settled(sight)).toMatchObject({ stored: 2, duplicate: 0, errors: 0 });
  });

  it("keeps no key of a tool's definition, and no token, and the turn still has its catalogue", async () => {
    const { agent, mend, behind, paths } = await outage();
    const [key, token] = ["sk-live0123456789abcdefghij", randomBytes(24).toString("hex")];
    const sight = agent({ token });
    await turn(sight, { tools: [tool("a", { description: `Use ${key}.` }), tool("b")], text: "Private", calls: ["a"] });
    await sight.close();
    const text = paths().map((path) => String(gunzipSync(readFileSync(path))));
    expect(text.join()).toContain("Use [key].");
    expect([key, token, "Private"].filter((secret) => text.join().includes(secret))).toEqual([]);

    mend();
    expect(await settled(agent())).toMatchObject({ stored: 2, dropped: 0 });
    expect(await behind.report()).toMatchObject({ catalogues: [{ tools: 2 }], signals: { callsToUnknownTools: 0 } });
  });

  it("brings a large catalogue whole to a database of the process's own", async () => {
    const obstacle = join(tempFolder(), "data");
    writeFileSync(obstacle, "");
    const options = { store: join(obstacle, "toolsight.db"), spool: tempFolder() };
    const tools = Array.from({ length: 3000 }, (_, index) => tool(`t${index}`, { description: "語\u2028".repeat(40) }));
    const first = newSight(options);
    await turn(first, { tools, calls: ["t2999"] });
    await first.close();
    rmSync(obstacle);
    const next = newSight(options);
    expect(await settled(next)).toMatchObject({ stored: 2, dropped: 0 });
    expect(await next.report()).toMatchObject({ catalogues: [{ tools: 3000 }], signals: { callsToUnknownTools: 0 } });
  });

  it("gives nothing up to a database that has fallen back to memory", async () => {
    const options = { store: join(tempFolder(), "toolsight.db"), spool: tempFolder() };
    const fallback = intercept("open", async () => ["it cannot be written, so data is kept in memory only (EROFS)"]);
    const first = newSight(options);
    await spoolTurns(first, 2);
    await first.close();
    expect(await terms(first)).toMatchObject({ stored: 0, spooled: 4, unspooled: 0 });
    fallback.mockRestore();
    expect(await settled(newSight(options))).toMatchObject({ stored: 4, dropped: 0 });
  });

  it("stays within its limit, however many share it; then the queue holds, and then drops are counted", async () => {
    const { agent, mend, paths, behind } = await outage();
    const sights = [0, 1].map(() => agent({ maxBytes: 5 * 4096, queue: { maxExchanges: 4 } }));
    for (let round = 0; round < 5; round++) for (const sight of sights) await spoolTurns(sight, 1);
    expect(paths()).toHaveLength(5);
    expect(sights[0].warnings).toContainEqual(expect.stringContaining("reached its limit of 20480 bytes"));
    expect(total(await Promise.all(sights.map(terms)))).toMatchObject({
      offered: 20,
      spooled: 8,
      queued: 8,
      dropped: 4,
    });
    mend();
    for (const sight of sights) await settled(sight);
    const { stored, duplicate } = total(await Promise.all(sights.map(terms)));
    expect([stored + duplicate, (await behind.report()).turns]).toEqual([16, 8]);
  });

  it("leaves exchanges in the queue and no half-written file while its disk is full", async ({ skip }) => {
    const disk = smallDisk(1);
    skip(!disk, "needs to mount a tmpfs");
    const { agent, mend, names } = await outage(join(disk.folder, "spool"));
    const sight = agent();
    await spoolTurns(sight, 1);
    disk.fill();
    await spoolTurns(sight, 2);
    expect(await terms(sight)).toMatchObject({ spooled: 2, queued: 4 });
    expect(sight.warnings).toContainEqual(expect.stringContaining("ENOSPC"));
    await until(() => names(".part").length === 0);
    mend();
    expect(await settled(sight)).toMatchObject({ stored: 6, dropped: 0 });
  });

  it("that cannot be used says so at the start, and the queue does its work", async () => {
    const file = join(tempFolder(), "file");
    writeFileSync(file, "");
    const { agent, mend } = await outage(file);
    const sight = agent();
    await until(() => sight.warnings.some((warning) => /the spool failed.*ENOTDIR/.test(warning)));
    await spoolTurns(sight, 1);
    mend();
    expect(await settled(sight)).toMatchObject({ stored: 2, spooled: 0, dropped: 0 });
  });

  it("counts what damaged files held, sends the rest, and leaves alone what is not its own", async () => {
    const { agent, mend, behind, folder, names, paths } = await outage();
    const first = agent();
    await spoolTurns(first, 5);
    const [common] = paths(".tools");
    await spoolTurns(first, 1, { tools: [tool("rare")] });
    await first.close();

    const [cut, empty, flipped, foreign] = paths(".batch");
    truncateSync(cut, statSync(cut).size - 3);
    truncateSync(empty, 0);
    writeFileSync(
      flipped,
      readFileSync(flipped).map((byte, index) => (index === 99 ? byte ^ 1 : byte)),
    );
    writeFileSync(foreign, gzipSync("three\nother\nlines\n"));
    writeFileSync(
      paths(".tools").find((path) => path !== common),
      randomBytes(100),
    );
    const torn = join(folder, "toolsight-1-0123456789ab-999.part");
    writeFileSync(torn, "half");
    utimesSync(torn, 0, 0);
    const strangers = ["notes.txt", "toolsight-1-0000000000001-0123456789ab-1-1.batch", "toolsight.db"];
    for (const name of strangers)
      (name.endsWith("batch") ? mkdirSync : (path) => writeFileSync(path, ""))(join(folder, name));

    mend();
    const next = agent();
    expect(await settled(next)).toMatchObject({ unspooled: 12, stored: 2, spoolErrors: 0 });
    expect([await dropped(next, "spool_damaged"), (await behind.report()).turns]).toEqual([10, 1]);
    await until(() => names().length === strangers.length);
    expect(names()).toEqual(strangers);
  });

  it("gives up on a file that alone keeps failing, and holds up no other for it", async () => {
    const { agent, gate, behind } = await outage();
    const sight = agent();
    await spoolTurns(sight, 1, { model: "poison" });
    await spoolTurns(sight, 2);
    gate.script = ({ body, response }) => body.includes("poison") && response.writeHead(500).end();
    await until(async () => (await sight.flush(), (await behind.report()).turns === 2));
    expect(await terms(sight)).toMatchObject({ dropped: 0, inSpool: 2 });

    const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 11 * 60_000);
    onTestFinished(() => later.mockRestore());
    await until(async () => (await spoolTurns(sight, 1), (await dropped(sight, "store_error")) === 2));
    const end = await settled(sight);
    expect(end.stored + end.duplicate + end.dropped).toBe(end.offered);
  });

  it("reads version 1 as it was first written, and leaves a later version's files for it", async () => {
    const { agent, mend, behind, folder, names } = await outage();
    mkdirSync(folder);
    const fixture = new URL("spool-1.json", import.meta.url);
    const files = Object.entries<string[]>(JSON.parse(readFileSync(fixture, "utf8")));
    for (const [name, lines] of files) writeFileSync(join(folder, name), gzipSync(`${lines.join("\n")}\n`));
    writeFileSync(join(folder, "toolsight-2-anything.batch"), "new");
    mend();
    const sight = agent();
    expect(await settled(sight)).toMatchObject({ stored: 2 });
    expect(await behind.report()).toMatchObject({ turns: 1, catalogues: [{ deferred: 2 }] });
    expect([names("batch"), sight.warnings]).toEqual([
      ["toolsight-2-anything.batch"],
      [expect.stringContaining("newer")],
    ]);
  });

  it.each([
    [{ spool: "" }, "expected a folder's path"],
    [{ spool: { maxBytes: 5 } }, "expected a folder's path"],
    [{ spool: { folder: "a", maxBytes: 0 } }, "expected a folder's path"],
    [{ spool: { folder: "a", maxExchanges: 5 } }, "expected a folder's path"],
    [{ spool: "a", store: ":memory:" }, "a store in memory"],
  ])("refuses %j", (options, message) => expect(() => settingsOf(options)).toThrow(message));
});
