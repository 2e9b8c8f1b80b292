import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { CHECKS } from "./checks/index.js";
import { VARIANTS } from "./cpu/variants.js";
import { WORKS } from "./cpu/works.js";
import { hasData } from "./traffic/data.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const USAGE = `npm run bench -- [options]

  --work <names>    what to measure: cpu, checks, or any of
                    ${Object.keys(WORKS).join(", ")}
                    ${Object.keys(CHECKS).join(", ")}
  --only <names>    whose CPU to measure, beside the bare call:
                    ${Object.keys(VARIANTS).join(", ")}
  --rounds <n>      rounds for each work (default: 9)
  --passes <n>      how often to run those rounds, each time with new processes (default: 3)
  --json            print JSON, with every round, in place of Markdown
  --dist <folder>   measure another build of toolsight
  --profile <dir>   write a CPU profile of the wrapped agent there; its figures then mean nothing`;

const TEXT = { type: "string" };
const FLAG = { type: "boolean" };
const FLAGS = { work: TEXT, only: TEXT, rounds: TEXT, passes: TEXT, dist: TEXT, profile: TEXT, json: FLAG, help: FLAG };

function namesIn(flag, text, known) {
  const names = text?.split(",").map((name) => name.trim());
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`--${flag} has no "${unknown}"; it takes ${known.join(", ")}`);
  return names;
}

function countIn(flag, text) {
  const count = Number(text);
  if (!Number.isInteger(count) || count < 1) throw new Error(`--${flag} takes a whole number, 1 or more`);
  return count;
}

export function readOptions() {
  const { values } = parseArgs({ options: FLAGS });
  if (values.help) return { help: true };
  const asked = namesIn("work", values.work, ["cpu", "checks", ...Object.keys(WORKS), ...Object.keys(CHECKS)]);
  const chosen = (group, table) =>
    Object.keys(table).filter((name) => !asked || asked.includes(group) || asked.includes(name));
  const only = namesIn("only", values.only, Object.keys(VARIANTS));
  const [rounds, passes] = [countIn("rounds", values.rounds ?? 9), countIn("passes", values.passes ?? 3)];

  const dist = resolve(values.dist ?? here("../dist"));
  if (!hasData()) throw new Error("The benchmark uses the real tools of ../shared/data/combined, which is not there.");
  if (!existsSync(join(dist, "src/index.js"))) throw new Error(`There is no build in ${dist}: run npm run build`);
  if (!existsSync(here("node_modules"))) throw new Error("Install its packages first: npm ci --prefix bench");
  const profile = values.profile && resolve(values.profile);
  return {
    works: chosen("cpu", WORKS),
    checks: chosen("checks", CHECKS),
    only,
    rounds,
    passes,
    dist,
    profile,
    json: values.json,
  };
}
