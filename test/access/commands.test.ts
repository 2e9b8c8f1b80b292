import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { accessOf } from "../../src/cli/access.js";
import { tokenOf } from "../../src/cli/token.js";
import { serve } from "../collector/helpers.js";
import { proxyCommand, rawUpstream, replyJson } from "../proxy/helpers.js";
import { run } from "../support/command.js";
import { newSight } from "../support/sight.js";
import { storedText } from "../support/stored-text.js";
import { tempFolder } from "../support/stores.js";
import { bearer, JSON_TYPE, newToken, record, send, TOKENS } from "./helpers.js";

const ENV = { TOOLSIGHT_WRITE_TOKEN: TOKENS.write, TOOLSIGHT_READ_TOKEN: TOKENS.read };
/** A spelling of 127.0.0.1 that counts as any other address does, so that no port is opened to the network. */
const OFF_LOOPBACK = "127.1";

function fileOf(content) {
  const file = join(tempFolder(), "tokens");
  writeFileSync(file, content);
  return file;
}

describe("the settings", () => {
  it.each(["0.0.0.0", "::", "[::]", "192.0.2.7", "toolsight.example"])("refuse %s without tokens", (host) => {
    expect(() => accessOf({ host })).toThrow(/needs tokens: set TOOLSIGHT_WRITE_TOKEN/);
    expect(() => accessOf({ host, writeToken: [TOKENS.write] })).toThrow(/no read token/);
    expect(accessOf({ host, writeToken: [TOKENS.write], readToken: [TOKENS.read] }).tokens).toBeDefined();
  });

  it("listen on loopback by default, and do not take empty tokens for none", () => {
    for (const host of [undefined, "", " "]) expect(accessOf({ host }).host).toBe("127.0.0.1");
    expect(() => accessOf({ writeToken: [], readToken: [] })).toThrow(/no write token/);
  });

  it.each(["utf8", "utf16le"])("read a file as an editor saves it in %s", (encoding) => {
    const next = newToken();
    const file = fileOf(Buffer.from(`\uFEFF# since March\r\n${next} \r\n\r\n${TOKENS.write}\r\n`, encoding));
    expect(accessOf({ writeTokenFile: file, readToken: [TOKENS.read] }).tokens.write).toEqual([next, TOKENS.write]);
    expect(tokenOf({ tokenFile: file })).toBe(next);
  });

  it("say what is wrong with a file, and not its name, which may be a token", () => {
    expect(() => tokenOf({ tokenFile: TOKENS.read })).toThrow(/^cannot read --token-file: there is no such file$/);
    expect(() => accessOf({ readTokenFile: fileOf("\n") })).toThrow("--read-token-file holds no token");
  });
});

