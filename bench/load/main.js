// What collectors take, what their store holds for it, and how quickly they answer as it grows. The traffic is simulated.
import { availableParallelism, cpus, totalmem } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { number } from "../support/markdown.js";
import { withProcesses } from "../support/processes.js";
import { CONTAINER, Collectors } from "./collectors.js";
import { describeStore, storedBytes } from "./database.js";
import { fill } from "./fill.js";
import { fleetOf, introduce } from "./fleet.js";
import { readOptions, USAGE } from "./options.js";
import { audit, timeReads } from "./reads.js";
import { markdown } from "./report.js";

const DAY = 86_400_000;

const progress = (step) => console.error(`${number(process.uptime()).padStart(5)} s  ${step}`);

/** Throws unless the store and the counters both hold just what was sent. */
async function checkWhole(collectors, sent) {
  const [report, counter] = [await collectors.json("/v1/report"), await collectors.counters()];
  const found = {
    report: { turns: report.turns, exchanges: report.signals.exchanges, labels: report.labelled.turns },
    counters: { ...sent, turns: counter("toolsight_turns_total"), exchanges: counter("toolsight_exchanges_total") },
  };
  if (!Object.values(found).every((each) => isDeepStrictEqual(each, sent)))
    throw new Error(`Sent ${JSON.stringify(sent)}, but found ${JSON.stringify(found)}`);
}

async function run(processes, { sizes, days, tools, batch, rounds, ...options }) {
  const store = options.store ?? processes.newStore();
  const collectors = await Collectors.start(processes, store, options.collectors);
  if ((await collectors.json("/v1/report")).signals.exchanges > 0)
    throw new Error("The store holds traffic already. Give an empty one, since it is left full of simulated turns.");

  progress("simulating conversations");
  const fleet = await fleetOf(processes.library, tools);
  for (const agent of fleet) await introduce(processes.library, agent, collectors.urls[0]);
  const stored = { turns: fleet.length, exchanges: fleet.length, labels: 0 };
  const add = (sent) => Object.keys(sent).forEach((what) => (stored[what] += sent[what]));
  const more = async (turns, from, settings) => {
    const filled = await fill(collectors, fleet, { turns, span: { from, to: Date.now() }, batch, ...settings });
    add(filled.sent);
    return filled;
  };

  const stages = [];
  for (const turns of sizes) {
    const filled = await more(turns - stored.turns, Date.now() - days * DAY, { progress });
    const bytesPerTurn = (await storedBytes(store)) / stored.turns;
    progress("reading");
    const { labels, turn } = await audit(collectors);
    add({ labels });
    const write = () => more(1, Date.now(), { progress: () => undefined });
    const reads = await timeReads(collectors, { tool: fleet[0].tools[0].name, turn }, rounds, write);
    progress(
      `${number(bytesPerTurn)} bytes a turn; ${reads.map(({ title, ms }) => `${title} ${number(ms)} ms`).join("; ")}`,
    );
    await checkWhole(collectors, stored);
    stages.push({ turns, ...filled, bytesPerTurn, reads, peakMb: collectors.megabytes("VmHWM") });
  }
  return {
    database: await describeStore(store),
    node: process.version,
    hardware: `${availableParallelism()} cores of ${cpus()[0]?.model}, ${number(totalmem() / 2 ** 30)} GB`,
    seconds: process.uptime(),
    days,
    tools,
    batch,
    collectors: options.collectors,
    stored,
    stages,
  };
}

try {
  const options = readOptions();
  if (options.help) console.log(USAGE);
  else {
    const results = await withProcesses(options.dist, (processes) => run(processes, options), CONTAINER);
    console.log(options.json ? JSON.stringify(results, null, 2) : markdown(results));
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
