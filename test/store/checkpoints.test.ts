import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Checkpoints } from "../../src/store/checkpoints.js";
import { Database } from "../../src/store/database.js";
import { sqliteEngine } from "../../src/store/sqlite.js";
import { tempFolder } from "../support/stores.js";

const MEGABYTE = 1_000_000;
const threads = process.getBuiltinModule("node:worker_threads");

describe.skipIf(!process.getBuiltinModule("node:sqlite"))("checkpoints on another thread", () => {
  it("move a collector's log into its file, long before the writer would", async () => {
    const path = join(tempFolder(), "toolsight.db");
    const engine = await sqliteEngine(path, []);
    // However quick this disk is, each commit counts as large.
    const database = await Database.open({ ...engine, committed: () => engine.committed(1000) });
    onTestFinished(() => database.close());
    await database.syncCommits();
    const row = { hash: "a", body: "x".repeat(5 * MEGABYTE) };
    await database.write((db) => db.insertInto("toolsight_definitions").values(row).execute());

    await vi.waitFor(() => expect(statSync(path).size).toBeGreaterThan(5 * MEGABYTE), { timeout: 60_000 });
    expect(await database.read((db) => db.selectFrom("toolsight_definitions").selectAll().execute())).toEqual([row]);
  });

  it("run one at a time, after large commits only, and make no file where there is none", async () => {
    const { Worker } = threads;
    const started = vi.spyOn(threads, "Worker").mockImplementation(function (...args) {
      return new Worker(...args);
    });
    onTestFinished(() => started.mockRestore());
    const path = join(tempFolder(), "moved.db");
    const checkpoints = new Checkpoints(path);
    checkpoints.committed(1);
    expect(started).not.toHaveBeenCalled();

    for (const milliseconds of [1000, 1000]) checkpoints.committed(milliseconds);
    expect(started).toHaveBeenCalledTimes(1);
    await new Promise((resolve) => started.mock.results[0].value.on("exit", resolve));
    expect(existsSync(path)).toBe(false);
  });
});
