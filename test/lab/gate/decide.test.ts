import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { decide } from "../../../src/lab/gate/decide.js";
import { barFor, evidenceOf, leastLoss } from "../../../src/lab/paired.js";
import { comparisonOf, RULES, seeded, simulatedRun, times } from "./kit.js";

const differences = (lost, gained, n) => times(n, (index) => (index < lost ? 1 : index < lost + gained ? -1 : 0));
const scores = (lost, n) => times(n, (index) => [1, Number(index >= lost)]);
const statusOf = (outcomes, rules = {}) =>
  Object.fromEntries(decide(comparisonOf(outcomes), { ...RULES, ...rules }).losers.map((it) => [it.tool, it.status]));

describe("the paired test", () => {
  it("is McNemar's where no loss is allowed", () => {
    expect(evidenceOf(differences(12, 3, 80), 0)).toBeCloseTo(9 / Math.sqrt(15), 10);
  });

  it("takes the chance of a gain that fits the counts best", () => {
    const [lost, gained, n, loss] = [9, 2, 40, 0.05];
    const fit = (gain) => lost * Math.log(gain + loss) + gained * Math.log(gain) + 29 * Math.log(1 - 2 * gain - loss);
    const [gain] = times(40_000, (index) => (index + 1) / 100_000).sort((a, b) => fit(b) - fit(a));
    const expected = (lost - gained - n * loss) / Math.sqrt(n * (2 * gain + loss * (1 - loss)));
    expect(evidenceOf(differences(lost, gained, n), loss)).toBeCloseTo(expected, 3);
  });

  it("raises the bar with the number of suspects", () => {
    expect([0, 1, 5, 50].map((suspects) => barFor(suspects).toFixed(3))).toEqual(["1.960", "1.960", "2.576", "3.291"]);
  });

  it("never puts the least loss above the loss, or below nothing", () => {
    const steps = fc.integer({ min: -5, max: 5 }).map((step) => step / 5);
    fc.assert(
      fc.property(fc.array(steps, { minLength: 1, maxLength: 60 }), (list) => {
        const least = leastLoss(list, barFor(1));
        expect(least).toBeGreaterThanOrEqual(0);
        expect(least).toBeLessThanOrEqual(Math.max(0, list.reduce((a, b) => a + b) / list.length));
      }),
      { seed: 6 },
    );
  });
});

describe("the decision", () => {
  it("finds one tool's fall from 94% to 61% under a level average", () => {
    const healthy = Object.fromEntries(times(10, (index) => [`tool_${index}`, scores(0, 100)]));
    const victim = times(100, (index) => [Number(index < 94), Number(index < 61)]);
    const { passed, losers, overall } = decide(comparisonOf({ ...healthy, victim }), RULES);
    expect(passed).toBe(false);
    expect(losers).toMatchObject([{ tool: "victim", changes: [{ before: 0.94, after: 0.61, status: "failed" }] }]);
    expect(overall).toMatchObject([{ status: "passed" }]);
  });

  it("only warns of a loss that noise may explain, unless it is strict", () => {
    const outcomes = { few: scores(2, 3), fine: scores(0, 100) };
    expect(statusOf(outcomes)).toEqual({ few: "unsure" });
    expect(statusOf(outcomes, { strict: true })).toEqual({ few: "failed" });
  });

  it("lets a tool lose exactly the limit, however sure that is", () => {
    expect(statusOf({ tool: scores(1, 20) }, { strict: true })).toEqual({});
    expect(statusOf({ tool: scores(200, 5000) })).toEqual({});
    expect(statusOf({ tool: scores(200, 5000) }, { maxLoss: 0.02 })).toEqual({ tool: "failed" });
  });

  it("fails when the tools lose together, though each has a single request", () => {
    const outcomes = Object.fromEntries(times(200, (index) => [`tool_${index}`, scores(Number(index < 40), 1)]));
    const { passed, overall, losers, tools } = decide(comparisonOf(outcomes), RULES);
    expect([passed, overall[0].status, tools.guarded]).toEqual([false, "failed", 0]);
    expect(losers.map(({ status }) => status)).toEqual(times(40, () => "unsure"));
  });

  it("does not let tools that could never fail raise the bar for one that can", () => {
    const strays = Object.fromEntries(times(30, (index) => [`stray_${index}`, scores(1, 1)]));
    expect(statusOf({ ...strays, victim: scores(6, 6), rest: scores(0, 2000) }).victim).toBe("failed");
  });

  it("is no harder to fail when a change harms many tools alike", () => {
    const victims = Object.fromEntries(times(20, (index) => [`victim_${index}`, scores(6, 10)]));
    expect(Object.values(statusOf({ ...victims, rest: scores(0, 5000) }))).toEqual(times(20, () => "failed"));
  });

  it("leaves an allowed tool's loss out of the total too", () => {
    const decision = decide(comparisonOf({ old: scores(50, 50), fine: scores(0, 50) }), { ...RULES, allow: ["old"] });
    expect(decision).toMatchObject({ passed: true, losers: [{ status: "allowed" }], overall: [{ loss: 0 }] });
  });

  it("seldom fails two simulated runs of the same catalogue, and seldom passes a real loss", () => {
    const random = seeded(1);
    const failures = (loss) =>
      times(60, () => simulatedRun(random, { tools: 20, requests: 40, trials: 3, loss })).filter(
        (run) => !decide(run, RULES).passed,
      ).length;
    expect(failures(0)).toBeLessThanOrEqual(1);
    expect(failures(0.4)).toBeGreaterThanOrEqual(54);
  });
});
