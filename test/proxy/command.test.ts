import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { captureOptions } from "../../src/cli/capture-settings.js";
import { run } from "../support/command.js";
import { ANTHROPIC, mockProvider } from "../support/mock-provider.js";
import { storedText } from "../support/stored-text.js";
import { message, result, tool, use } from "../support/traffic.js";
import { begin, deadUpstream, proxyCommand, REPLY, rawUpstream, replyJson, STREAM_REQUEST, send } from "./helpers.js";

const TRACE_ID = "0af7651916cd43dd8448eb211c80319c";
const hasOpenssl = spawnSync("openssl", ["version"]).status === 0;
if (!hasOpenssl) process.stderr.write("Skipping the test of an HTTPS upstream: openssl is not installed.\n");

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), "toolsight-proxy-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function fileOf(content) {
  const file = join(newFolder(), "tools.json");
  writeFileSync(file, content);
  return file;
}

describe("toolsight proxy", () => {
  it("takes the context from headers, and stores and prints no key", async () => {
    const folder = newFolder();
    const provider = await mockProvider();
    const upstreams = ["--upstream", `${provider.url}/hunter2`, "--upstream", `down=${await deadUpstream()}/hunter2`];
    const proxy = await proxyCommand([...upstreams, "--store", join(folder, "t.db"), "--capture-text"]);
    const keys = { authorization: "Bearer hunter2", "x-api-key": "hunter2", cookie: "a=hunter2" };
    const context = {
      "X-Toolsight-Agent": "billing",
      "x-toolsight-conversation": Buffer.from("会話 7").toString("latin1"),
      "x-toolsight-key": "message-1",
      "x-toolsight-probe": "false",
      traceparent: `00-${TRACE_ID}-b7ad6b7169203331-01`,
    };
    const body = Buffer.from(STREAM_REQUEST);
    await send(proxy.url, { path: "/v1/messages?key=hunter2", body, headers: { ...keys, ...context } });
    await send(proxy.url, { headers: { "x-toolsight-probe": "1", traceparent: "nonsense" } });
    const refused = await send(proxy.url, { path: "/down/v1/messages?key=hunter2", headers: keys });

    const turn = {
      agent: "billing",
      conversation: "会話 7",
      key: "message-1",
      traceId: TRACE_ID,
      text: "Where is it sunny?",
    };
    expect((await proxy.get("/v1/turns")).items).toMatchObject([turn]);
    const probes = (await proxy.get("/v1/turns?probes=true")).items;
    expect(probes.map(({ agent, traceId }) => [agent, traceId])).toEqual([["default", undefined]]);
    expect(provider.calls[0].headers).toMatchObject({ ...keys, traceparent: context.traceparent });
    expect(Object.keys(provider.calls[0].headers).join()).not.toContain("toolsight");

    const metrics = await (await fetch(`${proxy.url}/metrics`)).text();
    const { stdout, stderr } = await proxy.stop();
    const stored = await storedText(join(folder, "t.db"));
    expect([refused.status, stored.includes("message-1")]).toEqual([502, true]);
    expect([stdout, stderr, metrics, stored, refused.body].some((text) => text.includes("hunter2"))).toBe(false);
  });

  it("prints how to keep tool search on, and warns once of many tools with none deferred", async () => {
    const proxy = await proxyCommand(["--upstream", (await mockProvider()).url], { TOOLSIGHT_CAPTURE_TEXT: "false" });
    const tools = Array.from({ length: 40 }, (_, index) => tool(`tool_${index}`));
    for (const _ of [1, 2]) await ANTHROPIC.client(proxy.url).messages.create({ ...ANTHROPIC.request, tools });
    const { items } = await proxy.get("/v1/turns");
    const { stdout, stderr } = await proxy.stop();

    expect(items.map(({ text }) => text)).toEqual([undefined, undefined]);
    expect(stdout).toContain(`export ANTHROPIC_BASE_URL=${proxy.url} `);
    expect(stdout).toContain("export ENABLE_TOOL_SEARCH=true ");
    expect(stderr.match(/^toolsight: .*/gm)).toEqual([expect.stringContaining("ENABLE_TOOL_SEARCH")]);
  });

  it("takes every setting from the environment", async () => {
    const lookup = use("lookup", { query: "weather" });
    const replies = [message([lookup]), message([use("dispatch", { name: "get_weather" }), use("sandbox")])];
    const upstream = await rawUpstream((response) => response.end(JSON.stringify(replies[upstream.seen.length - 1])));
    const proxy = await proxyCommand([], {
      TOOLSIGHT_UPSTREAM: `a=${upstream.url}, b=${upstream.url}`,
      TOOLSIGHT_HOST: "",
      TOOLSIGHT_AGENT: "support",
      TOOLSIGHT_CAPTURE_TEXT: "1",
      TOOLSIGHT_SEARCH_TOOLS: "other, lookup",
      TOOLSIGHT_CALL_TOOLS: "dispatch",
      TOOLSIGHT_CODE_TOOLS: "sandbox",
      TOOLSIGHT_CATALOGUE: fileOf('["get_weather", "mcp__mail__send_email"]'),
    });
    const request = { ...ANTHROPIC.request, tools: ["lookup", "dispatch", "sandbox"].map((name) => tool(name)) };
    const found = [
      { role: "assistant", content: [lookup] },
      { role: "user", content: [result(lookup, '["get_weather"]')] },
    ];
    await ANTHROPIC.client(`${proxy.url}/a`).messages.create(request);
    await ANTHROPIC.client(`${proxy.url}/b`).messages.create({ ...request, messages: [...request.messages, ...found] });
    const body = JSON.stringify({ reference: replies[0].id, expected: ["send_email"] });
    await send(proxy.url, { path: "/v1/labels", body, headers: { "content-type": "application/json" } });

    expect(proxy.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect((await proxy.get("/v1/turns")).items).toMatchObject([
      {
        agent: "support",
        searches: [{ query: "weather", results: [{ name: "get_weather" }] }],
        calls: [{ name: "get_weather" }],
        label: { expected: ["mcp__mail__send_email"] },
      },
    ]);
  });

  it("exports its spans into the caller's trace", async () => {
    const proxy = await proxyCommand(["--upstream", (await mockProvider()).url], { OTEL_TRACES_EXPORTER: "console" });
    await send(proxy.url, { headers: { traceparent: `00-${TRACE_ID}-b7ad6b7169203331-01` } });
    const { stdout } = await proxy.stop();

    expect([...new Set(stdout.match(/(?<=traceId: ')\w+/g))]).toEqual([TRACE_ID]);
    expect(stdout).toContain("b7ad6b7169203331");
  });

  it("lets a call finish after SIGTERM, and stores it", async () => {
    const store = join(newFolder(), "t.db");
    const upstream = await rawUpstream((response, call) => (call.held = response).write(REPLY.events[0]));
    const proxy = await proxyCommand(["--upstream", upstream.url, "--store", store]);
    const { outgoing, response } = begin(proxy.url, { headers: { connection: "keep-alive" } });
    outgoing.end(STREAM_REQUEST);
    const body = buffer(await response);
    const ended = proxy.stop();
    await proxy.until(/Stopping/);
    upstream.seen[0].held.end(REPLY.events.slice(1).join(""));

    expect(String(await body)).toBe(REPLY.events.join(""));
    expect(await ended).toMatchObject({ code: 0, stderr: "" });
    expect(JSON.parse((await run(["report", "--json", "--store", store])).stdout).turns).toBe(1);
  });

  it("keeps the API shut on an address that it does not know for loopback", async () => {
    const upstream = await rawUpstream(replyJson);
    // A spelling of 127.0.0.1 that counts as any other address does, so that the test opens no port to the network.
    const proxy = await proxyCommand(["--upstream", upstream.url, "--host", "127.1"]);
    const statusOf = async (route, host) => {
      const [method, path] = route.split(" ");
      return (await send(proxy.url, { method, path, headers: { host }, body: "" })).status;
    };

    for (const route of [
      "GET /v1/turns",
      "HEAD /v1/report",
      "GET /v1/%74urns",
      "POST /v1/labels",
      "POST /v1/audits",
      "DELETE /v1/labels/1",
    ]) {
      expect([route, await statusOf(route, "localhost")]).toEqual([route, 403]);
    }
    for (const route of ["GET /healthz", "GET /metrics", "POST /v1/messages"]) {
      expect([route, await statusOf(route, "toolsight:7117")]).toEqual([route, 200]);
    }
    expect(upstream.seen).toHaveLength(1);
    expect((await proxy.stop()).stdout).toContain("The API is off");
  });

  it.runIf(hasOpenssl)("reaches an HTTPS upstream only if its certificate is trusted and names it", async () => {
    const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(newFolder(), name));
    const flags = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=DNS:localhost";
    spawnSync("openssl", [...flags.split(" "), "-keyout", key, "-out", cert]);
    const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) });
    const upstream = await rawUpstream(replyJson, { server, scheme: "https" });
    const flagsOf = ["--upstream", upstream.url.replace("127.0.0.1", "localhost"), "--upstream", `ip=${upstream.url}`];
    const [trusting, wary] = await Promise.all([
      proxyCommand(flagsOf, { NODE_EXTRA_CA_CERTS: cert }),
      proxyCommand(flagsOf),
    ]);

    expect(JSON.parse((await send(trusting.url)).body)).toEqual(REPLY.json);
    expect(String((await send(trusting.url, { path: "/ip/v1/messages" })).body)).toContain("does not match");
    expect(String((await send(wary.url)).body)).toMatch(/self.signed/);
    expect(upstream.seen.map(({ socket }) => socket.servername)).toEqual(["localhost"]);
  });

  it("says what is wrong with its settings", async () => {
    const { url, server } = await rawUpstream(replyJson);
    const port = String(server.address().port);
    const other = await rawUpstream(replyJson);
    const errorOf = async (args, env = {}) => {
      const { code, stderr } = await run(["proxy", "--store", ":memory:", ...args], { env });
      return `${code} ${stderr}`;
    };

    expect(await errorOf(["--upstream", url, "--port", port])).toMatch(/^1 .*the proxy's own address/);
    expect(await errorOf(["--upstream", other.url, "--port", port])).toMatch(/^1 .*choose another with --port/);
    expect(await errorOf([], { TOOLSIGHT_CAPTURE_TEXT: "maybe" })).toMatch(/^1 .*TOOLSIGHT_CAPTURE_TEXT: expected/);
  });
});

describe("a catalogue file", () => {
  const tools = ["a", { name: "b", inputSchema: {} }, { type: "function", function: { name: "c" } }];

  it.each([
    ["a list with a BOM and CRLF", `\ufeff${JSON.stringify(tools, null, 2).replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\ufeff${JSON.stringify(tools)}`, "utf16le")],
    ["a request", JSON.stringify({ model: "m", tools })],
    ["an MCP answer", JSON.stringify({ jsonrpc: "2.0", result: { tools } })],
  ])("may be %s", (_name, content) => {
    expect(captureOptions({ catalogue: fileOf(content) }).catalogue).toEqual(tools);
  });

  it.each([
    ["KEY=hunter2", /tools\.json: it is not JSON$/],
    ["{}", /expected a list of tools or names/],
    ['["a", 7]', /entry 2 is neither/],
  ])("is refused when it holds %s", (content, error) => {
    expect(() => captureOptions({ catalogue: fileOf(content) })).toThrow(error);
  });
});
