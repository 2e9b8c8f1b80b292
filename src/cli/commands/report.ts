import type { Command } from "commander";
import { DEFAULT_STORE } from "../../store/location.js";
import type { ReportFlags } from "../report.js";
import { setting, storeSetting, timeSetting } from "../settings.js";

export function addReport(program: Command): void {
  program
    .command("report")
    .description("print the figures of a store, and what to mend first")
    .addOption(storeSetting(DEFAULT_STORE))
    .addOption(setting("--agent <name>", "only this agent"))
    .addOption(timeSetting("--from", "only turns since"))
    .addOption(timeSetting("--to", "only turns before"))
    .option("--probes", "probe turns in place of real traffic")
    .option("--json", "print report() as JSON")
    .action(async (flags: ReportFlags) => (await import("../report.js")).report(flags));
}
