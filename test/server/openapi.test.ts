import { Validator } from "@cfworker/json-schema";
import { Hono } from "hono";
import { describe, expect, it } from "vitest";
import { createApp as createBuiltApp } from "../../dist/src/packed/server.js";
import { DAY } from "../../src/measure/time.js";
import { createApp } from "../../src/server/app.js";
import { listen } from "../../src/server/listen.js";
import { ROUTES } from "../../src/support/collector-protocol.js";
import { exchange, gateway, newToken } from "../collector/helpers.js";
import { simulatedJudge, TOOLS } from "../judge/simulated.js";
import { newSight } from "../support/sight.js";
import { tempFolder } from "../support/stores.js";
import { turn } from "../support/traffic.js";

const tokens = { write: newToken(), read: newToken(), admin: newToken() };
const documentOf = async (app, path = "/openapi.json") => (await app.request(path)).json();

/** The document leaves replies open to new fields. Closed, it also shows up a field that it lacks. */
function closed(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(closed);
  const copy = Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, closed(inner)]));
  return copy.type === "object" && copy.properties ? { additionalProperties: false, ...copy } : copy;
}

/** Holds requests and replies to the document, by an independent reader of JSON Schema. */
function checker(document) {
  const { components } = document;
  const seen = new Set();
  const faultsOf = (schema, value, shape = (open) => open) =>
    new Validator(shape({ ...schema, components }), "2020-12")
      .validate(value)
      .errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
  const check = async (method, url, body, response) => {
    const path = url.split("?")[0].replace(/(?<=^\/v1\/labels\/).+/, "{id}");
    const operation = document.paths[path][method.toLowerCase()];
    const given = operation.responses[response.status];
    expect(given, `${method} ${path} ${response.status}`).toBeDefined();
    const { content, headers = {} } = given.$ref ? components.responses[given.$ref.split("/").at(-1)] : given;
    const [type] = response.headers.get("content-type").split(";");
    const value = type === "application/json" ? await response.json() : await response.text();
    const request = body && response.ok ? operation.requestBody.content["application/json"].schema : undefined;
    const declared = operation.parameters?.map(({ name }) => name) ?? [];
    const faults = [
      ...faultsOf(content[type].schema, value, closed),
      ...(request ? faultsOf(request, JSON.parse(body)) : []),
      ...(path === "/readyz" ? [] : Object.keys(headers).filter((name) => !response.headers.has(name))),
      ...[...new URLSearchParams(response.ok ? url.split("?")[1] : "").keys()].filter((key) => !declared.includes(key)),
    ];
    expect(faults, `${method} ${path} ${response.status}`).toEqual([]);
    seen.add(`${operation.operationId} ${response.status}`);
    return value;
  };
  return { check, seen };
}

function client(app, check) {
  return async (method, url, { body = "", token = tokens.admin, type = "application/json" } = {}) => {
    const text = body === "" ? undefined : JSON.stringify(body);
    const headers = { "content-type": type, authorization: `Bearer ${token}` };
    return check(method, url, text, await app.request(url, { method, headers, body: text }));
  };
}

