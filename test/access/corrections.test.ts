import { afterEach, describe, expect, it, vi } from "vitest";
import { createApp } from "../../src/server/app.js";
import { newSight } from "../support/sight.js";
import { tempFolder } from "../support/stores.js";
import { bearer, guardedApp, JSON_TYPE, newToken, record, TOKENS } from "./helpers.js";

afterEach(() => void vi.useRealTimers());

async function correct(app, token, body = {}) {
  const headers = { ...JSON_TYPE, ...bearer(token), origin: "https://chat.example" };
  const response = await app.request("/v1/corrections", { method: "POST", headers, body: JSON.stringify(body) });
  return { status: response.status, body: await response.json(), headers: Object.fromEntries(response.headers) };
}
const labelOf = async (sight, id) => (await sight.turns()).items.find((turn) => turn.id === id).label;

describe("a browser's token", () => {
  it("corrects its turn as a user, and each answer replaces the last", async () => {
    const { app, sight, id } = await guardedApp();
    const other = await record(sight);
    const token = sight.correctionToken(` ${id}\n`);
    await correct(app, token, { expected: ["draft"] });
    const first = await labelOf(sight, id);
    expect(first).toMatchObject({ source: "user", expected: ["draft"] });

    await correct(app, token, { confirmed: true });
    expect((await sight.turns({ outcome: "correct" })).items).toMatchObject([{ id, label: { id: first.id } }]);
    await sight.withdraw(first.id);
    expect([await labelOf(sight, id), await labelOf(sight, other.id)]).toEqual([undefined, undefined]);
  });

  it("learns the same whether the turn and the tool exist or not", async () => {
    const { app, sight, id } = await guardedApp();
    for (const [reference, tool] of [
      [id, "Draft"],
      [id, "unheard_of"],
      ["订单 7", "draft"],
    ]) {
      const { status, body } = await correct(app, sight.correctionToken(reference), { expected: [tool] });
      expect([status, body]).toEqual([200, { status: "received" }]);
    }
    expect(JSON.stringify((await sight.report()).labels)).toContain("订单 7");
  });

  it.each([
    [{ source: "reviewer" }, 400],
    [{ id: "review_1" }, 400],
    [{ at: "2100-01-01" }, 400],
    [{ reference: "another" }, 400],
    [{ confirmed: true, expected: ["draft"] }, 400],
    [{ expected: "draft" }, 400],
    [{ expected: Array(100).fill("a".repeat(200)) }, 413],
  ])("cannot send what is in case %#", async (body, status) => {
    const { app, sight, id } = await guardedApp();
    const reply = await correct(app, sight.correctionToken(id), body);
    expect([reply.status, reply.headers["access-control-allow-origin"]]).toEqual([status, "*"]);
    expect(await labelOf(sight, id)).toBeUndefined();
  });

  it("is void with any part changed, or when a reader or a stranger signed it", async () => {
    const { app, sight, id } = await guardedApp();
    const parts = sight.correctionToken(id).split(".");
    const tokens = [
      ...["session", btoa("other!"), "9999999999999", "A".repeat(43)].map((part, at) => parts.with(at, part).join(".")),
      ...[TOKENS.read, newToken()].map((token) => newSight({ token }).correctionToken(id)),
    ];
    for (const token of tokens) expect((await correct(app, token)).status).toBe(401);
    expect((await correct(createApp(sight), parts.join("."))).body.error).toMatch(/has no tokens/);
    expect(await labelOf(sight, id)).toBeUndefined();
  });

  it("expires, and outlives a rotation only while its signer is kept", async () => {
    const { app, sight, id } = await guardedApp();
    const [short, usual] = [sight.correctionToken(id, { expiresInSeconds: 600 }), sight.correctionToken(id)];
    const withWrite = (write) => createApp(sight, { tokens: { ...TOKENS, write } });
    expect((await correct(withWrite([newToken(), TOKENS.write]), short)).status).toBe(200);
    expect((await correct(withWrite(newToken()), short)).status).toBe(401);

    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 600_000 });
    expect(await correct(app, short)).toMatchObject({ status: 401, body: { error: "the token has expired" } });
    expect((await correct(app, usual)).status).toBe(200);
    vi.setSystemTime(Date.now() + 86_400_000);
    expect((await correct(app, usual)).status).toBe(401);
  });

  it("has ten tries, however many tokens the turn is given", async () => {
    const { app, sight, id } = await guardedApp();
    for (let count = 0; count < 10; count++) expect((await correct(app, sight.correctionToken(id))).status).toBe(200);
    expect(await correct(app, sight.correctionToken(id))).toMatchObject({
      status: 429,
      headers: { "retry-after": expect.stringMatching(/^\d+$/), "access-control-expose-headers": "retry-after" },
    });
    expect((await correct(app, sight.correctionToken("another"))).status).toBe(200);
  });

  it("is not told why the store failed", async () => {
    const sight = newSight({ store: tempFolder(), token: TOKENS.write });
    const { status, body } = await correct(createApp(sight, { tokens: TOKENS }), sight.correctionToken("m"));
    expect([status, body]).toEqual([503, { error: "the correction was not stored; send it again" }]);
  });

  it("opens no other route to other sites", async () => {
    const { app } = await guardedApp();
    const allowed = async (path) =>
      (await app.request(path, { method: "OPTIONS" })).headers.get("access-control-allow-origin");
    expect(await Promise.all(["/v1/corrections", "/v1/labels", "/v1/turns"].map(allowed))).toEqual(["*", null, null]);
  });

  it("is refused for bad input when it is made", () => {
    const sight = newSight({ token: TOKENS.write });
    expect(() => newSight().correctionToken("m")).toThrow(/option token/);
    expect(() => sight.correctionToken(" ")).toThrow(/invalid reference/);
    expect(() => sight.correctionToken("m", { ttl: 1 })).toThrow(/expiresInSeconds/);
    for (const expiresInSeconds of [0, Number.NaN, "60", 31 * 86_400]) {
      expect(() => sight.correctionToken("m", { expiresInSeconds })).toThrow(/30 days/);
    }
  });
});
