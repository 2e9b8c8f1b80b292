import { execFile } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { tempFolder } from "../support/stores.js";
import { message, search, use } from "../support/traffic.js";

// Installs the package as a user would, so it needs the npm registry and is not part of `npm test`.

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
// `npm run` sets variables that would point a nested npm at this checkout.
const ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
);

const run = (cwd, [command, ...args], env = {}) => promisify(execFile)(command, args, { cwd, env: { ...ENV, ...env } });

async function mockProvider() {
  const server = createServer((request, response) => {
    request.resume().on("end", () => {
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify(message([...search(["reminders_create"]), use("reminders_create")])));
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

async function tarball(folder) {
  const { stdout } = await run(ROOT, ["npm", "pack", "--silent", "--pack-destination", folder]);
  return join(folder, stdout.trim().split("\n").at(-1));
}

describe.each([
  ["a tarball", tarball],
  ["a git URL", async () => `git+${pathToFileURL(ROOT).href}`],
])("installed from %s", (_from, source) => {
  it("runs the README's example, the report and the demo, and loads by require and in TypeScript", async () => {
    const app = tempFolder();
    writeFileSync(join(app, "package.json"), '{ "private": true }');
    await run(app, ["npm", "install", await source(app), "@anthropic-ai/sdk", "@types/node@20"]);

    copyFileSync(join(ROOT, "examples/quick-start.mjs"), join(app, "app.mjs"));
    await run(app, ["node", "app.mjs"], { ANTHROPIC_BASE_URL: await mockProvider(), ANTHROPIC_API_KEY: "none" });
    const toolsight = join(app, "node_modules/.bin/toolsight");
    expect((await run(app, [toolsight, "report"])).stdout).toMatch(
      /Retrieval recall +0\.0% +0\/1 [^]*Mend first: the catalogue/,
    );
    expect((await run(app, [toolsight, "demo", "--once"])).stdout).toMatch(/simulated[^]*Mend first/i);

    const required =
      'require("toolsight/server"); require("toolsight").createToolsight().report().then((r) => console.log(`${r.turns}`))';
    expect(await run(app, ["node", "--eval", required])).toMatchObject({ stdout: "1\n", stderr: "" });

    copyFileSync(join(ROOT, "test/package/typed-app.mts"), join(app, "app.mts"));
    const tsc = join(ROOT, "node_modules/.bin/tsc");
    await run(app, [
      tsc,
      "--noEmit",
      "--strict",
      "--skipLibCheck",
      "--module",
      "nodenext",
      "--types",
      "node",
      "app.mts",
    ]);
  }, 900_000);
});

it("the README's example is the one that runs", () => {
  const [, shown] = /```js\n([^]*?)```/.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
  const example = readFileSync(join(ROOT, "examples/quick-start.mjs"), "utf8").split("\n");
  expect(example).toEqual(expect.arrayContaining(shown.split("\n")));
});
