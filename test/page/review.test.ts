import { describe, expect, test } from "vitest";
import { STORES } from "../support/stores.js";
import { tool } from "../support/traffic.js";
import { addMany, newWorld, TOOLS, textOf } from "./turns-world.js";

const suggested = (html) => [...html.matchAll(/data-tool="([^"]+)"/g)].map(([, name]) => name);
const labelOf = async (sight, id) => (await sight.turns()).items.find((turn) => turn.id === id).label;

describe.each(STORES)("reviewers on $name", ({ create }) => {
  test("of two toolsights on one store never get the same turn", async () => {
    const store = await create();
    const worlds = [newWorld({ store }), newWorld({ store })];
    const ids = await addMany(worlds[0], 12);
    await worlds[0].sight.audit(12);
    const work = async (world, reviewer) => {
      const seen: string[] = [];
      for (let card = await world.next(reviewer); card.turn; card = await world.next(reviewer)) {
        seen.push(card.turn);
        await world.ask("label", { turn: card.turn, label: `review_${card.turn}`, answer: { confirmed: true } });
      }
      return seen;
    };
    const seen = await Promise.all([0, 1, 2, 3].map((index) => work(worlds[index % 2], `reviewer ${index}`)));
    expect(seen.flat().sort()).toEqual(ids.sort());
    expect((await worlds[1].sight.report()).audit).toMatchObject({ drawn: 12, answered: 12 });
  });

  test("get a turn once its lease has run out, or it is skipped or given back", async () => {
    let time = Date.now();
    const { sight, add, next, ask } = newWorld({ store: await create(), now: () => time });
    const id = await add();
    await sight.correct(id);
    const turnFor = async (reviewer, more = {}) => (await next(reviewer, "?queue=thumbs-down", more)).turn;

    expect([await turnFor("a"), await turnFor("b"), await turnFor("a")]).toEqual([id, undefined, id]);
    expect(textOf((await next("b", "?queue=thumbs-down")).html)).toContain("Other reviewers hold 1 turn");
    time += 10 * 60_000;
    expect([await turnFor("b"), await turnFor("a")]).toEqual([id, undefined]);
    expect([await turnFor("b", { skipped: [id] }), await turnFor("a")]).toEqual([undefined, id]);
    await ask("release", { reviewer: "a" });
    expect(await turnFor("c")).toBe(id);
  });

  test("keep a turn while they renew its lease, and learn when they have lost it", async () => {
    let time = Date.now();
    const { sight, add, next, ask } = newWorld({ store: await create(), now: () => time });
    const turn = await add();
    await sight.audit(1);
    const holdsAfter = async (minutes, reviewer) => {
      time += minutes * 60_000;
      return (await ask("renew", { reviewer, turn })).held;
    };
    await next("a");
    expect([await holdsAfter(9, "a"), await holdsAfter(9, "b"), await holdsAfter(30, "a")]).toEqual([
      true,
      false,
      true,
    ]);
    time += 10 * 60_000;
    expect([(await next("b")).turn, await holdsAfter(0, "a")]).toEqual([turn, false]);
    await sight.confirm(turn, { source: "reviewer" });
    expect(await holdsAfter(30, "a")).toBe(false);
  });

  test("undo a review, and what stood before stands again", async () => {
    const { sight, add, next, ask } = newWorld({ store: await create() });
    const turn = await add();
    await sight.correct(turn, { expected: ["slack_post"], source: "judge" });
    const before = await sight.report();
    const step = { turn, label: "review_1" };
    for (const _ of ["sent", "sent again"]) await ask("label", { ...step, answer: { expected: [] } });
    expect(await labelOf(sight, turn)).toMatchObject({ source: "reviewer", expected: [] });

    expect((await next("a", "?queue=guessed", { undo: step })).turn).toBe(turn);
    expect(await sight.report()).toEqual(before);
    expect((await next("b", "?queue=guessed")).turn).toBeUndefined();
  });
});

