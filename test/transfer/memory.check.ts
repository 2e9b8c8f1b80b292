/** Imports a simulated transcript folder of 1 GB, or of TOOLSIGHT_BENCH_MB, and measures the command's peak memory. */
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { run } from "../support/command.js";
import { tempFolder } from "../support/stores.js";
import { lines } from "./harness.js";
import { Session } from "./sessions.js";

const BYTES = Number(process.env.TOOLSIGHT_BENCH_MB ?? 1000) * 1e6;
const LIMIT_MB = 300;
const LARGE_FILE_SHARE = 0.4;
const LONG_LINES = [2e6, 4e6, 8e6];
const TURNS_PER_LONG_LINE = 400;
/** The kernel's high-water mark for the whole process, in KB. On Linux, `maxRSS` starts from the parent's. */
const PROBE = `
  import { readFileSync } from "node:fs";
  const onLinux = () => /VmHWM:\\s*(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1];
  process.on("exit", () => console.error("peak", process.platform === "linux" ? onLinux() : process.resourceUsage().maxRSS));
`;

function generate(folder) {
  const made = { files: 0, turns: 0, modelCalls: 0, bytes: 0 };
  while (made.bytes < BYTES) {
    const session = new Session(made.files, Date.UTC(2026, 0, 1) + made.files * 3_600_000);
    const project = join(folder, `project-${made.files % 20}`);
    const goesOn = () => (made.files === 0 ? made.bytes < BYTES * LARGE_FILE_SHARE : session.turns <= made.files % 9);
    mkdirSync(project, { recursive: true });
    while (goesOn()) {
      const text = lines([...session.turn(LONG_LINES[(++made.turns / TURNS_PER_LONG_LINE) % LONG_LINES.length])]);
      appendFileSync(join(project, `${session.id}.jsonl`), text);
      made.bytes += Buffer.byteLength(text);
    }
    made.files++;
    made.modelCalls += session.modelCalls;
  }
  return made;
}

it(`imports a transcript folder in under ${LIMIT_MB} MB`, { timeout: 3_600_000 }, async () => {
  const cwd = tempFolder();
  const made = generate(join(cwd, "projects"));
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(PROBE)}` };
  const began = performance.now();
  const { code, stdout, stderr } = await run(["import", "projects", "--json", "--capture-text"], { cwd, env });
  const seconds = Math.round((performance.now() - began) / 1000);
  const peakMb = Math.round((Number(/peak (\d+)/.exec(stderr)?.[1]) * 1024) / 1e6);
  console.table([{ node: process.version, ...made, seconds, peakMb }]);

  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ files: { read: made.files }, calls: { new: made.modelCalls } });
  expect(JSON.parse((await run(["report", "--json"], { cwd })).stdout).turns).toBe(made.turns);
  expect(peakMb).toBeLessThan(LIMIT_MB);
});