describe("/openapi.json", () => {
  it("has every route of the API and no other, and each reference in it leads somewhere", async () => {
    const app = createApp(newSight(), { tokens });
    const document = await documentOf(app);
    const served = app.routes
      .filter(({ method, path }) => method !== "OPTIONS" && !path.startsWith("/ui/"))
      .map(({ method, path }) => `${method} ${path.replace(/:(\w+)/g, "{$1}")}`);
    const described = Object.entries(document.paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
    );
    expect(new Set(described), "see src/server/openapi/operations.ts").toEqual(new Set(served));

    const references = [...JSON.stringify(document).matchAll(/"\$ref":"#\/([^"]+)"/g)].map(([, path]) => path);
    const broken = references.filter((path) => !path.split("/").reduce((within, key) => within?.[key], document));
    expect([document.openapi, references.length > 50, broken]).toEqual(["3.1.0", true, []]);
    expect(document.paths["/v1/turns"].get.security).toEqual([{ token: ["read"] }]);
  });

  it("names the prefix that it is mounted under", async () => {
    const host = new Hono().route("/a/b", createApp(newSight()));
    expect((await documentOf(host, "/a/b/openapi.json")).servers).toEqual([{ url: "/a/b" }]);
  });

  it("fits what a real sender and a real collector say to each other, on every route", async () => {
    const app = createApp(newSight(), { tokens });
    const document = await documentOf(app);
    const { check, seen } = checker(document);
    const ask = client(app, check);
    const { url, close } = await listen(app, 0);
    const between = await gateway(url);
    const checks = [];
    between.script = async ({ body, path, response, forward }) => {
      const answer = await forward();
      checks.push([body ? "POST" : "GET", path, body, answer.clone()]);
      return response.writeHead(answer.status).end(await answer.text());
    };

    const sight = newSight({ store: between.url, token: tokens.admin, captureText: true });
    const searches = [[["mail_send"]], [[]], ["unavailable"], [["notes_add", "mail_send"]], [["notes_add"]]];
    const ids = [];
    for (const each of searches) {
      const text = "Use mail_send now";
      ids.push((await turn(sight, { tools: TOOLS, text, searches: each, calls: ["notes_add"] })).id);
    }
    await sight.correct(ids[3], { expected: [["mail_send", "nowhere"]] });
    await sight.withdraw((await sight.correct("not yet seen")).id);
    await sight.judge({ client: simulatedJudge });
    for (const { id } of await sight.audit(3)) await sight.confirm(id, { source: "reviewer" });
    await sight.turns({ limit: 3, from: Date.now() - DAY });
    const report = await sight.report({ top: 5, precision: 0.1 });
    await sight.metrics();
    await sight.prune({ text: "0d", turns: "1d" });
    await sight.erase(ids[4]);
    await sight.rebuild();
    const browsers = sight.correctionToken(ids[0]);
    await sight.close();
    await close();
    for (const each of checks) await check(...each);
    expect([report.estimated, report.mend]).not.toContain(null);

    await ask("POST", "/v1/labels", {
      body: { reference: "later", missing: ["a", [{ name: "b" }]], at: "2026-01-01" },
    });
    await ask("POST", "/v1/labels", { body: { reference: ids[1], confirmed: true, id: "mine" } });
    await ask("DELETE", "/v1/labels/mine");
    await ask("POST", "/v1/corrections", { body: { wrong: ["notes_add"] }, token: browsers });
    for (const path of ["/healthz", "/readyz", "/metrics", "/ui", "/openapi.json", "/v1/report", "/v1/turns"]) {
      await ask("GET", path);
    }
    // Only the built package has the runbook beside it.
    await client(createBuiltApp(sight), check)("GET", "/runbook");
    const all = Object.values(document.paths).flatMap((methods) => Object.values(methods));
    expect(all.map(({ operationId }) => `${operationId} 200`).filter((each) => !seen.has(each))).toEqual([]);
    expect(seen).toContain("sendBatch 409");
  });

  it("fits the errors", async () => {
    const app = createApp(newSight(), { tokens });
    const { check, seen } = checker(await documentOf(app));
    const ask = client(app, check);
    await ask("GET", "/v1/report?from=soon");
    await ask("GET", "/v1/report", { token: "unknown" });
    await ask("GET", "/v1/report", { token: tokens.write });
    await ask("POST", "/v1/labels", { body: {}, type: "text/plain" });
    await ask("POST", "/v1/labels", { body: { reference: "a".repeat(70_000) } });

    const down = client(createApp(newSight({ store: tempFolder() })), check);
    await down("GET", "/readyz");
    await down("POST", ROUTES.batches, { body: { exchanges: [exchange("a")] } });
    await client(createApp(newSight({ store: (await gateway("")).url })), check)("GET", ROUTES.overview);
    expect([...seen].map((each) => Number(each.split(" ")[1]))).toEqual([400, 401, 403, 415, 413, 503, 503, 421]);
  });

  it.each([
    [{ reference: "a", expected: [] }, true],
    [{ reference: "a", confirmed: true, at: 1.7e12 }, true],
    [{ expected: [] }, false],
    [{ reference: " " }, false],
    [{ reference: "a", expcted: [] }, false],
    [{ reference: "a", confirmed: true, wrong: ["b"] }, false],
    [{ reference: "a", source: "oracle" }, false],
    [{ reference: "a", at: "soon" }, false],
  ])("agrees with the route on the label %j", async (label, isValid) => {
    const app = createApp(newSight());
    const { components } = await documentOf(app);
    const headers = { "content-type": "application/json" };
    const { ok } = await app.request("/v1/labels", { method: "POST", headers, body: JSON.stringify(label) });
    const { valid } = new Validator({ $ref: "#/components/schemas/Label", components }, "2020-12").validate(label);
    expect([ok, valid]).toEqual([isValid, isValid]);
  });
});
