import { Hono } from "hono";
import { describe, expect, it } from "vitest";
import { guarded } from "../../src/server/access/guard.js";
import { readAccess } from "../../src/server/access/options.js";
import { NEEDS, nameOfRoute } from "../../src/server/access/routes.js";
import { createApp } from "../../src/server/app.js";
import { newSight } from "../support/sight.js";
import { bearer, cookieOf, guardedApp, JSON_TYPE, logIn, newToken, TOKENS } from "./helpers.js";

/** Written out again, so that a change to who may do what has to be meant. */
const HOLDERS = {
  any: ["write", "read", "review", "admin"],
  write: ["write", "review", "admin"],
  read: ["read", "review", "admin"],
  review: ["review", "admin"],
  admin: ["admin"],
  turn: ["browser"],
};

const ask = (app, route, headers, prefix = "") => {
  const [method, path] = route.replace(":action", "review-progress").replace(":id", "1").split(" ");
  const body = method === "POST" ? "{}" : undefined;
  return app.request(prefix + path, { method, body, headers: { ...JSON_TYPE, ...headers } });
};

const namesIn = ({ routes }) => [...new Set(routes.map(({ method, path }) => nameOfRoute(method, path)))];

describe("the table of routes", () => {
  it("lists every route that is served", async () => {
    const names = namesIn((await guardedApp()).app);
    expect(names).toContain("GET /v1/turns");
    expect(names.filter((name) => !(name in NEEDS))).toEqual([]);
  });

  it.each(["", "/tools/sight"])("lets in just those whom it names, mounted at '%s'", async (prefix) => {
    const { app, sight, id } = await guardedApp();
    const host = new Hono().route(prefix || "/", app);
    const callers = {
      nobody: {},
      stranger: bearer(newToken()),
      browser: bearer(sight.correctionToken(id)),
      ...Object.fromEntries(Object.entries(TOKENS).map(([role, token]) => [role, bearer(token)])),
    };
    for (const route of namesIn(app).filter((name) => NEEDS[name] !== "nothing")) {
      const admitted = [];
      for (const [name, headers] of Object.entries(callers)) {
        if (![401, 403].includes((await ask(host, route, headers, prefix)).status)) admitted.push(name);
      }
      expect([route, admitted]).toEqual([route, HOLDERS[NEEDS[route]]]);
    }
  });

  it("closes a route that it does not list", async () => {
    const inner = new Hono();
    inner.post("/v1/new", (c) => c.text("done")).all("/any/*", (c) => c.text("done"));
    const app = guarded(inner, readAccess({ tokens: TOKENS }));
    for (const route of ["POST /v1/new", "GET /any/thing"]) {
      const replies = [{}, bearer(TOKENS.review), bearer(TOKENS.admin)].map((headers) => ask(app, route, headers));
      expect((await Promise.all(replies)).map(({ status }) => status)).toEqual([401, 403, 200]);
    }
  });

  it("holds for other spellings of a route", async () => {
    const { app } = await guardedApp();
    for (const route of ["HEAD /v1/turns", "GET /v1/%74urns", "GET /healthz/../v1/turns", "GET /ui/turns/"]) {
      expect([route, (await ask(app, route, {})).status]).toEqual([route, 401]);
    }
  });

  it("leaves probes open, and the host's own routes alone", async () => {
    const host = new Hono().route("/", (await guardedApp()).app).get("/shop", (c) => c.text("open"));
    for (const path of ["/healthz", "/shop"]) expect((await host.request(path)).status).toBe(200);
  });
});

describe("a token", () => {
  it("is taken as a bearer's, as a URL's password, or beside a gateway's password", async () => {
    const { app } = await guardedApp();
    const basic = (password) => ({ authorization: `Basic ${btoa(`agent:${password}`)}` });
    for (const headers of [
      { authorization: `bearer ${TOKENS.read}` },
      basic(TOKENS.read),
      { ...basic("gateway"), "x-toolsight-token": TOKENS.read },
    ]) {
      expect((await app.request("/metrics", { headers })).status).toBe(200);
    }
  });

  it("is not taken from the query, nor does the page's cookie stand for it", async () => {
    const { app } = await guardedApp();
    const headers = cookieOf(await logIn(app, TOKENS.admin));
    const response = await app.request(`/v1/turns?token=${TOKENS.read}`, { headers });
    expect([response.status, response.headers.get("www-authenticate")]).toEqual([401, 'Bearer realm="toolsight"']);
  });

  it("may be one of several, while it replaces another", async () => {
    const next = newToken();
    const { app } = await guardedApp({ tokens: { ...TOKENS, read: [`${next}\n`, TOKENS.read] } });
    for (const token of [next, TOKENS.read]) expect((await ask(app, "GET /v1/report", bearer(token))).status).toBe(200);
  });

  const { write, read } = TOKENS;
  it.each([
    [{ tokens: { write } }, /no read token/],
    [{ tokens: { write: undefined, read: undefined } }, /no write token/],
    [{ tokens: { write, read: write } }, /write and read tokens are the same/],
    [{ tokens: { write, read, admin: [newToken(), read] } }, /read and admin tokens are the same/],
    [{ tokens: { write: write.slice(0, 31), read } }, /write token: it must have 32/],
    [{ tokens: { write: "changeme12".repeat(4), read } }, /too easy to guess/],
    [{ tokens: { write: `${"a".repeat(40)}1`, read } }, /too easy to guess/],
    [{ tokens: { write: `"${write}"`, read } }, /may hold only/],
    [{ tokens: { write, read, reveiw: newToken() } }, /expected \{ write, read, review, admin \}/],
    [{ tokens: null }, /invalid tokens/],
    [{ tokens: TOKENS, allowedHosts: ["*"] }, /no wildcard/],
    [{ tokens: TOKENS, rateLimit: 0 }, /rate limit/],
    [{ allowedHosts: ["a.example"] }, /need a write token/],
  ])("is refused at the start, unshown, in case %#", (options, cause) => {
    const create = () => createApp(newSight(), options);
    expect(create).toThrow(cause);
    expect(create).not.toThrow(/[\da-f]{16}/);
  });
});
