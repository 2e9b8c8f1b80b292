import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { OUTCOMES } from "../../src/measure/verdict.js";
import { PROMTOOL } from "../support/prometheus.js";
import { tempFolder } from "../support/stores.js";
import { DASHBOARDS, fill } from "./queries.js";

const [verdict] = DASHBOARDS.overview.panels;
const wording = Object.entries(verdict.fieldConfig.defaults.mappings[0].options);

test.runIf(PROMTOOL).each([
  ["The search", { not_retrieved: 9, search_failed: 2, not_in_catalogue: 1, wrong_pick: 2 }, 12, 2],
  ["The pick", { wrong_pick: 3, no_pick: 1, never_searched: 1, needless_call: 1, unexplained: 50 }, 0, 6],
  ["No clear lead", { not_retrieved: 3, wrong_pick: 1 }, 3, 1],
  ["No clear lead", { not_retrieved: 100, wrong_pick: 120 }, 100, 120],
  ["Neither", { correct: 20, wrong_arguments: 1 }, 0, 0],
])("the Overview answers %s for %j", (answer, turns, search, pick) => {
  const labels = 'job="toolsight", instance="a", agent="demo", window="1d", basis="assumed"';
  const [value] = wording.find(([, { text }]) => text === answer);
  const scene = {
    input_series: OUTCOMES.map((outcome) => ({
      series: `toolsight_window_outcomes{${labels}, outcome="${outcome}"}`,
      values: String(turns[outcome] ?? 0),
    })),
    promql_expr_test: [
      {
        expr: fill(verdict.targets[0].expr),
        exp_samples: [{ labels: `{search="${search}", pick="${pick}"}`, value: Number(value) }],
      },
    ],
  };
  const file = join(tempFolder(), "verdict.yml");
  writeFileSync(file, stringify({ tests: [{ interval: "1m", ...scene }] }));
  const { status, stdout, stderr } = spawnSync(PROMTOOL, ["test", "rules", file], { encoding: "utf8" });
  expect({ status, output: stdout + stderr }).toEqual({ status: 0, output: expect.stringContaining("SUCCESS") });
});
