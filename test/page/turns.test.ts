import { context, ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { assembleParts } from "../../src/api/create.js";
import { insideOf } from "../../src/api/inside.js";
import { createApp } from "../../src/server/app.js";
import { STORES } from "../support/stores.js";
import { BM25, conversation, DONE, deferred, message, play, result, search, use } from "../support/traffic.js";
import { addMany, addMarkedUp, MARKUP, newWorld, TOOLS, textOf } from "./turns-world.js";

const idsIn = (html) => [...html.matchAll(/class="turn-link"[^>]*href="[^"]*id=([^"&]+)/g)].map(([, id]) => id);
const nextIn = (html) => /rel="next" href="([^"]+)"/.exec(html)[1].replaceAll("&amp;", "&");

describe.each(STORES)("the list of turns on $name", ({ create }) => {
  test("each filter finds its turns, and filters combine", async () => {
    const { sight, add, html } = newWorld({ store: await create() });
    const labelled = async (correction, more = {}) => {
      const id = await add(more);
      await sight.correct(id, correction);
      return id;
    };
    const plain = await add({ text: "Mail the Überblick to Kim" });
    const picked = await labelled({ expected: ["slack_post"] });
    const missed = await labelled({ expected: ["weather_forecast"] });
    const down = await labelled({});
    const guessed = await labelled({ expected: ["email_send"], source: "judge" });
    const abandoned = await add({ calls: [] });
    const probe = await sight.context({ probe: true }, add);
    const other = await sight.context({ agent: "other" }, () => add({ searches: [] }));

    const found = {
      "": [other, abandoned, guessed, down, missed, picked, plain],
      "agent=other": [other],
      "outcome=failed": [missed, picked],
      "outcome=wrong_pick": [picked],
      "outcome=correct": [guessed],
      "tool=weather_forecast": [missed],
      "called=email_send": [missed, picked],
      "called=email_send&tool=slack_post": [picked],
      "tool=slack_post&outcome=not_retrieved": [],
      "wanted=slack_post&got=email_send": [picked],
      "is=abandoned": [abandoned],
      "is=guessed": [guessed],
      "is=thumbs-down": [down],
      "probes=true": [probe],
      "q=kim+%C3%BCberblick": [plain],
      "q=WEATHER": [missed],
      "q=slack&outcome=failed": [missed, picked],
      "q=%25": [],
      "outcome=failed&to=2020-01-01": [],
    };
    for (const [query, ids] of Object.entries(found)) {
      expect({ query, ids: idsIn(await html(`/ui/turns?${query}`)) }).toEqual({ query, ids });
    }
  });

  test("pages hold each turn once, though all are of one millisecond", async () => {
    const world = newWorld({ store: await create(), now: () => 1_800_000_000_000 });
    const ids = await addMany(world, 7, { calls: [] });
    for (const filter of [{}, { is: "abandoned" }, { q: "request" }]) {
      const pages: string[][] = [];
      let cursor;
      do {
        const page = await insideOf(world.sight).run("listTurns", { ...filter, probes: false, limit: 3, cursor });
        pages.push(page.items.map(({ id }) => id));
        cursor = page.next;
      } while (cursor);
      expect(pages.map((page) => page.length)).toEqual([3, 3, 1]);
      expect(pages.flat()).toEqual(ids.toReversed());
    }
  });

  test("any reference leads to its turn, whatever the range", async () => {
    const { sight, app, add, html } = newWorld({ store: await create() });
    const id = await sight.context({ key: "ticket 7" }, add);
    const shared = [await sight.context({ key: "twice" }, add), await sight.context({ key: "twice" }, add)];
    const label = await sight.confirm(id);
    for (const reference of [id, " ticket 7 ", label.id]) {
      const response = await app.request(`/ui/turns?to=2020-01-01&q=${encodeURIComponent(reference)}`);
      expect(response.headers.get("location")).toContain(`ui/turn?to=2020-01-01&id=${id}`);
    }
    expect(await html("/ui/turn?id=ticket+7")).toContain(id);
    expect(idsIn(await html("/ui/turns?q=twice"))).toEqual(shared.toReversed());
    expect((await app.request("/ui/turn?id=twice")).headers.get("location")).toContain("ui/turns?q=twice");
  });
});

test("a search says how far it looked, and goes on from there", async () => {
  const { sight, add, html } = newWorld();
  const needle = await add({ text: "a needle" });
  for (let index = 0; index < 2010; index++) {
    await play(sight, { model: "m", messages: [{ role: "user", content: "hay" }] }, message([DONE]));
  }
  const first = await html("/ui/turns?q=needle");
  expect(textOf(first)).toMatch(/Found 0 turns among 2,000 turns, back to .* Look further back/);
  const second = await html(`/${nextIn(first)}`);
  expect(idsIn(second)).toEqual([needle]);
  expect(textOf(second)).toMatch(/Found 1 turn among 11 turns.*no older ones/);
});

test.each([
  ["/ui/turns?outcome=bad", 400, "must be one of"],
  ["/ui/turns?cursor=x", 400, "cursor"],
  ["/ui/turns?q=%00", 400, "NUL"],
  ["/ui/turns?wanted=a", 200, "takes both tools"],
  ["/ui/turns", 200, "No turns yet"],
  ["/ui/turn", 400, "id is missing"],
  ["/ui/turn?id=nothing", 404, "No stored turn goes by nothing"],
])("%s gives %i, and says why", async (path, status, words) => {
  const response = await newWorld().app.request(path);
  expect(response.status).toBe(status);
  expect(textOf(await response.text())).toContain(words);
});

describe("a turn", () => {
  test.each([
    [{ expected: ["slack_post"] }, {}, "It needed slack_post, which was on offer, but the model picked email_send."],
    [{ expected: ["weather_forecast"] }, {}, "which no search returned. The model called email_send instead."],
    [{ expected: ["slack_post"] }, { searches: [], calls: [] }, "It needed slack_post, and the model never searched."],
    [
      { expected: ["fax_machine"] },
      {},
      "It needed fax_machine, which the catalogue lacks. The model called email_send instead.",
    ],
    [{ expected: [] }, {}, "It needed no tool, and called email_send."],
    [{}, {}, "it went wrong, but not what it needed."],
  ])("labelled %j says what happened and what to mend", async (correction, more, sentence) => {
    const { sight, add, html } = newWorld();
    const id = await add(more);
    await sight.correct(id, correction);
    expect(textOf(await html(`/ui/turn?id=${id}`))).toContain(`${sentence} To mend:`);
  });

  test("marks its results, and spells tools as labels do", async () => {
    const { sight, add, html } = newWorld();
    const names = ["mcp__crm__book", "mcp__calendar__create"];
    const id = await add({
      tools: [BM25, ...names.map((name) => deferred(name))],
      searches: [names],
      calls: [names[0]],
    });
    await sight.correct(id, { expected: [names[1]] });
    expect(textOf(await html(`/ui/turn?id=${id}`))).toContain(
      "1 mcp__crm__book called look-alike Does mcp__crm__book. 2 mcp__calendar__create needed Does mcp__calendar__create.",
    );
    expect(textOf(await html("/ui/turns"))).toContain(" mcp__crm__book ");
  });

  test("shows every label, what an inferred one rests on, and the turns around it", async () => {
    const { sight, html } = newWorld();
    const chat = conversation(sight, { tools: TOOLS });
    const ask = async (text, name) => {
      const call = use(name, { text: "The build is green" });
      const { id } = await chat.say(text, [...search([name]), call]);
      await chat.answer([result(call)]);
      return id;
    };
    const ids = [
      await ask("Will it rain?", "weather_forecast"),
      await ask("Tell Kim that the build is green", "email_send"),
      await ask("I meant on Slack", "slack_post"),
    ];
    await sight.confirm(ids[1], { source: "reviewer" });
    const page = await html(`/ui/turn?id=${ids[1]}`);
    expect(textOf(page)).toMatch(
      /Reviewer.*decides.*Right: it needed email_send.*Inferred.*outranked.*asks for “slack”/,
    );
    expect(idsIn(page)).toEqual([ids[0], ids[2]]);
  });

  test("of a subagent links to the turn that started it", async () => {
    const { sight, add, html } = newWorld();
    const [parent, child] = await sight.context({ agent: "main" }, async () => {
      const { id } = await conversation(sight, { tools: TOOLS }).say("Have it sent", [use("email_send")]);
      return [id, await sight.context({ agent: "mailer" }, add)];
    });
    expect(idsIn(await html(`/ui/turn?id=${child}`))).toEqual([parent]);
  });

  test("shows a judge's reason, as text", async () => {
    const { sight, store } = assembleParts({ store: ":memory:", captureText: true });
    onTestFinished(() => sight.close());
    const { id } = await addMarkedUp(sight);
    await sight.flush();
    await store.label({
      id: "j",
      reference: id,
      source: "judge",
      claim: { expected: [] },
      position: 1,
      reason: MARKUP,
    });
    expect(textOf(await (await createApp(sight).request(`/ui/turn?id=${id}`)).text())).toContain(
      "Its reason: &lt;img src=x",
    );
  });

  test("with no text kept says why, and links to its trace or gives the id", async () => {
    const { sight, add, html, next } = newWorld({ captureText: false });
    const traceId = "0af7651916cd43dd8448eb211c80319c";
    const active = vi.spyOn(context, "active");
    active.mockReturnValue(trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId: "00f067aa0ba902b7", traceFlags: 1 }));
    const id = await add().finally(() => active.mockRestore());
    await sight.audit(1);
    expect(textOf((await next("a")).html)).toContain(`Read the request in its trace: ${traceId}`);
    expect(textOf(await html(`/ui/turn?id=${id}`))).toMatch(
      new RegExp(`only with captureText on.*its trace: ${traceId}`),
    );
    const linked = createApp(sight, { traceUrl: "https://traces.test/t/{traceId}?a=1" });
    expect(await (await linked.request(`/ui/turn?id=${id}`)).text()).toContain(
      `href="https://traces.test/t/${traceId}?a=1"`,
    );
  });
});

test("markup stays text in all that the server writes", async () => {
  const { sight, html, next, ask } = newWorld({ agent: MARKUP });
  const { id } = await addMarkedUp(sight);
  await sight.correct(id, { expected: [MARKUP], source: "judge", id: `id${MARKUP}` });
  const asked = encodeURIComponent(MARKUP);
  const pages = [
    await html(`/ui/turns?q=${asked}`),
    await html(`/ui/turns?tool=${asked}&agent=${asked}`),
    await html(`/ui/turn?id=${id}`),
    await html(`/ui/turn?id=x${asked}`),
    (await next("a", "?queue=guessed")).html,
    (await ask("answers", { turn: id })).html,
  ];
  for (const page of pages) {
    expect(page).toContain("&lt;img src=x");
    expect(page).not.toMatch(/<img src=x|<script>alert|<\/textarea>/);
  }
});
