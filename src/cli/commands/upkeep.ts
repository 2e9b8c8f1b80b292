import type { Command } from "commander";
import { DEFAULT_STORE } from "../../store/location.js";
import { addTokenSettings } from "../access-settings.js";
import { addRetentionSettings } from "../retention-settings.js";
import { storeSetting } from "../settings.js";
import type { PruneFlags, UpkeepFlags } from "../upkeep.js";

export function addUpkeep(program: Command): void {
  const command = (name: string, description: string): Command =>
    addTokenSettings(
      program
        .command(name)
        .description(description)
        .addOption(storeSetting(DEFAULT_STORE, { collector: true })),
    ).option("--json", "print the receipt as JSON");

  addRetentionSettings(command("prune", "delete what is older than it is to be kept"))
    .option("--compact", "then write a SQLite file anew, which shrinks it")
    .action(async (flags: PruneFlags) => (await import("../upkeep.js")).prune(flags));
  command("erase", "delete whole conversations, and take them out of the figures")
    .argument(
      "<reference...>",
      "a conversation's id, or a response id, tool-call id, trace id or key of one of its turns",
    )
    .action(async (references: string[], flags: UpkeepFlags) =>
      (await import("../upkeep.js")).erase(references, flags),
    );
  command("rebuild", "derive turns and rollups again from the stored facts; every writer waits meanwhile").action(
    async (flags: UpkeepFlags) => (await import("../upkeep.js")).rebuild(flags),
  );
}
