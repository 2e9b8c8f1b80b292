import { describe, expect, it } from "vitest";
import { newSight } from "../support/sight.js";
import { conversation, DONE, message, newId, play, result, tool, turn, URLS, use } from "../support/traffic.js";
import { score, story } from "./helpers.js";

const ALL = ["flights", "hotels", "cars", "weather"];
const send = (sight, names, calls = names, text = `Use ${names}`) =>
  turn(sight, { tools: names.map((name) => tool(name)), calls, text });
function filtered(sight, names, calls?) {
  sight.recordSearch({ query: "a trip", results: names });
  return send(sight, names, calls);
}

describe.each([
  ["in a context", (sight, work) => sight.context({}, work)],
  ["with no context", (_sight, work) => work()],
])("a pre-filter %s", (_where, within) => {
  it.each([[ALL], [undefined]])(
    "that sends one of three needed tools shows two misses (catalogue: %j)",
    async (catalogue) => {
      const sight = newSight({ catalogue });
      const { id } = await within(sight, () => filtered(sight, ["flights"]));
      await sight.correct(id, { expected: ["flights", "hotels", "cars"] });
      expect(await score(sight)).toEqual({ recall: "1/3", selection: "1/1", outcomes: { not_retrieved: 1 } });
      expect((await sight.turns()).items[0].searches).toEqual([{ mode: "prefilter", results: [{ name: "flights" }] }]);
    },
  );

  it("leaves at hand a tool that is always sent", async () => {
    const sight = newSight({ catalogue: ALL });
    await within(sight, async () => {
      sight.recordSearch({ results: [tool("cars")] });
      await sight.confirm((await send(sight, ["cars", "weather"], ["weather"])).id);
    });
    expect(await score(sight)).toEqual({ recall: "0/0", selection: "1/1", outcomes: { correct: 1 } });
  });

  it("that finds nothing is an empty search and a miss", async () => {
    const sight = newSight();
    await sight.correct((await within(sight, () => filtered(sight, []))).id, { expected: ["cars"] });
    expect((await score(sight)).outcomes).toEqual({ not_retrieved: 1 });
    expect((await sight.report()).signals.emptySearches).toBe(1);
  });

  it("stays with its call through a call without tools, a retry and a second tap", async () => {
    const sight = newSight();
    const request = { model: "m", tools: [tool("cars")], messages: [{ role: "user", content: "A car." }] };
    await within(sight, async () => {
      sight.recordSearch({ results: ["cars"] });
      await send(sight, []);
      await play(sight, request, "{}", { status: 529 });
      await play({ fetch: (inner) => sight.fetch(sight.fetch(inner)) }, request, message([use("cars")]));
      await play(sight, request, message([use("cars")]));
    });
    expect((await story(sight)).map(({ found }) => found)).toEqual([[], [["cars"]], []]);
  });

  it("goes to its own call among many side by side", async () => {
    const sight = newSight();
    const picks = [["cars"], ["cars", "hotels"], [], ["hotels"], ["cars"], ["weather", "flights"]];
    await within(sight, () => Promise.all(picks.map((names) => filtered(sight, names))));
    expect(await story(sight)).toEqual(picks.map((names) => ({ found: [names], calls: names })));
  });

  it("may search twice for one call, and again in mid-turn", async () => {
    const sight = newSight({ catalogue: ALL });
    await within(sight, async () => {
      const request = { tools: [tool("flights"), tool("hotels")] };
      const [chat, first] = [conversation(sight, request), use("flights")];
      for (const name of ["flights", "hotels"]) sight.recordSearch({ results: [name] });
      const { id } = await chat.say("A trip.", [first]);
      sight.recordSearch({ results: ["cars"] });
      request.tools = [tool("cars")];
      await chat.answer([result(first)], [use("cars")]);
      await sight.confirm(id);
    });
    expect((await story(sight))[0].found).toEqual([["flights"], ["hotels"], ["cars"]]);
    expect((await score(sight)).recall).toBe("2/2");
  });
});

describe("a pre-filter", () => {
  it("never gives one context's search to another's call", async () => {
    const sight = newSight();
    sight.context({ key: "a" }, () => sight.recordSearch({ results: ["cars"] }));
    await sight.context({ key: "b" }, () => send(sight, ["cars"]));
    expect(await story(sight)).toEqual([{ found: [], calls: ["cars"] }]);
  });

  it("leaves nothing at hand for the next turn, though the provider holds the history", async () => {
    const sight = newSight();
    let id;
    for (const name of ["hotels", "cars"]) {
      const request = { input: name, tools: [{ type: "function", name }], previous_response_id: id };
      id = newId("resp");
      sight.recordSearch({ results: [name] });
      await play(sight, request, { id, status: "completed", output: [] }, { url: URLS["openai.responses"] });
    }
    await sight.correct(id, { expected: ["hotels"] });
    expect(await score(sight)).toEqual({ recall: "0/1", selection: "0/0", outcomes: { not_retrieved: 1 } });
  });

  it("is forgotten after a minute with no call", async () => {
    let now = Date.now();
    const sight = newSight({ now: () => now });
    sight.recordSearch({ results: ["cars"] });
    now += 61_000;
    await send(sight, ["cars"]);
    expect((await story(sight))[0].found).toEqual([]);
  });

  it("does not change the catalogue by what it picks", async () => {
    const sight = newSight();
    for (const name of ALL) await filtered(sight, [name]);
    expect((await sight.report()).catalogues).toMatchObject([{ changes: 0, reorderings: 0 }]);
  });

  it("tells a tool that the catalogue lacks from a miss, and a failed search from an empty one", async () => {
    const sight = newSight({ catalogue: ALL });
    await sight.correct((await filtered(sight, ["cars"])).id, { expected: ["trains"] });
    sight.recordSearch({ results: [], error: new Error("the index at 10.0.0.7 is down") });
    await sight.correct((await send(sight, [])).id, { expected: ["cars"] });
    expect((await score(sight)).outcomes).toEqual({ not_in_catalogue: 1, search_failed: 1 });
    expect(JSON.stringify(await sight.turns())).not.toMatch(/10\.0|a trip/);
  });

  it("is read when it is recorded, and keeps its query with captureText", async () => {
    const sight = newSight({ captureText: true });
    const results = [{ type: "function", function: { name: "cars" } }];
    sight.recordSearch({ query: "a car", results });
    results.pop();
    await conversation(sight, { tools: [tool("cars")] }).say("A car.", [DONE]);
    expect((await sight.turns()).items[0].searches).toMatchObject([{ query: "a car", results: [{ name: "cars" }] }]);
  });

  it.each([
    [undefined, /results: expected a list/],
    [{ results: ["cars", { score: 1 }] }, /entry 1 has no name/],
    [{ results: Array(10_001).fill("cars") }, /at most 10000/],
  ])("that is invalid draws a warning and no error (%#)", (search, cause) => {
    const sight = newSight();
    sight.recordSearch(search);
    expect(sight.warnings).toEqual([expect.stringMatching(cause)]);
  });
});
