import * as fc from "fast-check";
import { expect, it } from "vitest";
import { newSight } from "../support/sight.js";
import { outcomesOf, playAll } from "./scene.js";

// The definitions once more, as plainly as they can be written and sharing no code with the product.

const AT_HAND = ["clock", "notes"];
const CATALOGUE = [...AT_HAND, "mail", "chat", "fax", "post"];
const RATES = ["retrievalRecall", "firstSearchRecall", "selectionAccuracy", "firstPickAccuracy", "turnAccuracy"];

const within = (names) => (need) => need.some((name) => names.includes(name));

function needsOf({ calls, label }) {
  const called = [...new Set(calls)];
  if (label?.expected) return label.expected;
  if (label && !label.missing && !label.wrong && !label.wrongArguments) return undefined;
  const kept = called.filter((name) => !label?.wrong?.includes(name));
  return [...new Set([...kept, ...(label?.missing ?? [])])].map((name) => [name]);
}

function outcomeOf({ searches, calls, label }, needs, offered) {
  const unmet = needs.filter((need) => !within(calls)(need));
  const lost = unmet.some((need) => !offered.includes(need));
  const stray = calls.some((name) => !needs.flat().includes(name));
  return Object.entries({
    needless_call: needs.length === 0 && calls.length > 0,
    not_in_catalogue: !needs.every(within(CATALOGUE)),
    never_searched: lost && searches.length === 0,
    search_failed: lost && !searches.some(Array.isArray),
    not_retrieved: lost,
    no_pick: unmet.length > 0 && !stray,
    wrong_pick: unmet.length > 0,
    extra_call: stray,
    wrong_arguments: label?.wrongArguments,
    correct: true,
  }).find(([, fits]) => fits)[0];
}

function judge(scene) {
  const needs = needsOf(scene);
  if (!needs) return { outcome: "unexplained", turnAccuracy: [false] };
  const { searches, calls } = scene;
  const rankings = searches.filter(Array.isArray);
  const searchable = needs.filter((need) => within(CATALOGUE)(need) && !within(AT_HAND)(need));
  const offered = needs.filter(within([...AT_HAND, ...rankings.flat()]));
  const outcome = outcomeOf(scene, needs, offered);
  const lookalike = rankings.some(([top, ...rest], index) => {
    const earlier = rankings.slice(0, index).flat();
    if (top === undefined || needs.flat().includes(top)) return false;
    const below = searchable.some((need) => within(rest)(need) && !within(earlier)(need));
    return below || (earlier.length === 0 && searchable.length === 1);
  });
  const noTool = needs.length === 0;
  return {
    outcome,
    lookalike,
    noTool,
    searched: noTool && searches.length > 0,
    withCandidates: noTool && rankings.flat().length > 0,
    withCall: noTool && calls.length > 0,
    retrievalRecall: searchable.map(within(rankings.flat())),
    firstSearchRecall: searchable.length > 0 && rankings[0] ? [searchable.some(within(rankings[0]))] : [],
    selectionAccuracy: offered.map(within(calls)),
    firstPickAccuracy: offered.length > 0 ? [needs.flat().includes(calls[0])] : [],
    turnAccuracy: [outcome === "correct"],
  };
}

function reference(scenes) {
  const turns = scenes.map(judge);
  const count = (key) => turns.filter((turn) => turn[key]).length;
  const rate = (trials) => ({ hits: trials.filter(Boolean).length, total: trials.length });
  const outcomes = {};
  for (const { outcome } of turns) outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  return {
    ...Object.fromEntries(RATES.map((name) => [name, rate(turns.flatMap((turn) => turn[name] ?? []))])),
    turns: turns.length,
    outcomes,
    lookalikeRankedFirst: { total: count("lookalike") },
    noToolRequests: {
      total: count("noTool"),
      searched: count("searched"),
      withCandidates: count("withCandidates"),
      withCall: count("withCall"),
    },
  };
}

const real = fc.constantFrom(...CATALOGUE);
const name = fc.oneof({ weight: 12, arbitrary: real }, { weight: 1, arbitrary: fc.constant("teleport") });
const some = (item, minLength, maxLength) => fc.uniqueArray(item, { minLength, maxLength });
const expected = fc.uniqueArray(some(name, 1, 2), {
  maxLength: 2,
  selector: (need) => need.toSorted((a, b) => a.localeCompare(b)).join(),
});
const source = fc.constantFrom("reviewer", "user", "probe", "judge", "inferred");
const searches = fc.array(fc.oneof(some(real, 0, 4), some(real, 1, 2), fc.constant("unavailable")), { maxLength: 3 });

const scene = fc.array(name, { maxLength: 3 }).chain((calls) => {
  const wrong = calls.length > 0 ? fc.subarray(calls, { minLength: 1 }) : fc.constant(undefined);
  const complete = fc.record({ source, expected, wrongArguments: fc.boolean() });
  const parts = { source, missing: some(name, 1, 2), wrong, wrongArguments: fc.boolean() };
  const label = fc.oneof(fc.constant(undefined), complete, complete, fc.record(parts, { requiredKeys: ["source"] }));
  return fc.record({ calls: fc.constant(calls), searches, label });
});

it("gives the figures of a plain reference on both bases, for any turns and labels", async () => {
  const sight = newSight();
  const seen = new Set();
  let run = 0;
  const agrees = async (scenes) => {
    const agent = `run ${run++}`;
    await sight.context({ agent }, () => playAll(sight, scenes));
    const { labelled, assumed } = await sight.report({ agent });
    const known = scenes.filter(({ label }) => ["reviewer", "user", "probe"].includes(label?.source));
    const kept = scenes.filter((each) => each.label || each.calls.length > 0 || each.searches.length === 0);
    expect(labelled).toMatchObject(reference(known));
    expect(assumed).toMatchObject(reference(kept));
    for (const outcome of Object.keys(outcomesOf(assumed))) seen.add(outcome);
  };
  await fc.assert(fc.asyncProperty(fc.array(scene, { minLength: 3, maxLength: 8 }), agrees), { seed: 7, numRuns: 80 });
  // Every outcome but `unknown`, which takes hidden context.
  expect(seen.size).toBe(11);
});
