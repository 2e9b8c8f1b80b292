import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

const MAIN = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));

/** Starts the built command. `until` waits for its output to match; `ended` gives its code and output. */
export function start(args, { env = {}, cwd = process.cwd() } = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], { env: { ...process.env, ...env }, cwd });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  const until = (pattern) =>
    new Promise((resolve, reject) => {
      const check = () => pattern.test(output.stdout) && resolve(pattern.exec(output.stdout));
      child.stdout.on("data", check);
      check();
      void ended.then(({ stderr }) => reject(new Error(`the command ended first: ${stderr}`)));
    });
  return { child, until, ended };
}

export const run = (args, options = {}) => start(args, options).ended;
