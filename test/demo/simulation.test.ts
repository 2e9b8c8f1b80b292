import { describe, expect, it, onTestFinished } from "vitest";
import { CATALOGUE, DEPLOY } from "../../src/demo/catalogue.js";
import { Clock } from "../../src/demo/clock.js";
import { REQUESTS } from "../../src/demo/requests.js";
import { fillHistory } from "../../src/demo/scenario.js";
import { Simulation } from "../../src/demo/simulation.js";
import { trueRecall } from "../../src/demo/truth.js";
import { succeeded } from "../../src/demo/users.js";
import { Bm25, searchableText } from "../../src/measure/bm25.js";
import { DAY } from "../../src/measure/time.js";
import { newSight } from "../support/sight.js";

async function start(options = {}) {
  const clock = new Clock();
  const sight = newSight({ now: clock.now, captureText: true });
  const simulation = await Simulation.start(sight, { now: clock.now, ...options });
  onTestFinished(() => simulation.close());
  const play = async (turns) => {
    const episodes = [];
    while (episodes.length < turns) episodes.push(await simulation.turn());
    return episodes;
  };
  return { sight, simulation, clock, play };
}

const ratio = ({ hits, total }) => hits / total;
const names = (tools) => tools.map(({ name }) => name);
const CORRECT_EVERYTHING = { corrects: 1, thumbsDown: 0, confirms: 1, delay: [1, 1] } as const;

describe("the demo's history", () => {
  it("shows the added tool stealing requests, between a labelled rate too low and an assumed one too high", async () => {
    const { sight, simulation, clock } = await start();
    const end = Date.UTC(2026, 2, 6, 12);
    const { before, after, deployedAt } = await fillHistory(simulation, clock, { end });
    const all = [...before, ...after];

    expect(ratio(trueRecall(before))).toBeGreaterThan(0.85);
    expect(ratio(trueRecall(before))).toBeLessThan(0.93);
    expect(ratio(trueRecall(before, DEPLOY.victim))).toBeGreaterThan(0.9);
    expect(ratio(trueRecall(after, DEPLOY.victim))).toBeLessThan(0.5);

    const report = await sight.report();
    expect(report.labelled.retrievalRecall.value).toBeLessThan(ratio(trueRecall(all)));
    expect(report.assumed.retrievalRecall.value).toBeGreaterThan(ratio(trueRecall(all)));
    expect(report.labelled.lookalikeRankedFirst.pairs[0]).toMatchObject({ wanted: DEPLOY.victim, got: DEPLOY.thief });
    expect(report.mend).toMatchObject({ area: "catalogue", tool: { name: DEPLOY.victim, rival: DEPLOY.thief } });
    for (const outcome of ["not_retrieved", "wrong_pick", "needless_call", "unexplained", "correct"]) {
      expect(report.labelled.outcomes).toHaveProperty(
        outcome,
        expect.toSatisfy((count) => count > 0),
      );
    }
    expect(report.signals.abandonedTurns).toBeGreaterThan(0);

    // Backdated, with feedback that is not yet due held back.
    expect((await sight.report({ from: end - 4 * DAY, to: deployedAt })).turns).toBe(before.length);
    expect((await sight.report({ from: deployedAt, to: end })).turns).toBe(after.length);
    const due = all.filter(({ at, feedback }) => feedback && at + feedback.delay <= end);
    expect(report.labelled.turns).toBe(due.length);

    const inHour = (hour) => all.filter(({ at }) => new Date(at).getHours() === hour).length;
    expect(inHour(14)).toBeGreaterThan(4 * inHour(2));
    expect(sight.warnings).toEqual([]);
  });
});

describe("the simulation", () => {
  it("asks for every tool, and for none that does not exist", () => {
    expect(new Set(REQUESTS.flatMap(({ needs }) => needs))).toEqual(new Set(names(CATALOGUE)));
  });

  it("agrees with the report exactly once every turn is labelled, through retries and failed searches", async () => {
    const { sight, simulation, play } = await start({ overloadRate: 0.1, searchErrorRate: 0.1 });
    simulation.habits = CORRECT_EVERYTHING;
    simulation.catalogue = DEPLOY.catalogue.map((tool, index) => ({ ...tool, defer_loading: index % 10 !== 5 }));
    const episodes = await play(200);
    await simulation.sendFeedback(Number.POSITIVE_INFINITY);

    const { labelled, signals } = await sight.report();
    expect(labelled.turns).toBe(200);
    expect(labelled.retrievalRecall).toMatchObject(trueRecall(episodes));
    expect(labelled.outcomes.correct).toBe(episodes.filter((each) => succeeded(each.request, each)).length);
    expect(labelled.noToolRequests.total).toBe(episodes.filter(({ request }) => request.needs.length === 0).length);
    expect(signals.calls).toBe(episodes.flatMap(({ called }) => called).length);
    expect(signals).toMatchObject({ callsNotOffered: 0, callsWithInvalidArguments: 0, partialTurns: 0 });
    expect(signals.failures.http_529).toBeGreaterThan(0);
    expect(signals.failedSearches).toBeGreaterThan(0);
  });

  it("answers each search with the BM25 ranking of the tools in the request", async () => {
    const { sight, simulation, play } = await start({ searchErrorRate: 0 });
    simulation.catalogue = CATALOGUE.filter(({ name }) => !name.startsWith("mail__"));
    await play(40);

    const index = new Bm25(simulation.catalogue, searchableText);
    const searches = (await sight.turns()).items.flatMap((turn) => turn.searches);
    expect(searches.length).toBeGreaterThan(30);
    for (const { query, results } of searches) {
      expect(names(results)).toEqual(index.search(query, 3).map(({ item }) => item.name));
    }
  });

  it("acts on the seed and the user's words, whatever the right answer is", async () => {
    const run = async (seed, requests) => {
      const { simulation, play } = await start({ seed });
      simulation.requests = requests;
      return (await play(30)).map(({ retrieved, called }) => ({ retrieved, called }));
    };
    const needless = REQUESTS.map((request) => ({ ...request, needs: [] }));
    const first = await run(1, REQUESTS);
    expect(await run(1, needless)).toEqual(first);
    expect(await run(2, REQUESTS)).not.toEqual(first);
  });

  it("loses recall when the catalogue is broken", async () => {
    const recallWith = async (catalogue) => {
      const { simulation, play } = await start();
      simulation.catalogue = catalogue;
      return ratio(trueRecall(await play(60)));
    };
    const vague = CATALOGUE.map((tool) => ({ ...tool, description: "Does it.", input_schema: { type: "object" } }));
    expect(await recallWith(vague)).toBeLessThan(await recallWith(CATALOGUE));
  });
});
