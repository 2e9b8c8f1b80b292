import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { tempFolder } from "../support/stores.js";

const MAIN = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));
const PATIENTLY = { timeout: 100_000, interval: 100 };

function demo(args, env = {}) {
  const child = spawn(process.execPath, [MAIN, "demo", ...args], {
    cwd: tempFolder(),
    env: { ...process.env, TOOLSIGHT_PORT: undefined, ...env },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  child.stdout.on("data", (chunk) => (output.stdout += chunk));
  child.stderr.on("data", (chunk) => (output.stderr += chunk));
  return {
    child,
    ended: once(child, "close").then(([code]) => ({ code, ...output })),
    printed: (pattern) => vi.waitUntil(() => pattern.exec(output.stdout), PATIENTLY),
  };
}

/** A server of the test's own, which notes what it is asked. */
async function occupy(port) {
  const asked: unknown[] = [];
  const server = createServer((request, response) => response.end(String(asked.push(request.url))));
  onTestFinished(() => void server.close());
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { asked, port: (server.address() as { port: number }).port };
}

describe("toolsight demo", () => {
  it("tells the story, prints the report and exits with --once", async () => {
    const { code, stdout, stderr } = await demo(["--once"]).ended;
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout.split("\n")[0]).toContain("simulated");
    expect(stdout).toContain("crm__book_meeting in place of calendar__create_event");
    expect(stdout).toContain("Mend first: the catalogue.");
    expect(stdout).toContain("True retrieval recall");
    expect(stdout).not.toMatch(/Serving|NaN|undefined/);
  });

  it("prints only JSON with --json, whatever the user's Anthropic variables say", async () => {
    const decoy = await occupy(0);
    const { code, stdout, stderr } = await demo(["--once", "--json"], {
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${decoy.port}`,
      ANTHROPIC_API_KEY: "not-a-key",
      ANTHROPIC_LOG: "debug",
      ANTHROPIC_CUSTOM_HEADERS: "not a header: 1",
    }).ended;
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({ turns: 480, mend: { area: "catalogue" } });
    expect(stderr).toContain("simulated");
    expect(decoy.asked).toEqual([]);
  });

  it("serves live traffic and late labels on a free port if the default is taken, until SIGTERM", async () => {
    // If something else has it, it is just as taken.
    await occupy(7117).catch(() => undefined);
    const run = demo([]);
    const [, url] = await run.printed(/Serving (\S+)[^]*\/metrics\n/);
    expect(url).not.toContain(":7117");

    const [printed] = await run.printed(/Serving[^]*/);
    for (const link of printed.match(/http\S+\/\S+/g).filter((each) => each !== url)) {
      expect((await fetch(link)).status).toBe(200);
    }
    const report = async () => (await fetch(`${url}/v1/report`)).json();
    const first = await report();
    await vi.waitFor(async () => {
      const later = await report();
      expect(later.turns).toBeGreaterThan(first.turns);
      expect(later.labelled.turns).toBeGreaterThan(first.labelled.turns);
    }, PATIENTLY);

    run.child.kill("SIGTERM");
    expect(await run.ended).toMatchObject({ code: 0, stderr: "" });
  });

  it("stops cleanly on Ctrl-C while it fills the history", async () => {
    const run = demo(["--port", "0"]);
    await run.printed(/simulated/);
    run.child.kill("SIGINT");
    expect(await run.ended).toMatchObject({ code: 0, stderr: "" });
  });

  it("fails when a port that the user chose is taken", async () => {
    const { port } = await occupy(0);
    const failure = { code: 1, stdout: "", stderr: expect.stringContaining(`port ${port}: it is in use`) };
    expect(await demo(["--port", String(port)]).ended).toEqual(failure);
    expect(await demo([], { TOOLSIGHT_PORT: String(port) }).ended).toEqual(failure);
  });

  it("fills a file store, and refuses one that already holds turns", async () => {
    const args = ["--once", "--store", join(tempFolder(), "demo.db")];
    expect((await demo(args).ended).code).toBe(0);
    expect(await demo(args).ended).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining("already holds") });
  });
});
