// One plain case of each kind of fault that the fuzzing has found.
import { describe, expect, it } from "vitest";
import { diagnose } from "../../src/doctor/diagnose.js";
import { ROUTES } from "../../src/support/collector-protocol.js";
import { collector, post } from "../collector/helpers.js";
import { newSight } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { conversation, DONE, message, tool, URLS, use } from "../support/traffic.js";
import { jsonOf } from "./odd.js";

describe.each(STORES)("on $name", ({ create }) => {
  it("a count of tokens that cannot be true spoils no report", async () => {
    const sight = newSight({ store: await create() });
    for (const input_tokens of [2 ** 53 - 1, 2 ** 53 - 1, 7]) {
      await conversation(sight, {}).say("Hi", [DONE], { usage: { input_tokens } });
    }
    expect(await sight.report()).toMatchObject({ turns: 3, signals: { tokens: { input: 7 } } });
  });

  it("a count of drops that cannot be true does not keep the doctor from the store", async () => {
    const store = await create();
    const { url } = await collector({ store });
    const notice = { hour: 0, kind: "drop", subject: "expired", agent: "a", count: 2 ** 53 - 1, last_at: Date.now() };
    await post(url + ROUTES.batches, { notices: ["a", "b"].map((writer) => ({ ...notice, writer })) });
    expect((await diagnose(store, {})).status).toBe("problems");
  });
});

it("a collector takes an exchange whose counts of tokens add up to more than a safe integer", async () => {
  const sight = newSight({ store: (await collector()).url });
  const usage = { input_tokens: 2 ** 53 - 1, cache_read_input_tokens: 2 ** 53 - 1 };
  await conversation(sight, {}).say("Hi", [DONE], { usage });
  expect([(await sight.report()).turns, sight.warnings]).toEqual([1, []]);
});

it.each(["input_schema", "description"])("a tool whose %s is nested without end costs no exchange", async (part) => {
  const sight = newSight();
  const tools = [tool("send"), tool("deep", { [part]: "@objects" })];
  const body = jsonOf({ tools, messages: [{ role: "user", content: "Hi" }] });
  const tapped = sight.fetch(async () => Response.json(message([use("deep")])));
  await (await tapped(URLS["anthropic.messages"], { method: "POST", body })).text();
  expect([(await sight.turns()).items, sight.warnings]).toMatchObject([[{ calls: [{ name: "deep" }] }], []]);
});
