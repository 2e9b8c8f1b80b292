import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { newSight } from "../support/sight.js";
import { tempFolder } from "../support/stores.js";
import { turn } from "../support/traffic.js";

// Tests may run as root, whom no permission stops, so the disk's answer is simulated.
vi.mock("node:fs", async (original) => ({
  ...(await original()),
  accessSync(path) {
    throw new Error(`EROFS: read-only file system, access '${path}'`);
  },
}));

it("falls back to memory on a read-only disk, with one warning", async () => {
  const store = join(tempFolder(), "toolsight.db");
  const sight = newSight({ store });
  await sight.ready();
  await turn(sight, { tools: [] });

  expect((await sight.report()).turns).toBe(1);
  expect(sight.warnings).toEqual([
    expect.stringMatching(/toolsight\.db cannot be written, so data is kept in memory only/),
  ]);
  expect(existsSync(store)).toBe(false);
});
