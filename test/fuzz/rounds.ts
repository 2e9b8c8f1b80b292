import fc from "fast-check";
import { afterAll, it } from "vitest";

const PLAN = /^(\d+)(?:x(\d+))?$/.exec(process.env.TOOLSIGHT_FUZZ ?? "1");
if (!PLAN) throw new Error("TOOLSIGHT_FUZZ: expected a seed, or a seed and a number of rounds, as in 500x40");
const SEEDS = Array.from({ length: Number(PLAN[2] ?? 1) }, (_, round) => Number(PLAN[1]) + round);

/**
 * One test for each round, which starts afresh and has the next seed, so that a round that fails can be run alone.
 * `cases(arbitrary, count, check)` tries so many. They share a store, so none is shrunk.
 */
export function fuzz(title, round) {
  const tally = { cases: 0, slowest: 0, seed: 0 };
  // oxlint-disable-next-line vitest/expect-expect -- `round` holds them
  it.each(SEEDS)(`${title} (TOOLSIGHT_FUZZ=%i)`, async (seed) => {
    let draws = 0;
    await round(async (arbitrary, numRuns, check) => {
      const timed = async (value) => {
        const start = performance.now();
        await check(value);
        const took = performance.now() - start;
        if (took > tally.slowest) Object.assign(tally, { slowest: took, seed });
        tally.cases++;
      };
      const options = { seed: seed * 1000 + draws++, numRuns, endOnFailure: true, unbiased: true };
      await fc.assert(fc.asyncProperty(arbitrary, timed), options);
    });
  });
  afterAll(() => {
    const slowest = `the slowest took ${Math.round(tally.slowest)} ms, with seed ${tally.seed}`;
    if (process.env.TOOLSIGHT_FUZZ) process.stderr.write(`${tally.cases} cases: ${title}; ${slowest}\n`);
  });
}
