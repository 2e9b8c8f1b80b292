import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, it, onTestFinished } from "vitest";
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
    return runNode([file, url, store], { cwd, env: {} });
  }

  it("gets as far as connecting to a database server", async () => {
    const server = createServer((socket) => socket.once("data", () => socket.end())).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    const { stderr } = await runBundle(`postgres://app@127.0.0.1:${server.address().port}/db`);
    expect(stderr).toMatch(/cannot open the store \S+: Connection terminated/);
  });

  it.each(STORES)("records, reports and gives metrics on $name", async ({ name, create }) => {
    const { stdout, ...outcome } = await runBundle(await create());
    expect(outcome).toEqual({ ended: 0, stderr: "" });
    const { metrics, warnings, ...result } = JSON.parse(stdout);
    expect(result).toEqual({ status: "joined", turns: 1, newGlobals: [] });
    expect(sample(metrics, "toolsight_calls_total")).toBe(1);
    const inMemory = name === "SQLite" && !process.getBuiltinModule("node:sqlite");
    expect(warnings.map((warning) => warning.includes("in memory only"))).toEqual(inMemory ? [true] : []);
  });
});