describe("toolsight serve", () => {
  it("refuses another address without tokens, before it makes a store", async () => {
    const store = join(tempFolder(), "a.db");
    const { code, stderr } = await run(["serve", "--store", store, "--host", OFF_LOOPBACK, "--port", "0"]);
    expect([code, stderr, existsSync(store)]).toEqual([1, expect.stringContaining("needs tokens"), false]);
  });

  it("serves an agent, a browser and a report, and keeps every token out of its logs, metrics and store", async () => {
    const folder = tempFolder();
    const stranger = newToken();
    const { url, child, ended } = await serve(join(folder, "a.db"), {
      TOOLSIGHT_HOST: OFF_LOOPBACK,
      TOOLSIGHT_WRITE_TOKEN: `${newToken()}, ${TOKENS.write}`,
      TOOLSIGHT_READ_TOKEN_FILE: fileOf(`${TOKENS.read}\n`),
      TOOLSIGHT_LOG_LEVEL: "debug",
    });
    const agent = newSight({ store: url, token: TOKENS.write, captureText: true });
    await agent.ready();
    const signed = agent.correctionToken((await record(agent)).id);
    await agent.flush();
    await send(`${url}/v1/corrections`, { method: "POST", headers: { ...JSON_TYPE, ...bearer(signed) }, body: "{}" });
    for (const token of [stranger, TOKENS.read])
      await send(`${url}/ui/login`, { method: "POST", body: `token=${token}` });
    await send(`${url}/v1/turns?token=${stranger}`, { headers: bearer(stranger) });

    const report = await run(["report", "--json", "--store", url], { env: { TOOLSIGHT_TOKEN: TOKENS.read } });
    expect(JSON.parse(report.stdout)).toMatchObject({ turns: 1, labelled: { outcomes: { unexplained: 1 } } });
    const metrics = await send(`${url}/metrics`, { headers: { ...bearer(TOKENS.read), host: "toolsight:7117" } });
    expect(metrics.status).toBe(200);

    child.kill("SIGTERM");
    const { stdout, stderr } = await ended;
    const all = [stdout, stderr, metrics.text, await storedText(join(folder, "a.db"))].join();
    expect(stderr).toContain("401");
    expect([stranger, signed, TOKENS.write, TOKENS.read].filter((secret) => all.includes(secret))).toEqual([]);
  });

  it("adds no route outside the table, and on loopback answers a gateway's name once it has tokens", async () => {
    const { url } = await serve(":memory:", { ...ENV, TOOLSIGHT_ALLOWED_HOSTS: "sight.example" });
    const { routes } = JSON.parse((await send(`${url}/none`)).text);
    const open: string[] = [];
    for (const route of routes.filter((each) => !each.includes("assets"))) {
      const [method, path] = route.replace(/:action.*/, "review-next").split(" ");
      if ((await send(url + path, { method, headers: { host: "sight.example" } })).status !== 401) open.push(route);
    }
    expect(open.sort().join(", ")).toBe(
      "GET /, GET /healthz, GET /openapi.json, GET /readyz, GET /runbook, GET /ui/login, " +
        "OPTIONS /v1/corrections, POST /ui/login, POST /ui/logout",
    );
    expect((await send(`${url}/ui/login`, { headers: { host: "rebound.example" } })).status).toBe(403);
  });
});

describe("toolsight proxy, with tokens", () => {
  async function setUp(host) {
    const upstream = await rawUpstream(replyJson);
    const flags = ["--write-token", TOKENS.write, "--read-token", TOKENS.read, "--host", host];
    const { url } = await proxyCommand(["--upstream", upstream.url, ...flags]);
    const statusOf = async (route, headers = {}) => {
      const [method, path] = route.split(" ");
      return (await send(url + path, { method, headers })).status;
    };
    return { statusOf, seen: upstream.seen };
  }

  it("serves its API and page off loopback, and passes on only a writer's calls", async () => {
    const { statusOf, seen } = await setUp(OFF_LOOPBACK);
    for (const route of ["GET /metrics", "GET /v1/turns", "GET /ui"]) {
      expect([await statusOf(route), await statusOf(route, bearer(TOKENS.read))]).toEqual([401, 200]);
    }
    const call = (token) => statusOf("POST /v1/messages", { ...bearer("provider-key"), "x-toolsight-token": token });
    expect([await call(""), await call(TOKENS.read), await call(TOKENS.write)]).toEqual([401, 401, 200]);
    expect(seen).toHaveLength(1);
    expect(seen[0].rawHeaders.join()).toContain("provider-key");
    expect(seen[0].rawHeaders.join()).not.toContain(TOKENS.write);
  });

  it("passes on any call on loopback, but never a token or cookie of its own", async () => {
    const { statusOf, seen } = await setUp("127.0.0.1");
    expect(await statusOf("GET /v1/turn", bearer(TOKENS.read))).toBe(404);
    expect(await statusOf("GET /ui/typo", { cookie: "toolsight_session=x" })).toBe(404);
    expect([await statusOf("POST /v1/messages"), seen.length]).toEqual([200, 1]);
  });
});
