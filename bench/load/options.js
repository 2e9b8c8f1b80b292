import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { hasData } from "../traffic/data.js";

export const USAGE = `npm run bench:load -- [options]

  --store <where>   an empty PostgreSQL or Citus database, or a new SQLite file. It is left filled.
                    (default: a temporary file)
  --turns <n,n>     the sizes at which reads are timed (default: 100000,1000000)
  --days <n>        the turns of each size are spread over so many days, up to now (default: 14)
  --tools <n>       the tools of each of the four agents (default: 500)
  --batch <n>       the exchanges in a request (default: 500)
  --collectors <n>  how many share the store (default: 1)
  --rounds <n>      how often each read is timed (default: 5)
  --json            print JSON in place of Markdown
  --dist <folder>   measure another build of toolsight`;

const NUMBERS = { days: 14, tools: 500, batch: 500, collectors: 1, rounds: 5 };
const TEXT = { type: "string" };
const FLAG = { type: "boolean" };
const FLAGS = {
  ...Object.fromEntries(Object.keys(NUMBERS).map((name) => [name, TEXT])),
  store: TEXT,
  turns: TEXT,
  dist: TEXT,
  json: FLAG,
  help: FLAG,
};

export const isPostgres = (store) => /^postgres(?:ql)?:\/\//.test(store);

function whole(flag, text, least = 1, most = Infinity) {
  const value = Number(text);
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new Error(`--${flag} takes whole numbers from ${least}${most < Infinity ? ` to ${most}` : " up"}`);
}

export function readOptions() {
  const { values } = parseArgs({ options: FLAGS });
  if (values.help) return { help: true };
  const given = { ...NUMBERS, turns: "100000,1000000", ...values };
  const sizes = given.turns.split(",").map((text) => whole("turns", text, 1000));
  if (sizes.some((size, index) => size < (sizes[index - 1] ?? 0) + 1000))
    throw new Error("--turns takes sizes that rise by 1000 or more");

  const dist = resolve(values.dist ?? fileURLToPath(new URL("../../dist", import.meta.url)));
  if (!hasData()) throw new Error("The benchmark uses the real tools of ../shared/data/combined, which is not there.");
  if (!existsSync(join(dist, "src/index.js"))) throw new Error(`There is no build in ${dist}: run npm run build`);
  if (process.platform !== "linux") throw new Error("The benchmark reads CPU time and memory from Linux's /proc.");
  return {
    store: values.store && (isPostgres(values.store) ? values.store : resolve(values.store)),
    sizes,
    days: whole("days", given.days),
    tools: whole("tools", given.tools, 10, 2500),
    batch: whole("batch", given.batch, 1, 1000),
    collectors: whole("collectors", given.collectors),
    rounds: whole("rounds", given.rounds),
    dist,
    json: values.json,
  };
}
