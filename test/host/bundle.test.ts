import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, it } from "vitest";
import { mockProvider } from "../support/mock-provider.js";
import { sample } from "../support/sight.js";
import { STORES, tempFolder } from "../support/stores.js";
import { runNode, script } from "./run.js";

describe.each([
  ["esm", "app.mjs"],
  ["cjs", "app.cjs"],
])("an app bundled as %s, in a folder with no node_modules,", (format, file) => {
  async function runBundle(store) {
    const cwd = tempFolder();
    const outfile = join(cwd, file);
    const entryPoints = [script("bundled.mjs")];
    await build({ entryPoints, outfile, format, bundle: true, platform: "node", logLevel: "silent" });
    const { url } = await mockProvider();
    const { stdout, ...outcome } = await runNode([file, url, store], { cwd, env: {} });
    expect(outcome).toEqual({ ended: 0, stderr: "" });
    return JSON.parse(stdout);
  }

  it.each(STORES)("records, reports and gives metrics on $name", async ({ name, create }) => {
    const { metrics, warnings, ...result } = await runBundle(await create());
    expect(result).toEqual({ status: "joined", turns: 1, newGlobals: [] });
    expect(sample(metrics, "toolsight_calls_total")).toBe(1);
    const inMemory = name === "SQLite" && !process.getBuiltinModule("node:sqlite");
    expect(warnings.map((warning) => warning.includes("in memory only"))).toEqual(inMemory ? [true] : []);
  });
});
