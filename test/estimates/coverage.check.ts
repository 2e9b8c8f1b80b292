import { expect, it } from "vitest";
import { RATES } from "../../src/measure/tally.js";
import { describeWithShared } from "../support/shared.js";
import { publicRequests } from "./public-requests.js";
import { agentFor, run, summarise } from "./world.js";

// The simulation behind the figures in docs/estimates.md. Its seeds are not those of the suite.

const RUNS = Number(process.env.TOOLSIGHT_TEST_RUNS ?? 1000);
const HABITS = {
  "5% corrected": { corrected: 0.05 },
  "20% corrected": { corrected: 0.2 },
  "50% corrected": { corrected: 0.5 },
  "50%, half of them after the audit": { corrected: 0.5, late: 0.5 },
  "20%, half late, three audits of 50": { corrected: 0.2, late: 0.5, audits: [50, 50, 50] },
  "20%, reviewers skip 30% of failures": { corrected: 0.2, skipped: 0.3 },
};

describeWithShared("data", "estimates on public requests", () => {
  it.each(["combined", "metatool", "bfcl-live"])("%s", { timeout: 3_600_000 }, (set) => {
    const agent = agentFor(publicRequests(set));
    for (const [title, habits] of Object.entries(HABITS)) {
      const runs = Array.from({ length: RUNS }, (_, seed) => run(agent, `${set} ${title} ${seed}`, habits));
      for (const rate of RATES) {
        const figures = summarise(runs, rate);
        const shown = Object.entries(figures).map(([name, share]) => `${name} ${(100 * share).toFixed(1)}`);
        console.log(`${set}; ${title}; ${rate}: ${shown.join(", ")}`);
        expect.soft(figures.covered).toBeGreaterThanOrEqual(0.93);
      }
    }
  });
});
