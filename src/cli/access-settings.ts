import type { Command } from "commander";
import { listSetting, numberSetting, setting } from "./settings.js";

const USES = {
  write: "agents send with",
  read: "Prometheus, reports and the page read with",
  review: "writes, reads, audits, judges and reviews",
  admin: "does all that, and prunes, erases and rebuilds",
};

/** For a command that serves. */
export function addAccessSettings(command: Command, offLoopback: string): Command {
  command.addOption(setting("--host <address>", `listen here, not on 127.0.0.1; ${offLoopback}`));
  for (const [role, use] of Object.entries(USES)) {
    command
      .addOption(listSetting(`--${role}-token <tokens>`, `the token that ${use}`))
      .addOption(setting(`--${role}-token-file <file>`, "the same, one a line, and out of the process list"));
  }
  return command
    .addOption(listSetting("--allowed-hosts <names>", "the names that browsers reach the page by"))
    .addOption(
      numberSetting("--rate-limit <requests>", "a second, for each token (default: 5000)", { min: 1, max: 1_000_000 }),
    );
}

/** For a command whose store may be a collector. */
export function addTokenSettings(command: Command): Command {
  return command
    .addOption(setting("--token <token>", "one of the collector's tokens, if --store is a collector"))
    .addOption(setting("--token-file <file>", "the same, and out of the process list"));
}
