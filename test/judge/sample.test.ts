import { expect, it } from "vitest";
import { insideOf } from "../../src/api/inside.js";
import { ask, sightWith } from "./simulated.js";

it("a turn on a quiet day is as likely to be drawn as one in a busy minute", async () => {
  let time = Date.UTC(2026, 2, 1);
  const sight = await sightWith(9, { now: () => time });
  time += 3 * 86_400_000;
  const quiet = await ask(sight, "mail_send");
  let drawn = 0;
  for (let run = 0; run < 200; run++) {
    const { ids } = await insideOf(sight).run("drawForJudge", { selection: { probes: false }, count: 1 });
    drawn += Number(ids[0] === quiet);
  }
  // 20 are expected, and a draw by day would give 100. Chance fails this less than once in a million runs.
  expect(drawn).toBeGreaterThan(1);
  expect(drawn).toBeLessThan(50);
});
