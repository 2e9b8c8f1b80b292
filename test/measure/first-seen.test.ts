import { describe, expect, it } from "vitest";
import { advance, asCounters } from "../../src/measure/first-seen.js";

const counters = (counts, slice = {}) =>
  asCounters({
    slice: { agent: "a", model: "m", mode: "bm25", catalogue: "v", evidence: "none", probe: false, ...slice },
    counts,
  });
const told = (totals) => totals.map(({ evidence, subject, value }) => `${evidence} ${subject} ${value}`);

describe("what a turn adds to counters", () => {
  const outcome = [["outcome", "no_pick", 1]];

  it("is on both bases with a known label, and on one with a guessed label", () => {
    expect(told(counters(outcome, { evidence: "known" }))).toEqual(["none no_pick 1", "known no_pick 1"]);
    expect(told(counters(outcome, { evidence: "guessed" }))).toEqual(["none no_pick 1"]);
  });

  it("is nothing for a probe or a partial turn", () => {
    expect(counters(outcome, { probe: true })).toEqual([]);
    expect(counters([...outcome, ["signal", "partialTurns", 1]])).toEqual([]);
  });

  it("is only the growth, as the turn grows", () => {
    const { firstSeen } = advance(counters([["signal", "calls", 1]]), counters([["signal", "calls", 3]]));
    expect(told(firstSeen)).toEqual(["none calls 2"]);
  });

  it("is nothing when a withdrawn label is sent again", () => {
    const withdrawn = advance(counters(outcome), []);
    expect(advance(withdrawn.overcounted, counters(outcome))).toEqual({ firstSeen: [], overcounted: [] });
  });
});
