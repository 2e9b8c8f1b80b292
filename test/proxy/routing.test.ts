import { describe, expect, it } from "vitest";
import { setUpLines } from "../../src/proxy/set-up.js";
import { parseUpstreams, targetOf } from "../../src/proxy/upstream.js";
import { failed, recorded, succeeded } from "../support/mock-provider.js";
import { newProxy, REPLY, rawUpstream, replyJson, send } from "./helpers.js";

describe("where a request goes", () => {
  it.each([
    ["https://a.test", "/v1/messages?beta=true", "https://a.test/v1/messages?beta=true"],
    ["https://a.test/v1/", "/chat/completions", "https://a.test/v1/chat/completions"],
    ["https://a.test/api/v1", "/v1/chat/completions", "https://a.test/api/v1/chat/completions"],
    ["https://a.test/v1", "/v1beta/models", "https://a.test/v1/v1beta/models"],
    ["https://a.test/api", "/api/chat", "https://a.test/api/api/chat"],
    ["https://a.test b=https://b.test/x", "/b/v1/responses", "https://b.test/x/v1/responses"],
    ["https://a.test b=https://b.test", "/b?q", "https://b.test/?q"],
    ["https://a.test b=https://b.test", "/batches", "https://a.test/batches"],
    ["https://a.test", "/model/arn%3Aaws%2Fm/converse", "https://a.test/model/arn%3Aaws%2Fm/converse"],
  ])("with %s, %s goes to %s", (upstreams, requested, expected) => {
    const { upstream, path } = targetOf(parseUpstreams(upstreams.split(" ")), requested);
    expect(upstream.url.origin + path).toBe(expected);
  });

  it("is recorded by upstream's own path, and a path under no name gets a 404 that lists them", async () => {
    const [first, second] = [await rawUpstream(replyJson), await rawUpstream(replyJson)];
    const proxy = await newProxy([`one=${first.url}`, `two=${second.url}/v1`]);
    await send(proxy.url, { path: "/two/messages" });
    const lost = await send(proxy.url);

    expect([first.seen, second.seen]).toMatchObject([[], [{ url: "/v1/messages" }]]);
    expect([lost.status, String(lost.body)]).toEqual([404, expect.stringContaining("/one or /two")]);
    expect(await recorded(proxy.sight)).toEqual(succeeded(1));
  });

  it("is not changed by its target, its headers or a redirect", async () => {
    const other = await rawUpstream(replyJson);
    const { host } = new URL(other.url);
    const location = `${other.url}/v1/messages`;
    const upstream = await rawUpstream((response) => response.writeHead(307, { location }).end());
    const proxy = await newProxy(upstream.url);
    const headers = { host, "x-forwarded-host": host, "x-toolsight-upstream": other.url };

    expect((await send(proxy.url, { path: location })).status).toBe(400);
    for (const path of ["/v1/messages", `//${host}/x`, `/@${host}/x`]) {
      expect(await send(proxy.url, { path, headers })).toMatchObject({ status: 307, headers: { location } });
    }
    expect([upstream.seen.length, other.seen.length]).toEqual([3, 0]);
    expect(await recorded(proxy.sight)).toEqual(failed("http_307"));
  });

  it("never climbs out of upstream's path", async () => {
    const upstream = await rawUpstream(replyJson);
    const proxy = await newProxy(`${upstream.url}/team`);
    for (const path of ["/../x", "/a/%2e%2E/.%2e/x", "/..%2fx", "/..;/x", "/a\\..\\..\\x", "/..", "/..?q"]) {
      expect([path, (await send(proxy.url, { path })).status]).toEqual([path, 400]);
    }
    await send(proxy.url, { path: "/a..b/c?next=/../d" });

    expect(upstream.seen.map(({ url }) => url)).toEqual(["/team/a..b/c?next=/../d"]);
  });

  it("is our own API only for our own routes", async () => {
    const upstream = await rawUpstream(replyJson);
    const proxy = await newProxy([upstream.url, `vllm=${upstream.url}`]);
    await send(proxy.url);
    const label = JSON.stringify({ reference: REPLY.json.id, confirmed: true });
    const headers = { "content-type": "application/json" };
    const labelled = await send(proxy.url, { path: "/v1/labels", body: label, headers });
    for (const path of ["/healthz", "/metrics", "/v1/report", "/v1/turns", "/v1/models", "/", "/vllm/metrics"]) {
      expect((await send(proxy.url, { method: "GET", path })).status).toBe(200);
    }

    expect(JSON.parse(labelled.body).status).toBe("joined");
    expect(upstream.seen.map(({ url }) => url)).toEqual(["/v1/messages", "/v1/models", "/", "/metrics"]);
  });
});

describe("an upstream is refused, without being quoted", () => {
  it.each([
    ["", "name the provider"],
    ["a.test/hunter2", "expected an http:// or https:// URL"],
    ["ftp://a.test/hunter2", "expected an http:// or https:// URL"],
    ["http://[hunter2", "expected an http:// or https:// URL"],
    ["https://me:hunter2@a.test", "the proxy holds no key"],
    ["https://a.test b=https://b.test/?key=hunter2", "invalid upstream 2: leave out"],
    ["v1=https://a.test/hunter2", "would hide the paths under /v1"],
    ["..=https://a.test/hunter2", "a name has only"],
    ["https://a.test https://b.test/hunter2", "two upstreams have no name"],
    ["a=https://a.test a=https://b.test/hunter2", "two upstreams are named a"],
  ])("%s: %s", (texts, message) => {
    const parse = () => parseUpstreams(texts.split(" ").filter(Boolean));
    expect(parse).toThrow(message);
    expect(parse).not.toThrow("hunter2");
  });
});

describe("the set-up lines", () => {
  it.each([
    ["https://api.anthropic.com", ["ANTHROPIC_BASE_URL=http://p", "ENABLE_TOOL_SEARCH=true"]],
    ["https://api.openai.com", ["OPENAI_BASE_URL=http://p/v1"]],
    ["openai=https://a.test/v1", ["OPENAI_BASE_URL=http://p/openai/v1"]],
    ["openai=https://a.test/compat", ["OPENAI_BASE_URL=http://p/openai"]],
    ["https://generativelanguage.googleapis.com", ["GOOGLE_GEMINI_BASE_URL=http://p"]],
  ])("fit %s", (text, expected) => {
    const lines = setUpLines("http://p", parseUpstreams([text])[0]);
    expect(lines.flatMap((line) => /export (\S+)/.exec(line)?.[1] ?? [])).toEqual(expected);
  });
});
