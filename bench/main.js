import { availableParallelism, cpus, totalmem } from "node:os";
import { CHECKS } from "./checks/index.js";
import { measureCpu } from "./cpu/measure.js";
import { cpuTable, judged, peerTables } from "./cpu/report.js";
import { readOptions, USAGE } from "./options.js";
import { number, table, yesNo } from "./support/markdown.js";
import { withProcesses } from "./support/processes.js";
import { sum } from "./support/statistics.js";

const progress = (step) => console.error(`${number(process.uptime()).padStart(4)} s  ${step}`);

async function run(options) {
  const cpu = (await measureCpu(options.works, { ...options, progress })).map(judged);
  const checks = [];
  for (const name of options.checks) {
    progress(name);
    const rows = await withProcesses(options.dist, CHECKS[name]);
    checks.push(...rows.map((row) => ({ name, ...row })));
  }
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${number(totalmem() / 2 ** 30)} GB`;
  const { rounds, passes } = options;
  return { node: process.version, hardware, rounds, passes, seconds: process.uptime(), cpu, checks };
}

function markdown({ node, hardware, rounds, passes, seconds, cpu, checks }) {
  const parts = [`Node ${node} on ${hardware}. The run took ${number(seconds)} s.`];
  const turns = sum(cpu.map(({ turnsChecked }) => turnsChecked));
  if (cpu.length > 0)
    parts.push(`CPU for each call, over ${passes} × ${rounds} rounds:`, cpuTable(cpu), ...peerTables(cpu));
  if (turns > 0) parts.push(`All ${number(turns)} turns arrived whole, and each edit in place gave a new version.`);
  const rows = checks.map(({ title, measured, beside = "", limit = "none", reached }) => {
    return [title, measured, beside, reached === undefined ? limit : `${limit}: ${yesNo(reached)}`];
  });
  if (rows.length > 0) parts.push(table(["check", "toolsight", "beside", "limit"], rows));
  return parts.join("\n\n");
}

try {
  const options = readOptions();
  if (options.help) console.log(USAGE);
  else {
    const results = await run(options);
    console.log(options.json ? JSON.stringify(results, null, 2) : markdown(results));
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
