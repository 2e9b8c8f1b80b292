#!/usr/bin/env node
import { messageOf } from "../support/errors.js";
import { createProgram } from "./program.js";

// `toolsight report | head` closes the pipe early, which is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

try {
  await createProgram().parseAsync();
} catch (error) {
  console.error(`toolsight: ${messageOf(error)}`);
  process.exitCode = 1;
}
