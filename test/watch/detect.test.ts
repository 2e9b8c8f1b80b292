import { describe, expect, it } from "vitest";
import { DAY, HOUR } from "../../src/measure/time.js";
import { newSight, sample } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { BM25, deferred, play, turn } from "../support/traffic.js";
import { EPOCH, MINUTE, TARGET, trafficOf, World } from "./world.js";

const CATALOGUE = ["mail__send", "mail__draft", "chat__post", "chat__list"];
const toolsOf = (names) => [BM25, ...names.map((name) => deferred(name))];
const GOOD = { tools: toolsOf(CATALOGUE), searches: [["mail__send"]], calls: ["mail__send"] };
const MISSED = { ...GOOD, searches: [["chat__post"]], calls: ["chat__post"], label: { expected: ["mail__send"] } };

/** An agent on a clock that the test moves. `run` plays turns a minute apart, each corrected at once if it has a label. */
function agent(options = {}) {
  const clock = { now: EPOCH + 12 * HOUR };
  const sight = newSight({ now: () => clock.now, ...options });
  const run = async (count, sceneOf) => {
    const replies = [];
    for (let index = 0; index < count; index++) {
      const { label, probe, ...scene } = typeof sceneOf === "function" ? sceneOf(index) : sceneOf;
      replies.push(await sight.context({ probe }, () => turn(sight, scene)));
      if (label) await sight.correct(replies.at(-1).id, label);
      clock.now += MINUTE;
    }
    return replies;
  };
  const changes = async () => {
    const text = await sight.metrics();
    const described = text.matchAll(
      /^toolsight_change_info\{.*check="(\w+)",basis="(\w+)",kind="\w+",suspect="(.*)"/gm,
    );
    const real = [...described].filter(([, check]) => sample(text, "toolsight_change_evidence_ratio", { check }) >= 1);
    return Object.fromEntries(real.map(([, check, basis, suspect]) => [check, `${basis} ${suspect}`]));
  };
  return { sight, clock, run, changes, healthy: () => run(300, (index) => (index % 50 === 0 ? MISSED : GOOD)) };
}

describe("a change for the worse", () => {
  it("in recall is told with its before, after, n, onset and worst tool", async () => {
    const { sight, clock, run, changes, healthy } = agent();
    await healthy();
    expect(await changes()).toEqual({});
    const onset = clock.now;
    await run(40, (index) => (index % 2 ? MISSED : GOOD));

    expect(await changes()).toMatchObject({
      retrieval_recall: "assumed mail__send",
      tool_recall: "assumed mail__send",
    });
    const text = await sight.metrics();
    const parts = ["before_ratio", "after_ratio", "trials", "events", "start_timestamp_seconds"];
    expect(parts.map((part) => sample(text, `toolsight_change_${part}`, { check: "retrieval_recall" }))).toEqual([
      0.98,
      0.5,
      40,
      20,
      onset / 1000,
    ]);
  });

  it.each([
    ["selection_accuracy", "assumed mail__send", { ...MISSED, searches: [["mail__send", "chat__post"]] }],
    ["lookalikes", "assumed chat__list", { ...GOOD, searches: [["chat__list", "mail__send"]] }],
    ["no_tool_requests", "assumed mail__send", { ...GOOD, label: { expected: [] } }],
    ["abandoned_turns", "all_turns test-model", { ...GOOD, calls: [] }],
    ["empty_searches", "all_turns test-model", { ...GOOD, searches: [[], ["mail__send"]] }],
    ["failed_searches", "all_turns test-model", { ...GOOD, searches: ["unavailable", ["mail__send"]] }],
    ["searching", "all_turns new-model", { ...GOOD, searches: [], calls: [], model: "new-model" }],
    ["server_tools", "all_turns chat", { ...GOOD, tools: toolsOf(CATALOGUE.slice(0, 2)) }],
  ])("is found by the check %s, and leaves recall alone", async (check, described, scene) => {
    const { run, changes, healthy } = agent();
    await healthy();
    await run(40, scene);
    const found = await changes();
    expect(found[check]).toBe(described);
    expect(found).not.toHaveProperty("retrieval_recall");
  });

  it("is found when an agent loses its only server, and with it all its tools", async () => {
    const { run, changes } = agent();
    await run(120, { ...GOOD, tools: toolsOf(CATALOGUE.slice(0, 2)) });
    await run(20, { tools: [] });
    expect(await changes()).toEqual({ server_tools: "all_turns mail" });
  });

  it("is found when a server vanishes that has lately doubled, amid side calls without tools", async () => {
    const { run, changes } = agent();
    const having = (count) => (index) =>
      index % 3 ? { ...GOOD, tools: toolsOf(CATALOGUE.slice(0, count)) } : { tools: [] };
    for (const [turns, count] of [
      [120, 3],
      [90, 4],
      [30, 2],
    ])
      await run(turns, having(count));
    expect(await changes()).toEqual({ server_tools: "all_turns chat" });
  });

  it("is found from probes where no user corrects anything", async () => {
    const { run, changes } = agent();
    const probe = (scene) => ({ ...scene, probe: true, label: { expected: ["mail__send"], source: "probe" } });
    await run(150, probe(GOOD));
    await run(30, (index) => probe(index % 3 ? MISSED : GOOD));
    expect((await changes()).retrieval_recall).toBe("probe mail__send");
  });

  it("is over once the turns are good again", async () => {
    const { run, changes, healthy } = agent();
    await healthy();
    await run(40, (index) => (index % 2 ? MISSED : GOOD));
    await run(60, GOOD);
    expect(await changes()).toEqual({});
  });
});

describe("no change is found when", () => {
  it("three of four turns fail at night", async () => {
    const { clock, run, changes, healthy } = agent();
    await healthy();
    clock.now += 8 * HOUR;
    await run(4, (index) => (index ? MISSED : GOOD));
    expect(await changes()).toEqual({});
  });

  it.each([
    ["a reviewer labels 50 of last week's failures", "reviewer", 6 * DAY],
    ["a reviewer labels the last hour's 50 failures", "reviewer", 0],
    ["50 of yesterday's failures are sent in as users' corrections", "user", 25 * HOUR],
  ])("%s", async (_title, source, age) => {
    const { sight, clock, run, changes, healthy } = agent();
    await healthy();
    const failures = await run(50, { ...MISSED, label: undefined });
    clock.now += age;
    const evidence = async () => (await sight.metrics()).match(/^toolsight_change_evidence.*/gm);
    const before = await evidence();
    for (const { id } of failures) await sight.correct(id, { ...MISSED.label, source });
    expect(await evidence()).toEqual(before);
    expect(await changes()).toEqual({});
  });

  it("an app starts to send corrections", async () => {
    const { run, changes } = agent();
    await run(300, (index) => (index % 4 ? GOOD : { ...MISSED, label: undefined }));
    await run(200, (index) => (index % 4 ? GOOD : MISSED));
    expect(await changes()).toEqual({});
  });

  it("corrections come back after an outage", () => {
    const world = new World({ seed: 1, corrected: 0.3 });
    for (const [corrected, duration] of [
      [0.3, 2 * DAY],
      [0, 5 * DAY],
      [0.3, 12 * HOUR],
    ]) {
      world.corrected = corrected;
      world.advance(duration);
    }
    expect(world.findings().filter(({ evidence }) => evidence >= 1)).toEqual([]);
  });

  it("the only users of a server go home", async () => {
    const { run, changes } = agent();
    const without = { ...GOOD, tools: toolsOf(CATALOGUE.slice(0, 2)) };
    await run(300, (index) => (index % 2 ? GOOD : without));
    await run(100, without);
    expect(await changes()).toEqual({});
  });
});

describe.each(STORES)("on $name", ({ create }) => {
  it("the store finds exactly what the simulation finds in the same turns", async () => {
    const world = new World({ seed: 7, corrected: 0.6, perHour: 12 });
    const events = [];
    world.listener = { turn: (each) => events.push([each]), label: (each, label) => events.push([each, label]) };
    world.advance(3 * DAY + 10 * HOUR);
    Object.assign(world, { missRate: (tool) => (tool === TARGET ? 1 : 0.7), without: "server7" });
    world.advance(4 * HOUR + 2 * MINUTE);

    const { sight, clock } = agent({ store: await create() });
    const ids = new Map();
    for (const [each] of events.filter(([, label]) => !label)) {
      const { request, response } = trafficOf(each);
      clock.now = each.at;
      await play(sight, request, response);
      ids.set(each, response.id);
    }
    for (const [each, label] of events.filter(([, given]) => given)) await sight.correct(ids.get(each), label);
    clock.now = world.now;

    const text = await sight.metrics();
    const findings = world.findings();
    expect(findings.filter(({ evidence }) => evidence >= 1).map(({ check }) => check)).toEqual(
      expect.arrayContaining(["retrieval_recall", "server_tools"]),
    );
    for (const { check, evidence } of findings) {
      expect(sample(text, "toolsight_change_evidence_ratio", { check })).toBeCloseTo(evidence, 9);
    }
  });
});
