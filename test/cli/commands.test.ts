import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { run, start } from "../support/command.js";
import { newSight } from "../support/sight.js";
import { STORES, tempFolder } from "../support/stores.js";
import { BM25, deferred, turn } from "../support/traffic.js";

async function filled(store) {
  const sight = newSight({ store, agent: "support" });
  const { id } = await turn(sight, {
    tools: [BM25, deferred("send"), deferred("draft")],
    searches: [["send"]],
    calls: ["send"],
  });
  await sight.flush();
  return { sight, id };
}

describe.each(STORES)("on $name", ({ create }) => {
  it("`serve` takes a label over HTTP and stops cleanly, and `report` then prints it", async () => {
    const store = await create();
    const { sight, id } = await filled(store);
    const server = start(["serve", "--port", "0"], { env: { TOOLSIGHT_STORE: store } });
    const [url] = await server.until(/http:\/\/127\.0\.0\.1:\d+/);
    const body = JSON.stringify({ reference: id, expected: ["draft"] });
    const response = await fetch(`${url}/v1/labels`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
    expect((await response.json()).status).toBe("joined");
    server.child.kill("SIGTERM");
    expect(await server.ended).toMatchObject({ code: 0, stderr: "" });

    const [text, json] = await Promise.all([
      run(["report", "--store", store]),
      run(["report", "--store", store, "--json", "--from", "1h"]),
    ]);
    expect(text).toMatchObject({
      code: 0,
      stderr: "",
      stdout: expect.stringMatching(/\nMend first: the catalogue\.\n$/),
    });
    expect(JSON.parse(json.stdout)).toEqual(await sight.report());
  });
});

describe("the command", () => {
  it("makes no store when asked to report on one that is not there", async () => {
    const cwd = tempFolder();
    expect(await run(["report"], { cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/no store at .*toolsight\.db/),
    });
    expect(readdirSync(cwd)).toEqual([]);
  });

  it.each([
    [["report", "--store", ":memory:", "--from", "last week"], /from: .*ISO 8601/],
    [
      ["report", "--store", "mysql://root:hunter2@127.0.0.1/db"],
      /^toolsight: store: mysql:\/\/ is not supported; [^@]*$/,
    ],
    [["serve", "--port", "http"], /--port.*0 to 65535/],
    [["serv"], /Did you mean serve/],
  ])("explains what is wrong with %j", async (args, cause) => {
    expect(await run(args, { cwd: tempFolder() })).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(cause),
    });
  });

  it("says once why a store cannot be opened", async () => {
    const { code, stderr } = await run(["serve", "--port", "0", "--store", tempFolder()]);
    expect([code, stderr.trim().split("\n")]).toEqual([1, [expect.stringMatching(/cannot open the store .*folder/)]]);
  });

  it("says when its port is taken", async () => {
    const store = join(tempFolder(), "toolsight.db");
    const [, port] = await start(["serve", "--port", "0", "--store", store]).until(/127\.0\.0\.1:(\d+)/);
    expect(await run(["serve", "--port", port, "--store", store])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/in use/),
    });
  });

  it("serves the runbook, with an anchor for each alert", async () => {
    const [url] = await start(["serve", "--port", "0", "--store", ":memory:"]).until(/http:\/\/127\.0\.0\.1:\d+/);
    expect(await (await fetch(`${url}/runbook`)).text()).toMatch(/<h\d id="toolsightrecalldrop">/);
  });

  it("tells its version", async () => {
    expect((await run(["--version"])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  });
});
