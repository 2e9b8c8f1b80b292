import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { tempFolder } from "./stores.js";

/** The first of these programs that is installed. CI has them all, so there a missing one is an error. */
function installed(...names) {
  const found = names.find((name) => !spawnSync(name, ["--version"]).error);
  if (!found && process.env.TOOLSIGHT_TEST_POSTGRES && process.env.CI) throw new Error(`${names[0]} is not installed`);
  if (!found) process.stderr.write(`Skipping the tests that need ${names[0]}: it is not installed.\n`);
  return found;
}

export const PROMTOOL = installed("promtool");
export const PROMETHEUS = installed("prometheus");
export const ALERTMANAGER = installed("alertmanager", "prometheus-alertmanager");

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export const eventually = (check) => vi.waitFor(check, { timeout: 100_000, interval: 200 });

/** Runs Prometheus or Alertmanager on loopback until the test ends, and returns its URL once it is ready. */
export async function startServer(program, config, flagsFor) {
  const folder = tempFolder();
  const file = join(folder, "config.yml");
  writeFileSync(file, stringify(config));
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [`--config.file=${file}`, `--web.listen-address=${address}`, ...flagsFor(folder)];
  const child = spawn(program, flags, { stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (text) => (log = `${log}${text}`.slice(-2000)));
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await closed;
  });
  const ready = eventually(async () => {
    if (child.exitCode === null && !(await fetch(`http://${address}/-/ready`)).ok) throw new Error("not ready");
  });
  await ready;
  if (child.exitCode !== null) throw new Error(`${program} ended: ${log}`);
  return `http://${address}`;
}

/** A real Prometheus that scrapes `targets` (URLs) every second as the job `toolsight`. `more` adds to its config. */
export async function startPrometheus(targets, more = {}) {
  const config = {
    global: { scrape_interval: "1s", scrape_timeout: "1s", evaluation_interval: "1s" },
    scrape_configs: [{ job_name: "toolsight", static_configs: [{ targets: targets.map((url) => new URL(url).host) }] }],
    ...more,
  };
  const url = await startServer(PROMETHEUS, config, (folder) => [`--storage.tsdb.path=${join(folder, "data")}`]);
  const query = async (expression) => {
    const answer = await (
      await fetch(`${url}/api/v1/query`, { method: "POST", body: new URLSearchParams({ query: expression }) })
    ).json();
    if (answer.status !== "success") throw new Error(`${answer.error} in: ${expression}`);
    return answer.data.result;
  };
  return { url, query };
}
