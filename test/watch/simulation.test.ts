import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { DAY, HOUR } from "../../src/measure/time.js";
import { alerts, INCIDENTS, minutesToPage, PAGING, quantile, quietMonth, RULE, warmedUp } from "./scenarios.js";
import { MINUTE, World } from "./world.js";

const FALL = INCIDENTS["recall falls from 90% to 75%"];

describe("a simulated agent with 600 turns an hour, a daily cycle and 30% of failures corrected", {
  timeout: 600_000,
}, () => {
  it("has the traffic and the recall that the scenarios claim", () => {
    const [quiet, fallen] = [1, 2].map((seed) => new World({ seed, corrected: 0.3 }));
    FALL.begin(fallen);
    for (const world of [quiet, fallen]) world.advance(4 * DAY);
    expect(quiet.truth.turns / (4 * 24) / 600).toBeCloseTo(1, 1);
    expect([quiet, fallen].map(({ truth }) => (truth.retrieved / truth.needs).toFixed(2))).toEqual(["0.90", "0.75"]);
  });

  it("is watched as the shipped rules watch", () => {
    const { groups } = parse(readFileSync(new URL("../../dashboards/quality.rules.yml", import.meta.url), "utf8"));
    const paging = groups.flatMap(({ rules }) => rules).filter(({ labels }) => labels?.severity === "critical");
    expect(PAGING.filter((check) => paging.some(({ expr }) => expr.includes(check)))).toEqual(PAGING);
    for (const rule of paging) {
      expect(rule).toMatchObject({ for: `${RULE.forMinutes}m`, keep_firing_for: `${RULE.keepFiringMinutes}m` });
      expect(rule.expr).toContain(`>= ${RULE.holdAt}`);
    }
  });

  it.each(Object.entries(INCIDENTS))("pages in time, in the median, when %s", (_title, incident) => {
    const minutes = minutesToPage(incident, { corrected: 0.3, runs: incident === FALL ? 48 : 5, firstSeed: 1000 });
    expect(quantile(minutes, 0.5)).toBeLessThanOrEqual(incident.within);
  });

  it("pages once for a fall that lasts a day, and finds it over within hours of the mend", () => {
    const world = warmedUp({ run: 0, runs: 1, corrected: 0.3, firstSeed: 1 });
    const { missRate } = world;
    FALL.begin(world);
    expect([...alerts(world, DAY, ["retrieval_recall"])]).toHaveLength(1);
    world.missRate = missRate;
    world.advance(3 * HOUR);
    expect([...alerts(world, DAY, ["retrieval_recall"])]).toEqual([]);
  });

  it.each([15 * MINUTE, HOUR, DAY])("pages nobody when corrections come in a batch every %i ms", (period) => {
    const world = new World({ seed: 2, corrected: 0.3, perHour: 2000 });
    world.correctedAt = (at) => Math.ceil(at / period) * period;
    world.advance(3 * DAY);
    expect([...alerts(world, DAY + HOUR, ["retrieval_recall", "selection_accuracy"])]).toEqual([]);
  });

  it("pages nobody when corrections begin to come sooner", () => {
    const world = new World({ seed: 3, corrected: 0.3 });
    const { correctedAt } = world;
    world.correctedAt = (at) => at + 3 * HOUR;
    world.advance(4 * DAY + 12 * HOUR);
    world.correctedAt = correctedAt;
    expect([...alerts(world, 12 * HOUR, ["retrieval_recall"])]).toEqual([]);
  });

  it("pages once, and soon after the corrections come, when they all come 3 hours late", () => {
    const world = new World({ seed: 4, corrected: 0.3 });
    world.correctedAt = (at) => at + 3 * HOUR;
    world.advance(4 * DAY + 12 * HOUR);
    const onset = world.now;
    FALL.begin(world);
    const pages = [...alerts(world, DAY, ["retrieval_recall"])];
    expect(pages.map(({ at }) => at - onset < 6 * HOUR)).toEqual([true]);
  });

  it("raises nothing in 30 quiet days, with nights and batch reviews of old failures", () => {
    expect(quietMonth(1, 0.3)).toEqual([]);
  });
});
