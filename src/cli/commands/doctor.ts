import type { Command } from "commander";
import { DEFAULT_STORE } from "../../store/location.js";
import type { DoctorFlags } from "../doctor.js";
import { setting, storeSetting, timeSetting } from "../settings.js";

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("say why nothing shows, and what to do about it")
    .addOption(storeSetting(DEFAULT_STORE))
    .addOption(setting("--agent <name>", "only this agent"))
    .addOption(timeSetting("--from", "only what happened since"))
    .option("--json", "print the findings as JSON")
    .addHelpText("after", "\nExits with 0 for no problems, 2 for problems, and 3 if there is no store to read.")
    .action(async (flags: DoctorFlags) => (await import("../doctor.js")).doctor(flags));
}
