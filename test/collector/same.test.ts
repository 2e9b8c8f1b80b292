import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Hono } from "hono";
import { describe, expect, it, onTestFinished } from "vitest";
import { createApp } from "../../src/server/app.js";
import { listen } from "../../src/server/listen.js";
import { TOOLS } from "../judge/simulated.js";
import { startReceiver } from "../otel/receiver.js";
import { sendTurn, startSdk } from "../otel/sdk.js";
import { run, start } from "../support/command.js";
import { ANTHROPIC, mockProvider } from "../support/mock-provider.js";
import { newBuiltSight, newSight } from "../support/sight.js";
import { tempFolder } from "../support/stores.js";
import { collector, serve } from "./helpers.js";

describe("a collector", () => {
  it("announces a verdict once, and the sender not at all", async () => {
    const [sdk, receiver] = [await startSdk(), await startReceiver()];
    const server = await serve(":memory:", receiver.env);
    const sight = newSight({ store: server.url });
    const { id } = await sendTurn(sight);
    for (let round = 0; round < 2; round++) await sight.correct(id, { expected: ["mail__draft"] });
    server.child.kill("SIGTERM");
    await server.ended;
    const events = (spans) => spans.flatMap((span) => span.events).length;
    expect([events(receiver.spans), events(await sdk.spans(sight))]).toEqual([1, 0]);
  });

  it("can be mounted under a prefix, behind a middleware that reads the body", async () => {
    const host = new Hono();
    host.use(async (c, next) => c.req.text().then(next));
    host.route("/a/b", createApp(newSight()));
    const { url, close } = await listen(host, 0);
    onTestFinished(close);
    const sight = newBuiltSight({ store: `${url}/a/b/`, captureText: true });
    await sendTurn(sight, { text: "Long enough for gzip. ".repeat(200) });
    expect([(await sight.report()).turns, sight.warnings]).toEqual([1, []]);
  });

  it("serves the proxy and the report command", async () => {
    const [{ url }, provider] = [await collector(), await mockProvider()];
    const proxy = start(["proxy", "--store", url, "--port", "0", "--upstream", provider.url]);
    const [, address] = await proxy.until(/^Serving (http:\S+): /m);
    await ANTHROPIC.client(address).messages.create(ANTHROPIC.request);
    proxy.child.kill("SIGTERM");
    await proxy.ended;
    expect(JSON.parse((await run(["report", "--store", url, "--json"])).stdout).turns).toBe(1);
  });

  it.each([
    ["doctor"],
    ["serve"],
    ["demo", "--once"],
    ["export"],
    ["import", "package.json"],
    ["lint", "store:"],
    ["replay", "store:", "store:"],
    ["gate", "store:previous", "store:", "store:"],
    ["suggest", "store:", "store:", "--out", join(tmpdir(), "never-written.json")],
    ["eval", "store:", "store:", "--probe", "--dry-run"],
  ])("is no store for %s, which says so", async (...args) => {
    const { url } = await collector();
    const { code, stderr } = await run([...args, "--store", url.replace("//", "//me:hunter2@")]);
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining(`needs the database itself, and ${url} is a collector`),
    ]);
  });

  it("does not stand in the way of suggest on files", async () => {
    const cwd = tempFolder();
    writeFileSync(join(cwd, "tools.json"), JSON.stringify(TOOLS));
    writeFileSync(join(cwd, "requests.jsonl"), JSON.stringify({ request: "write to Ann", expected: ["mail_send"] }));
    const env = { TOOLSIGHT_STORE: (await collector()).url };
    const { stdout, stderr } = await run(["suggest", "tools.json", "requests.jsonl", "--out", "new.json"], {
      cwd,
      env,
    });
    expect([stdout, stderr]).toEqual([expect.stringContaining("new.json"), ""]);
  });

  it("is where a sender's page points, and a sender is no collector", async () => {
    const sender = await collector({ store: (await collector()).url });
    expect(await (await fetch(`${sender.url}/ui`)).text()).toContain("open the collector");
    await expect(newSight({ store: sender.url }).ready()).rejects.toThrow("has no store of its own");
  });
});
