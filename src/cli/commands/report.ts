import { type Command, InvalidArgumentError } from "commander";
import { DEFAULT_STORE } from "../../store/location.js";
import { addTokenSettings } from "../access-settings.js";
import type { ReportFlags } from "../report.js";
import { setting, storeSetting, timeSetting } from "../settings.js";

export function addReport(program: Command): void {
  const command = program
    .command("report")
    .description("print the figures of a store, and what to mend first")
    .addOption(storeSetting(DEFAULT_STORE, { collector: true }))
    .addOption(setting("--agent <name>", "only this agent"))
    .addOption(timeSetting("--from", "only turns since"))
    .addOption(timeSetting("--to", "only turns before"))
    .addOption(
      setting(
        "--precision <points>",
        "say how many reviews bring an estimate within so many points (default: 5)",
      ).argParser(share),
    )
    .option("--probes", "probe turns in place of real traffic")
    .option("--json", "print report() as JSON");
  addTokenSettings(command).action(async (flags: ReportFlags) => (await import("../report.js")).report(flags));
}

function share(points: string): number {
  const value = Number(points.replace(/%$/, ""));
  if (!(value >= 0.1 && value <= 50)) throw new InvalidArgumentError("Expected 0.1 to 50 percentage points.");
  return value / 100;
}
