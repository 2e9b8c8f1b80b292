import { describe, expect, it } from "vitest";
import { chat, chatTool, clientSearch, fn, responder, said, toolCall, toolMessage, user } from "../support/openai.js";
import { newSight } from "../support/sight.js";
import { BM25, DONE, deferred, references, result, tool, turn, use } from "../support/traffic.js";
import { dialogue, turnsOf } from "./helpers.js";

const versionsOf = async (sight) => new Set((await turnsOf(sight)).map((each) => each.catalogue));

describe("the catalogue's version", () => {
  it("is the same whatever the order, deferral and caching", async () => {
    const sight = newSight();
    await turn(sight, { tools: [BM25, deferred("a"), deferred("b")] });
    await turn(sight, { tools: [deferred("b"), tool("a", { cache_control: { type: "ephemeral" } }), BM25] });
    await turn(sight, { tools: [tool("a"), tool("b")] });
    expect([...(await versionsOf(sight))]).toEqual([expect.any(String)]);
    expect((await sight.report()).catalogues).toMatchObject([{ tools: 2, changes: 0, reorderings: 2 }]);
  });

  it("changes when a tool is edited in place, even to the same length", async () => {
    const sight = newSight();
    const tools = [BM25, deferred("a", { description: "Reads mail." })];
    await turn(sight, { tools });
    tools[1].description = "Sends mail.";
    await turn(sight, { tools });
    tools[1].input_schema = { type: "string" };
    await turn(sight, { tools });
    expect((await versionsOf(sight)).size).toBe(3);
  });

  it("is not taken from a known list that stands deeper in the request", async () => {
    const sight = newSight();
    const send = responder(sight);
    await send({ tools: [fn("a")], input: "Hi" }, [said()]);
    await send({ input: [user("Hi"), ...clientSearch([fn("a")]), said(), user("More")], tools: [fn("b")] }, [said()]);
    expect((await versionsOf(sight)).size).toBe(2);
  });

  it("stays when the app adds what its search function named, beside tools that it always sends", async () => {
    const sight = newSight({ searchTools: ["lookup"] });
    const tools = [chatTool("lookup"), chatTool("clock")];
    const send = chat(sight, { tools });
    const lookup = toolCall("lookup");
    await send([user("Rain?")], [lookup]);
    tools.push(chatTool("weather"));
    await send([toolMessage(lookup, '["weather","clock"]')], "Found.");
    await send([user("Thanks")], "Welcome.");
    expect((await sight.report()).catalogues).toMatchObject([{ changes: 0, reorderings: 0 }]);
  });

  it.each([
    ["from the start", [deferred("weather")], []],
    ["only once it is found", [], [deferred("weather")]],
  ])("stays when the app sends a referenced tool %s", async (_when, before, after) => {
    const sight = newSight();
    const tools = [tool("find"), ...before];
    const send = dialogue(sight, { tools });
    const find = use("find");
    await send("Rain?", [find]);
    tools.push(...after);
    await send([result(find, references(["weather"]))], [DONE]);
    await send("Thanks", [DONE]);
    expect((await sight.report()).catalogues).toMatchObject([{ changes: 0, reorderings: 0 }]);
  });

  it("is that of the declared catalogue, whatever a pre-filter sends", async () => {
    const sight = newSight({ catalogue: ["a", chatTool("b"), tool("c")] });
    await turn(sight, { tools: [tool("a")] });
    await turn(sight, { tools: [tool("b")] });
    expect((await sight.report()).catalogues).toMatchObject([{ tools: 3, changes: 0 }]);
  });
});
