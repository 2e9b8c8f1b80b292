import { get } from "node:http";
import { Hono } from "hono";
import { describe, expect, it, onTestFinished } from "vitest";
import { createApp } from "../../src/server/app.js";
import { listen } from "../../src/server/listen.js";
import { newSight, sample } from "../support/sight.js";
import { tempFolder } from "../support/stores.js";
import { BM25, deferred, turn } from "../support/traffic.js";

const JSON_TYPE = { "content-type": "application/json" };

async function setUp() {
  const sight = newSight({ agent: "007" });
  const { id } = await turn(sight, {
    tools: [BM25, deferred("send"), deferred("draft")],
    searches: [["send"]],
    calls: ["send"],
  });
  const app = createApp(sight);
  const json = async (path, init?) => (await app.request(path, init)).json();
  const post = (label) => json("/v1/labels", { method: "POST", headers: JSON_TYPE, body: JSON.stringify(label) });
  return { sight, app, json, post, reference: id };
}

describe("the HTTP app", () => {
  it("draws an audit, and guards that as it guards labels", async () => {
    const { sight, app, reference } = await setUp();
    const draw = (body, headers = JSON_TYPE) =>
      app.request("/v1/audits", { method: "POST", headers, body: JSON.stringify(body) });

    const refused = [
      await draw({ count: 1 }, { "content-type": "text/plain" }),
      await draw({ count: 1, agent: "a".repeat(70_000) }),
      await draw({ count: "1" }),
      await draw({ count: 1, from: "soon" }),
    ];
    expect(refused.map(({ status }) => status)).toEqual([415, 413, 400, 400]);
    expect((await sight.report()).audit.drawn).toBe(0);
    expect(await (await draw({ count: 5, agent: "007", to: null })).json()).toMatchObject({
      items: [{ id: reference }],
    });
  });

  it("takes a correction, a confirmation and a withdrawal", async () => {
    const { json, post, reference } = await setUp();
    const outcome = async () => (await json("/v1/turns")).items[0].outcome;

    expect(await post({ reference, expected: ["draft"] })).toMatchObject({ status: "joined", turn: reference });
    expect(await outcome()).toBe("not_retrieved");
    await post({ reference, confirmed: true, source: "reviewer", id: "review/1" });
    expect(await outcome()).toBe("correct");
    expect(await json("/v1/labels/review%2F1", { method: "DELETE" })).toEqual({ id: "review/1", status: "withdrawn" });
    expect(await outcome()).toBe("not_retrieved");
  });

  it("serves what the library returns", async () => {
    const { sight, json, reference } = await setUp();
    await sight.correct(reference, { expected: ["draft"] });
    expect(await json("/v1/report")).toStrictEqual(await sight.report());
    expect(await json("/v1/turns")).toStrictEqual(await sight.turns());
    expect(await json("/healthz")).toEqual({ status: "ok" });
  });

  it.each([
    ["agent=007", 1],
    ["agent=other", 0],
    ["from=2020-01-01", 1],
    ["to=2020-01-01T00:00:00+02:00", 0],
    ["from=0&to=1700000000000", 0],
    ["probes=true", 0],
  ])("filters by %s", async (query, turns) => {
    const { json } = await setUp();
    expect((await json(`/v1/report?${query}`)).turns).toBe(turns);
    expect((await json(`/v1/turns?limit=5&${query}`)).items).toHaveLength(turns);
  });

  it("serves Prometheus text", async () => {
    const response = await (await setUp()).app.request("/metrics");
    expect(response.headers.get("content-type")).toMatch(/^text\/plain; version=0\.0\.4/);
    expect(sample(await response.text(), "toolsight_turns_total", { agent: "007" })).toBe(1);
  });

  it("can be mounted in the host's app", async () => {
    const host = new Hono().route("/toolsight", (await setUp()).app);
    expect((await (await host.request("/toolsight/v1/report")).json()).turns).toBe(1);
    expect((await host.request("/toolsight/v1/report?from=soon")).status).toBe(400);
  });

  it("reads null as absent, and a pasted reference without its white space", async () => {
    const { post, reference } = await setUp();
    expect((await post({ reference: ` ${reference}\n`, expected: ["draft"], wrong: null, at: null })).status).toBe(
      "joined",
    );
  });

  it("reads a label that was saved with a byte order mark", async () => {
    const { json, reference } = await setUp();
    const body = `\uFEFF${JSON.stringify({ reference })}\r\n`;
    expect((await json("/v1/labels", { method: "POST", headers: JSON_TYPE, body })).status).toBe("joined");
  });

  it.each([
    ["broken JSON", JSON_TYPE, "{", 400, /not a JSON object/],
    ["a list", JSON_TYPE, "[]", 400, /not a JSON object/],
    ["no reference", JSON_TYPE, '{"expected":[]}', 400, /reference/],
    ["a mistyped field", JSON_TYPE, '{"reference":"m","expcted":[]}', 400, /"expcted"/],
    ["a confirmation that corrects", JSON_TYPE, '{"reference":"m","confirmed":true,"expected":[]}', 400, /"expected"/],
    ["a form", { "content-type": "text/plain" }, '{"reference":"m"}', 415, /application\/json/],
    ["too much", JSON_TYPE, `{"reference":"${"m".repeat(70_000)}"}`, 413, /65536 bytes/],
  ])("refuses %s, and says why", async (_what, headers, body, status, cause) => {
    const { app, sight } = await setUp();
    const response = await app.request("/v1/labels", { method: "POST", headers, body });
    expect([response.status, await response.json()]).toEqual([status, { error: expect.stringMatching(cause) }]);
    expect((await sight.report()).labels.pending).toBe(0);
  });

  it.each([
    ["/v1/report?from=soon", /from: .*ISO 8601/],
    ["/v1/report?from=2026-02-01&to=2026-01-01", /`from` is after `to`/],
    ["/v1/report?from=20260301", /from: .*dashes/],
    ["/v1/report?agnet=a", /"agnet"/],
    ["/v1/turns?limit=0", /limit/],
    ["/v1/turns?limit=10001", /limit/],
    ["/v1/turns?cursor=123", /cursor/],
  ])("refuses %s, and says why", async (path, cause) => {
    const response = await (await setUp()).app.request(path);
    expect([response.status, await response.json()]).toEqual([400, { error: expect.stringMatching(cause) }]);
  });

  it("answers 503 for a label that it cannot store, and still serves health and metrics", async () => {
    const app = createApp(newSight({ store: tempFolder() }));
    const response = await app.request("/v1/labels", { method: "POST", headers: JSON_TYPE, body: '{"reference":"m"}' });

    expect([response.status, (await app.request("/healthz")).status]).toEqual([503, 200]);
    expect(sample(await (await app.request("/metrics")).text(), "toolsight_store_up")).toBe(0);
  });
});

describe("the server", () => {
  it("answers only to loopback names, and lists its routes for an unknown one", async () => {
    const { url, close } = await listen((await setUp()).app, 0);
    onTestFinished(close);
    const statusFor = (host) =>
      new Promise((resolve) =>
        get(`${url}/v1/turns`, { headers: { host } }, (response) => resolve(response.resume().statusCode)),
      );

    expect([await statusFor("localhost:1234"), await statusFor("rebound.example")]).toEqual([200, 403]);
    expect((await (await fetch(url)).json()).routes).toContain("POST /v1/labels");
  });
});
