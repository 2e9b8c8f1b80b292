import { execFile, fork, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";

const PACKAGE = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
const QUIET = "--disable-warning=ExperimentalWarning";

/** Runs `work` with a set of processes, and leaves none of them, and none of their files, behind. */
export async function withProcesses(dist, work, env = {}) {
  const processes = new Processes(dist, env);
  const interrupted = () => void processes.end().then(() => process.exit(130));
  process.on("SIGINT", interrupted).on("SIGTERM", interrupted);
  try {
    return await work(processes);
  } finally {
    process.off("SIGINT", interrupted).off("SIGTERM", interrupted);
    await processes.end();
  }
}

/** Each gets an empty home, and an environment that holds nothing else, so no key or address of the user's. */
class Processes {
  #dist;
  #env;
  #home = mkdtempSync(join(tmpdir(), "toolsight-bench-"));
  #stops = [];
  #stores = 0;

  constructor(dist, env) {
    this.#dist = dist;
    this.#env = env;
  }

  /** What a worker imports to get toolsight. */
  get library() {
    return pathToFileURL(join(this.#dist, relative("dist", PACKAGE.main))).href;
  }

  newStore() {
    return join(this.#home, `${this.#stores++}.db`);
  }

  /** Starts a script that calls `answer()`. */
  async worker(script, execArgv = []) {
    const child = fork(fileURLToPath(script), {
      ...this.#isolated(),
      execArgv: [QUIET, ...execArgv],
      stdio: ["ignore", 2, 2, "ipc"],
    });
    const exit = once(child, "exit");
    // Parting lets it write a profile. The signal is for one that is stuck.
    const stop = this.#stopper(child, exit, () => child.connected && child.disconnect());
    let waiting;
    const reply = () => new Promise((resolve, reject) => (waiting = { resolve, reject }));
    child.on("message", ({ result, error }) => (error ? waiting.reject(new Error(error)) : waiting.resolve(result)));
    void exit.then(([code, signal]) => waiting.reject(new Error(`${script} ended with ${signal ?? code}`)));
    await reply();
    return {
      stop,
      ask(method, argument) {
        child.send({ method, argument }, (error) => error && waiting.reject(error));
        return reply();
      },
    };
  }

  /** Runs a script to its end, and gives what it printed. */
  async output(script, ...args) {
    return (await promisify(execFile)(process.execPath, [QUIET, fileURLToPath(script), ...args], this.#isolated()))
      .stdout;
  }

  /** Starts `toolsight serve` or `toolsight proxy` on a free port, with a new SQLite store. */
  async toolsight(command, ...flags) {
    const main = join(this.#dist, "src/cli/main.js");
    const args = [QUIET, main, command, "--port", "0", "--store", this.newStore(), ...flags];
    const child = spawn(process.execPath, args, { ...this.#isolated(), stdio: ["ignore", "pipe", "inherit"] });
    const stop = this.#stopper(child, once(child, "exit"), () => child.kill());
    for await (const line of createInterface(child.stdout)) {
      const url = line.match(/http:\/\/127\.0\.0\.1:\d+/g)?.find((each) => !flags.includes(each));
      if (!url) continue;
      setImmediate(() => child.stdout.resume());
      return { url, stop, pid: child.pid };
    }
    throw new Error(`toolsight ${command} ended without giving its address`);
  }

  async end() {
    await Promise.all(this.#stops.map((stop) => stop()));
    rmSync(this.#home, { recursive: true, force: true });
  }

  #isolated() {
    return { cwd: this.#home, env: { ...this.#env, HOME: this.#home } };
  }

  #stopper(child, exit, ask) {
    const stop = async () => {
      ask();
      const timer = setTimeout(() => child.kill("SIGKILL"), 10_000);
      await exit;
      clearTimeout(timer);
    };
    this.#stops.push(stop);
    return stop;
  }
}
