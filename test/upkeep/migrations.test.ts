import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished } from "vitest";
import { MIGRATIONS } from "../../migrations/index.js";
import { query } from "../store/released.js";
import { run } from "../support/command.js";
import { newSight, sample } from "../support/sight.js";
import { STORES, tempFolder } from "../support/stores.js";
import { BM25, deferred, turn } from "../support/traffic.js";
import { FORMATS, loadFixture } from "./fixtures.js";

const NEWER = /newer version of toolsight \(migration 9999-future\)/;
const FUTURE = "insert into toolsight_migrations values ('9999-future')";
const oneTurn = (sight) => turn(sight, { tools: [BM25, deferred("mail")], searches: [["mail"]], calls: ["mail"] });
const applied = async (store) =>
  (await query(store, "select name from toolsight_migrations order by name")).map(({ name }) => name);

function script(name, ...args) {
  const child = spawn(process.execPath, [fileURLToPath(new URL(`scripts/${name}.mjs`, import.meta.url)), ...args]);
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const ended = once(child, "close").then(() => output);
  return { child, ended, loaded: Promise.race([once(child.stdout, "data"), ended]) };
}

describe.each(STORES)("on $name", ({ create }) => {
  it.each(["a new", "the oldest"])("four processes migrate %s store at once, and each reads it whole", async (age) => {
    const store = await create();
    const turns = age === "a new" ? 0 : (await loadFixture(FORMATS[0], store)).reports[0].report.turns;
    const processes = Array.from({ length: 4 }, () => script("open-at-once", store));
    await Promise.all(processes.map(({ loaded }) => loaded));
    for (const { child } of processes) child.stdin.write("go\n");
    for (const { ended } of processes) expect(await ended).toBe(`loaded\n${turns}\n`);
    expect(await applied(store)).toEqual(MIGRATIONS.map(({ name }) => name));
  });

  it("a migration that fails leaves the store as it was", async () => {
    const store = await create();
    const { reports } = await loadFixture(FORMATS[0], store);
    const before = await applied(store);
    MIGRATIONS.push({ name: "9998-faulty", up: () => Promise.reject(new Error("out of disk")) });
    try {
      const sight = newSight({ store });
      await expect(sight.ready()).rejects.toThrow("out of disk");
      await sight.close();
    } finally {
      MIGRATIONS.pop();
    }
    expect(await applied(store)).toEqual(before);
    expect(await newSight({ store }).report()).toMatchObject(reports[0].report);
  });

  it("a running process stops reading and writing once a newer one has migrated, and keeps its queue", async () => {
    const store = await create();
    const sight = newSight({ store });
    const { id } = await oneTurn(sight);
    await sight.flush();
    await query(store, FUTURE);

    await oneTurn(sight);
    for (const ask of [() => sight.confirm(id), sight.report, () => sight.erase(id), sight.rebuild]) {
      await expect(ask()).rejects.toThrow(NEWER);
    }
    expect(sight.warnings).toEqual([expect.stringMatching(NEWER)]);
    expect(await query(store, "select id from toolsight_turns")).toEqual([{ id }]);
    expect(sample(await sight.metrics(), "toolsight_queue_exchanges")).toBe(2);
  });
});

describe("a SQLite file of a newer version is left byte for byte", () => {
  /** The `-shm` file holds only locks and an index of the log, and a reader may leave an empty log. */
  const bytesOf = (store) =>
    readdirSync(dirname(store))
      .filter((name) => !name.endsWith("-shm") && statSync(join(dirname(store), name)).size > 0)
      .map((name) => [
        name,
        createHash("sha256")
          .update(readFileSync(join(dirname(store), name)))
          .digest("hex"),
      ]);
  const ownStore = async () => {
    const store = join(tempFolder(), "toolsight.db");
    const sight = newSight({ store });
    await oneTurn(sight);
    await sight.close();
    return store;
  };

  /** Node 20's SQLite closes a connection only when it is collected, and may then copy a log into its file. */
  const closesAtOnce = process.getBuiltinModule("node:sqlite") !== undefined;

  it.each(["closed", "in another journal mode", ...(closesAtOnce ? ["killed"] : [])])("%s", async (ending) => {
    const store = join(tempFolder(), "toolsight.db");
    await loadFixture(FORMATS[0], store);
    await script("newer-version", store, ending).ended;
    const before = bytesOf(store);
    const sight = newSight({ store, retention: { turns: "1d" } });
    await oneTurn(sight);
    await expect(sight.ready()).rejects.toThrow(NEWER);
    await sight.close();
    const { code, stderr } = await run(["rebuild", "--store", store]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(NEWER)]);
    expect(bytesOf(store)).toEqual(before);
  });

  it.runIf(closesAtOnce)("by a process that was running when it was migrated", async () => {
    const store = await ownStore();
    const sight = newSight({ store });
    await sight.ready();
    await script("newer-version", store, "killed").ended;
    // Read by another process: closing the file here would release this one's locks.
    const sums = () => execFileSync("sha256sum", [store, `${store}-wal`], { encoding: "utf8" });
    const before = sums();
    await oneTurn(sight);
    await sight.close();
    expect(sums()).toEqual(before);
  });
});
