#!/usr/bin/env node
import { messageOf } from "../support/errors.js";
import { abandonExports, startExporting } from "./otel.js";
import { createProgram } from "./program.js";

const EXPORTING = new Set(["serve", "proxy", "demo"]);

// `toolsight report | head` closes the pipe early, which is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

// The store's timers hold no process open, so a command that waits for a lock would end there, and say nothing.
const alive = setInterval(() => undefined, 60_000);
try {
  await createProgram()
    .hook("preAction", (_program, command) => (EXPORTING.has(command.name()) ? startExporting() : undefined))
    .parseAsync();
} catch (error) {
  console.error(`toolsight: ${messageOf(error)}`);
  process.exitCode = 1;
}
clearInterval(alive);
abandonExports();
