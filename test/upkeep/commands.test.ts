import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createApp } from "../../src/server/app.js";
import { TOKENS } from "../access/helpers.js";
import { collector, post, serve } from "../collector/helpers.js";
import { run } from "../support/command.js";
import { newSight } from "../support/sight.js";
import { STORES, tempFolder } from "../support/stores.js";
import { chatOn, DAY, worldOn } from "./world.js";

const texts = async (sight) => (await sight.turns()).items.map(({ text }) => text);

/** A turn of 10 days ago, one of 3 days ago, and one of now. */
async function threeAges(store, options = {}) {
  const { sight, clock } = worldOn(store, options);
  for (const days of [10, 3, 0]) {
    clock.now = Date.now() - days * DAY;
    await sight.context({ conversation: `chat-${days}` }, () => chatOn(sight).ask(`${days} days`));
    await sight.flush();
  }
  return sight;
}

describe("the commands", () => {
  it("prune, erase and rebuild, and say what they did", async () => {
    const store = await STORES[0].create();
    const sight = await threeAges(store);
    const env = { TOOLSIGHT_STORE: store, TOOLSIGHT_KEEP_TEXT: "1D", TOOLSIGHT_KEEP_ROLLUPS: "" };
    const pruned = await run(["prune", "--keep-turns", "7d", "--compact"], { env });
    expect(pruned).toMatchObject({ code: 0, stdout: expect.stringMatching(/turns +1\n[^]*written anew/) });
    expect(statSync(`${store}-wal`).size).toBe(0);
    expect(await texts(sight)).toEqual(["0 days", undefined]);

    const erased = await run(["erase", "chat-0", "no\u001b[2Jsuch"], { env });
    expect(erased.code).toBe(2);
    expect(erased.stdout).toMatch(
      /^chat-0: erased 1 turn, 2 exchanges and 0 labels at .*\n.*nothing stored goes by it/,
    );
    expect(erased.stdout).not.toContain("\u001b");

    expect(JSON.parse((await run(["rebuild", "--json"], { env })).stdout)).toEqual({ exchanges: 2, labels: 0 });
    expect(await sight.report()).toMatchObject({ turns: 2, pruned: { turns: 1 } });
  });

  it("name what is wrong, and make no store", async () => {
    const store = join(tempFolder(), "none.db");
    const faults = await Promise.all([
      run(["erase", "chat-0", "--store", store]),
      run(["prune", "--store", ":memory:"]),
      run(["serve", "--store", store, "--keep-turns", "30"]),
      run(["serve", "--store", store, "--keep-rollups", "30d"]),
    ]);
    expect(faults.map(({ code, stderr }) => [code, stderr])).toEqual(
      ["there is no store", "say how long to keep", "such as 12h or 30d", "before their turns"].map((cause) => [
        1,
        expect.stringContaining(cause),
      ]),
    );
    expect(existsSync(store)).toBe(false);
  });
});

describe.each(STORES)("collectors on $name", ({ create }) => {
  it("prune one store side by side, and erase and rebuild only for an administrator", async () => {
    const store = await create();
    await threeAges(store);
    const env = { TOOLSIGHT_KEEP_TEXT: "1d", TOOLSIGHT_KEEP_TURNS: "7d" };
    const tokens = {
      TOOLSIGHT_WRITE_TOKEN: TOKENS.write,
      TOOLSIGHT_READ_TOKEN: TOKENS.read,
      TOOLSIGHT_ADMIN_TOKEN: TOKENS.admin,
    };
    const [guarded, open] = await Promise.all([serve(store, { ...env, ...tokens }), serve(store, env)]);
    await expect(newSight({ store: open.url }).erase("chat-3")).rejects.toThrow("give it an admin token");
    const sender = newSight({ store: guarded.url, token: TOKENS.admin });
    await expect.poll(() => texts(sender), { timeout: 60_000 }).toEqual(["0 days", undefined]);

    expect(await sender.prune()).toMatchObject({ turns: 0, before: { turns: expect.any(String) } });
    expect(await sender.erase("chat-3")).toMatchObject({ turns: 1 });
    expect(await sender.rebuild()).toEqual({ exchanges: 2, labels: 0 });
    expect(await sender.report()).toMatchObject({ turns: 2, pruned: { turns: 1 } });
  });
});

describe("the route", () => {
  it("applies a sender's retention, and tells it of what came too late", async () => {
    const { url } = await collector();
    await threeAges(url);
    const sender = newSight({ store: url, retention: { turns: "2d" } });
    await expect.poll(() => texts(sender), { timeout: 60_000 }).toEqual(["0 days"]);
    const late = await threeAges(url);
    expect(late.warnings).toEqual([expect.stringContaining("pruned")]);
    expect(await late.report()).toMatchObject({ turns: 4 });
  });

  it("gives a repeated request the same receipt, and refuses what is no job", async () => {
    const { url } = await collector();
    await threeAges(url);
    const send = async (body) => (await post(`${url}/v1/collector/upkeep`, body)).json();
    const job = { id: "1", job: "erase", reference: "chat-0" };
    const first = await send(job);
    expect(first).toMatchObject({ done: true, result: { turns: 1 } });
    expect(await send(job)).toEqual(first);
    for (const body of [{}, { job: "erase" }, { job: "prune", turns: 1 }, { job: "rebuild", id: 1 }]) {
      expect(await send(body)).toEqual({ error: expect.stringMatching(/^invalid /) });
    }
  });

  it("is off in an app that has no tokens, unless it is asked for", async () => {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: '{"job":"rebuild"}' };
    const statusWith = async (options) =>
      (await createApp(newSight(), options).request("/v1/collector/upkeep", request)).status;
    expect([await statusWith({}), await statusWith({ upkeep: true })]).toEqual([403, 200]);
  });

  it("takes the administrator's token alone", async () => {
    const { write, read, review, admin } = TOKENS;
    const app = createApp(newSight(), { tokens: TOKENS });
    const statusFor = async (token) => {
      const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
      return (await app.request("/v1/collector/upkeep", { method: "POST", headers, body: '{"job":"rebuild"}' })).status;
    };
    expect(await Promise.all([write, read, review, admin].map(statusFor))).toEqual([403, 403, 403, 200]);
  });
});
