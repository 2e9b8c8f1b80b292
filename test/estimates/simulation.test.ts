import { describe, expect, it } from "vitest";
import { agentFor, run, summarise } from "./world.js";

// A short run of the simulation in coverage.check.ts, on requests of our own: a search finds four tools in five.

const agent = agentFor([
  ...Array.from({ length: 5 }, () => ({ expected: ["a"], found: ["a", "x"] })),
  { expected: ["a"], found: ["x"] },
  { expected: ["a", "b"], found: ["x", "a"] },
  { expected: ["a", "b"], found: ["b", "a"] },
  { expected: [], found: ["x"] },
]);
const runs = (habits, count = 150) =>
  Array.from({ length: count }, (_, seed) => run(agent, seed, { turns: 1000, ...habits }));

describe("in a simulation, the estimate", () => {
  it.each([
    ["few failures are corrected", { corrected: 0.05 }],
    ["corrections come after the audit", { corrected: 0.5, late: 0.7 }],
    ["audits overlap", { corrected: 0.5, late: 0.7, audits: [50, 50, 50] }],
  ])("is unbiased, narrow and covers the truth when %s", (_title, habits) => {
    const { truth, labelled, assumed, estimated, covered, widest } = summarise(runs(habits), "retrievalRecall");
    expect([labelled < truth - 0.1, assumed > truth + 0.05]).toEqual([true, true]);
    expect(Math.abs(estimated - truth)).toBeLessThan(0.01);
    expect(covered).toBeGreaterThanOrEqual(0.93);
    expect(widest).toBeLessThan(0.16);
  });

  it("reads high when reviewers skip failures, and its interval covers the truth all the same", () => {
    const { truth, estimated, covered } = summarise(runs({ corrected: 0.2, skipped: 0.5 }), "retrievalRecall");
    expect(estimated).toBeGreaterThan(truth + 0.04);
    expect(covered).toBeGreaterThanOrEqual(0.93);
  });

  it("gets about as precise as wanted after the reviews that it asks for", () => {
    const more = runs({ corrected: 0.2, audits: [80] }, 30).map(({ forecast }) => forecast(0.05).retrievalRecall);
    const total = 80 + Math.round(more.reduce((a, b) => a + b) / more.length);
    const { width } = summarise(runs({ corrected: 0.2, audits: [total] }, 30), "retrievalRecall");
    expect(Math.abs(width - 0.1)).toBeLessThan(0.008);
    expect(runs({ corrected: 0.2 }, 1)[0].forecast(0.01).retrievalRecall).toBeNull();
  });
});
