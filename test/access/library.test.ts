import { describe, expect, it } from "vitest";
import { createToolsight } from "../../src/index.js";
import { createApp } from "../../src/server/app.js";
import { redact } from "../../src/support/redact.js";
import { newSight, sample } from "../support/sight.js";
import { bearer, guardedApp, newToken, record, served, TOKENS } from "./helpers.js";

const PATIENT = { timeout: 100_000 };

async function setUp(options = {}) {
  const { app, sight, id } = await guardedApp(options);
  const store = await served(app);
  return { app, id, store, held: sight, as: (token) => newSight({ store, token, captureText: true }) };
}

describe("the library, against a collector with tokens", () => {
  it("records, corrects and shows its gauges with the write token, and reads no turn", async () => {
    const { as, held } = await setUp();
    const agent = as(`${TOKENS.write}\n`);
    await agent.ready();
    const { id } = await record(agent);
    const receipt = await agent.correct(id, { expected: ["draft"] });

    expect(receipt.status).toBe("joined");
    await expect.poll(async () => sample(await agent.metrics(), "toolsight_store_up"), PATIENT).toBe(1);
    expect((await agent.withdraw(receipt.id)).status).toBe("withdrawn");
    expect([(await held.report()).turns, agent.warnings]).toEqual([2, []]);
    await expect(agent.turns()).rejects.toThrow(/needs the read token, not the write token/);
    await expect(agent.report()).rejects.toThrow(/needs the read token/);
    await expect(agent.audit(1)).rejects.toThrow(/needs the review token/);
  });

  it("finds no text or id in the gauges that a writer may ask for", async () => {
    const sight = newSight({ captureText: true });
    const { id } = await record(sight, { text: "my canary sings" });
    await sight.correct(id, { expected: ["draft"] });
    const app = createApp(sight, { tokens: TOKENS });
    const read = async (path, token) => (await app.request(path, { headers: bearer(token) })).text();

    expect(await read("/v1/turns", TOKENS.read)).toContain("canary");
    const overview = () => read("/v1/collector/overview", TOKENS.write);
    await expect.poll(overview, PATIENT).toContain("draft");
    expect(await overview()).not.toMatch(new RegExp(`canary|${id}`));
  });

  it("opens and reads with the read token, and writes nothing", async () => {
    const { as, id } = await setUp();
    const reader = as(TOKENS.read);
    await reader.ready();
    expect([(await reader.report()).turns, reader.warnings]).toEqual([1, []]);
    await expect(reader.confirm(id)).rejects.toThrow(/needs the write token/);
  });

  it("audits and labels with the review token", async () => {
    const reviewer = (await setUp()).as(TOKENS.review);
    const [drawn] = await reviewer.audit(1);
    expect((await reviewer.confirm(drawn.id, { source: "reviewer" })).status).toBe("joined");
  });

  it("says what is wrong with a missing or unknown token, without showing it", async () => {
    const { as } = await setUp();
    const lacking = await as(undefined).ready().catch(String);
    expect(lacking).toMatch(/401.*needs a token/);
    // Warnings are redacted, which must not take the advice for a key.
    expect(redact(lacking)).toBe(lacking);
    const stranger = as(newToken());
    const error = await stranger.ready().catch(String);
    expect(error).toMatch(/401.*not one of this collector's/);
    expect([error, ...stranger.warnings, await stranger.metrics()].join()).not.toMatch(/[\da-f]{64}/);
    expect(() => createToolsight({ token: "hunter2" })).toThrow(/^invalid option token: (?!.*hunter2)/);
  });

  it("gives its token beside a gateway's password, or as the URL's password", async () => {
    const { store } = await setUp();
    const beside = newSight({ store: store.replace("//", "//me:gateway@"), token: TOKENS.read });
    const within = newSight({ store: store.replace("//", `//me:${TOKENS.read}@`) });
    expect([(await beside.report()).turns, (await within.report()).turns]).toEqual([1, 1]);
  });

  it("waits out a rate limit, and loses nothing", async () => {
    const { app, as, held } = await setUp({ rateLimit: 2 });
    const knock = () => app.request("/v1/collector/batches", { method: "POST", headers: bearer(TOKENS.write) });
    while ((await knock()).status !== 429);
    const agent = as(TOKENS.write);
    await record(agent);
    await expect.poll(async () => (await held.report()).turns, PATIENT).toBe(2);
    expect(sample(await agent.metrics(), "toolsight_dropped_exchanges_total")).toBe(0);
  });
});