test("a drawn turn looks the same whatever was guessed of it", async () => {
  const { sight, add, next } = newWorld();
  const id = await add();
  await sight.audit(1);
  const card = async () => (await next("a")).html.replace(/review_[\w-]+/, "");
  const unguessed = await card();
  await sight.correct(id, { expected: ["weather_forecast"], source: "judge" });
  expect(await card()).toBe(unguessed);
  expect(await next("a", "?queue=guessed")).toMatchObject({ waiting: { audit: 1, guessed: 0 } });
});

test("a guess that no audit drew is shown, and can be taken", async () => {
  const { sight, add, next } = newWorld();
  await sight.correct(await add(), { expected: ["weather_forecast"], source: "judge" });
  expect(textOf((await next("a", "?queue=guessed")).html)).toMatch(/It needed weather_forecast.*As guessed/);
});

test("suggestions reach past a long list of results into the catalogue", async () => {
  const { sight, add, next } = newWorld();
  const noise = Array.from({ length: 12 }, (_, index) => `noise_${index}`);
  const tools = [...TOOLS, ...noise.map((name) => tool(name, { defer_loading: true }))];
  await add({ tools, text: "Is it raining?", searches: [noise], calls: ["noise_11"] });
  await sight.audit(1);
  const names = suggested((await next("a")).html);
  expect(names).toHaveLength(9);
  expect(names.slice(0, 2)).toEqual(["noise_11", "noise_0"]);
  expect(names).toContain("weather_forecast");
});

test.each([
  ["cal ev", ["calendar_list_events", "calendar_create_event"]],
  ["EVENT create", ["calendar_create_event"]],
  ["rain", ["weather_forecast"]],
  ["mail", ["email_send"]],
  ["bm25", []],
  [".*(", []],
])("typing %j finds %j", async (typed, names) => {
  const { add, ask } = newWorld();
  const { tools } = await ask("tools", { turn: await add(), typed });
  expect(tools.map(({ id }) => id)).toEqual(names);
});

test("a name that could mean two tools is refused, and the turn keeps waiting", async () => {
  const { sight, add, ask } = newWorld();
  const turn = await add({ tools: [...TOOLS, tool("a__send"), tool("b__send")] });
  const step = { turn, label: "review_1" };
  expect((await ask("label", { ...step, answer: { expected: ["send"] } })).error).toContain("a__send or b__send");
  expect(await labelOf(sight, turn)).toBeUndefined();
  expect(await ask("label", { ...step, answer: { expected: ["a__send"] } })).toEqual({ said: "it needed a__send" });
});

test("an audit is drawn from the agent and the range on show", async () => {
  const { sight, add, ask, next } = newWorld();
  await add();
  const id = await sight.context({ agent: "other" }, add);
  expect(await ask("audit", { count: 5 }, "?agent=other&from=1h")).toEqual({ drawn: 1 });
  expect(await next("a")).toMatchObject({ turn: id, waiting: { audit: 1 } });
});

test.each([
  [{ "content-type": "text/plain" }, 415],
  [{ "content-type": "application/x-www-form-urlencoded" }, 415],
  [{ "sec-fetch-site": "cross-site" }, 403],
  [{ "sec-fetch-site": "same-site" }, 403],
])("a request with %j writes nothing", async (headers, status) => {
  const { sight, add, post } = newWorld();
  const turn = await add();
  expect((await post("label", { turn, label: "review_1", answer: { confirmed: true } }, "", headers)).status).toBe(
    status,
  );
  expect((await post("audit", { count: 1 }, "", headers)).status).toBe(status);
  expect(await sight.report()).toMatchObject({ measured: false, audit: { drawn: 0 } });
});

test.each([
  ["label", { turn: "t", label: "review_1", answer: {} }, "the answer is empty"],
  ["label", { turn: "t", label: "review_1", answer: { confirmed: true } }, "no single stored turn"],
  ["label", { turn: "t", label: "the app's", answer: { confirmed: true } }, "label: expected the id of a review"],
  ["audit", { count: 0 }, "count"],
  ["next", [], "the body"],
])("%s refuses %j", async (name, body, words) => {
  const response = await newWorld().post(name, body);
  expect(response.status).toBe(400);
  expect((await response.json()).error).toContain(words);
});
