import { describe, expect, it } from "vitest";
import { AI_SDK } from "./apps/ai-sdk.js";
import { CLIENTS } from "./apps/index.js";
import { FIRST_PARTY } from "./apps/sdks.js";
import { recordThrough, referenceReport, VERSION, without } from "./reports.js";
import { SCRIPT } from "./script.js";
import { ARCHIVE, DELETE, DRAFT, EVENT, REMINDER, SEND } from "./tools.js";

const ALL = [...FIRST_PARTY, ...CLIENTS];
const [ANTHROPIC, OPENAI] = FIRST_PARTY;
const ways = (clients) =>
  clients.flatMap((client) =>
    [false, true].map((streamed) => ({
      client,
      streamed,
      title: `${client.name}, ${streamed ? "streamed" : "whole"}`,
    })),
  );

const rate = (hits, total) => ({ hits, total, value: hits / total });
const pair = (wanted, got) => ({ wanted: wanted.name, got: got.name, count: 1 });

// Counted from the script, not copied from a run.
const FIGURES = {
  turns: 10,
  measured: true,
  labelled: {
    turns: 9,
    retrievalRecall: rate(4, 5),
    selectionAccuracy: rate(5, 6),
    firstPickAccuracy: rate(5, 6),
    turnAccuracy: rate(7, 9),
    outcomes: { correct: 7, not_retrieved: 1, wrong_pick: 1 },
    noToolRequests: { total: 2, searched: 1, withCandidates: 0, withCall: 0 },
  },
  assumed: { turns: 10, retrievalRecall: rate(4, 5), selectionAccuracy: rate(6, 7), turnAccuracy: rate(8, 10) },
  signals: { searches: 7, turnsWithSearch: 6, emptySearches: 2, calls: 8, partialTurns: 0, callsNotOffered: 0 },
  labels: { pending: 0, ambiguous: 0 },
};

function expectRanking({ labelled }) {
  expect(labelled.firstSearchRecall).toMatchObject(rate(3, 5));
  expect(labelled.lookalikeRankedFirst).toMatchObject({ total: 2, sameServer: 1 });
  expect(labelled.lookalikeRankedFirst.pairs).toEqual([pair(EVENT, REMINDER), pair(ARCHIVE, DELETE)]);
}

describe("one scripted conversation, with the app's own search,", () => {
  it("gives the figures that the script implies", async () => {
    const { report, sight } = await recordThrough(ANTHROPIC);
    expect(report).toMatchObject(FIGURES);
    expectRanking(report);
    expect(report.labelled.confusion).toContainEqual({ wanted: SEND.name, called: DRAFT.name, count: 1 });
    expect(report.signals).toMatchObject({ exchanges: 25, tokens: { input: 2500, output: 250 } });
    const turns = (await sight.turns()).items.toReversed();
    expect(turns.map(({ outcome }) => outcome)).toEqual(SCRIPT.map(({ outcome }) => outcome));
  });

  it.each(ways(ALL))("gives the same report through $title", async ({ client, streamed }) => {
    const { report, sight } = await recordThrough(client, { streamed });
    // toolSearch() is described in the AI SDK's own words, so it is another definition than the other apps' search.
    const different = AI_SDK.includes(client) ? VERSION : [];
    expect(without(report, different)).toEqual(without(await referenceReport(), different));
    expect(sight.warnings).toEqual([]);
  });
});

describe("the same conversation, with the provider's search,", () => {
  it("gives the same figures on Anthropic, in fewer exchanges", async () => {
    const report = await referenceReport({ client: ANTHROPIC, hosted: true });
    expect(report).toMatchObject(FIGURES);
    expectRanking(report);
    expect(report.signals.exchanges).toBe(18);
  });

  it("gives them on OpenAI too, but for those of a ranker, since its search loads by name", async () => {
    const report = await referenceReport({ client: OPENAI, hosted: true });
    expect(report).toMatchObject(FIGURES);
    expect(report.labelled).toMatchObject({ firstSearchRecall: { total: 0 }, lookalikeRankedFirst: { total: 0 } });
  });

  it.each(ways(ALL.filter(({ hosted }) => hosted)))("gives its provider's report through $title", async (way) => {
    const { report } = await recordThrough(way.client, { streamed: way.streamed, hosted: true });
    const client = way.client.name.includes("Responses") ? OPENAI : ANTHROPIC;
    expect(report).toEqual(await referenceReport({ client, hosted: true }));
  });
});
