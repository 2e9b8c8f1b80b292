import { afterEach, describe, expect, it, vi } from "vitest";
import { createApp } from "../../src/server/app.js";
import { sign } from "../../src/support/token.js";
import { bearer, cookieOf, guardedApp, JSON_TYPE, logIn, newToken, TOKENS } from "./helpers.js";

afterEach(() => void vi.useRealTimers());

const statusOf = async (app, headers, path = "/ui") => (await app.request(path, { headers })).status;
const draw = async (app, headers, origin = "") => {
  const init = { method: "POST", headers: { ...JSON_TYPE, ...headers }, body: '{"count":1}' };
  return (await app.request(`${origin}/ui/review-audit`, init)).status;
};

describe("the log-in", () => {
  it.each(["/ui", "/ui/", "/ui/turns?agent=a%26b&from=24h", "/ui/turns/"])("leads back to %s", async (path) => {
    const { app } = await guardedApp();
    const asked = new URL(path, "http://localhost");
    const form = new URL(
      (await app.request(path, { headers: { accept: "text/html" } })).headers.get("location"),
      asked,
    );
    expect(form.pathname).toBe("/ui/login");
    const done = await logIn(app, ` ${TOKENS.read}\n`, { path: form.href });
    expect(new URL(done.headers.get("location"), form).href).toBe(asked.href);
    expect(await statusOf(app, cookieOf(done), path)).toBe(200);
  });

  it.each(["https://other.example", "//other.example", "ui/../../x", "ui?a\r\nb: c"])(
    "will not lead to %j",
    async (next) => {
      const path = `/ui/login?next=${encodeURIComponent(next)}`;
      expect((await logIn((await guardedApp()).app, TOKENS.read, { path })).headers.get("location")).toBe("../ui");
    },
  );

  it.each([
    ["an unknown token", newToken(), "not one of this collector"],
    ["a write token", TOKENS.write, "may not read"],
  ])("refuses %s, and does not show it", async (_what, token, cause) => {
    const response = await logIn((await guardedApp()).app, token);
    const page = await response.text();
    expect([response.status, response.headers.get("set-cookie")]).toEqual([403, null]);
    expect([page.includes(cause), page.includes(token)]).toEqual([true, false]);
  });

  it("sets a cookie that holds no token, and is Secure where TLS ends at a gateway", async () => {
    const { app } = await guardedApp();
    const cookieFor = async (headers) => (await logIn(app, TOKENS.read, { headers })).headers.get("set-cookie");
    expect(await cookieFor({})).toMatch(/^toolsight_session=[\w.-]+; Max-Age=43200; HttpOnly; SameSite=Lax$/);
    expect(await cookieFor({})).not.toContain(TOKENS.read);
    expect(await cookieFor({ "x-forwarded-proto": "https" })).toContain("; Secure");
    expect(await cookieFor({ origin: "https://sight.example", "sec-fetch-site": "same-origin" })).toContain("; Secure");
  });

  it("holds on every collector that has the token, for twelve hours", async () => {
    const { app, sight } = await guardedApp();
    const cookie = cookieOf(await logIn(app, TOKENS.read));
    const withRead = (read) => createApp(sight, { tokens: { ...TOKENS, read } });
    expect(await statusOf(withRead([newToken(), TOKENS.read]), cookie)).toBe(200);
    expect(await statusOf(withRead(newToken()), cookie)).toBe(401);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 12 * 3_600_000 + 1 });
    expect(await statusOf(app, cookie)).toBe(401);
  });

  it("takes no cookie that a writer signed, or that was signed for a turn", async () => {
    const { app } = await guardedApp();
    const claim = { subject: "x", expires: Date.now() + 600_000 };
    for (const value of [sign(TOKENS.write, "session", claim), sign(TOKENS.review, "turn", claim), TOKENS.read, "%"]) {
      expect(await statusOf(app, { cookie: `toolsight_session=${value}` })).toBe(401);
    }
  });

  it("lets a reviewer write, and a reader only look", async () => {
    const { app, id } = await guardedApp();
    const [reader, reviewer] = [cookieOf(await logIn(app, TOKENS.read)), cookieOf(await logIn(app, TOKENS.review))];
    expect([await draw(app, reader), await draw(app, reviewer)]).toEqual([403, 200]);
    for (const path of ["/ui/review", `/ui/turn?id=${id}`]) {
      const hasScript = async (headers) => (await (await app.request(path, { headers })).text()).includes("<script");
      expect([await hasScript(reader), await hasScript(reviewer)]).toEqual([false, true]);
    }
  });

  it("is not there without tokens", async () => {
    const app = createApp((await guardedApp()).sight);
    expect([await statusOf(app, {}), await statusOf(app, {}, "/ui/login")]).toEqual([200, 404]);
    expect(await (await app.request("/ui")).text()).not.toContain("Log out");
  });
});

describe("the page", () => {
  it.each([
    [{ "sec-fetch-site": "cross-site" }, 403],
    [{ "sec-fetch-site": "same-site" }, 403],
    [{ origin: "http://other.example" }, 403],
    [{ origin: "http://localhost:8080" }, 403],
    [{ origin: "null" }, 403],
    [{ origin: "http://localhost" }, 200],
    [{ origin: "https://localhost" }, 200],
    [{ origin: "http://sight.example", "x-forwarded-host": "sight.example" }, 200],
    [{ origin: "https://sight.example", "sec-fetch-site": "same-origin" }, 200],
  ])("answers a write that comes with %j by %i", async (headers, status) => {
    const { app } = await guardedApp();
    expect(await draw(app, { ...cookieOf(await logIn(app, TOKENS.review)), ...headers })).toBe(status);
    for (const path of ["/ui/login", "/ui/logout"]) {
      expect((await logIn(app, TOKENS.review, { path, headers })).status).toBe(status === 200 ? 303 : 403);
    }
  });

  it.each([
    ["localhost:7117", 200],
    ["127.0.0.2", 200],
    ["[::1]:7117", 200],
    ["SIGHT.example.:8443", 200],
    ["rebound.example", 403],
    ["sight.example.rebound.example", 403],
    ["127.0.0.1.rebound.example", 403],
  ])("answers under the name %s by %i", async (host, status) => {
    const { app } = await guardedApp({ allowedHosts: ["https://Sight.example/ui"] });
    expect(await statusOf(app, cookieOf(await logIn(app, TOKENS.read)), `http://${host}/ui`)).toBe(status);
    expect(await statusOf(app, {}, `http://${host}/ui/login`)).toBe(status);
    expect(await statusOf(app, bearer(TOKENS.read), `http://${host}/metrics`)).toBe(200);
  });
});
