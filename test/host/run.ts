import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

export const script = (name) => fileURLToPath(new URL(`scripts/${name}`, import.meta.url));

/** Runs Node until it ends by itself. One that hangs is killed, and `ended` is then the signal. */
export const runNode = (args, options = {}) =>
  new Promise((resolve) => {
    execFile(process.execPath, args, { timeout: 60_000, ...options }, (error, stdout, stderr) =>
      resolve({ ended: error ? (error.signal ?? error.code) : 0, stdout: stdout.trim(), stderr }),
    );
  });
