import { type Command, Option } from "commander";
import { IN_MEMORY } from "../../store/location.js";
import type { DemoFlags } from "../demo.js";
import { portSetting } from "../settings.js";

export function addDemo(program: Command): void {
  program
    .command("demo")
    .description("run a simulated agent with no key and no network, print its report, and keep serving")
    // Not from the environment, where the variable names the store of real traffic.
    .addOption(new Option("--store <location>", "where to keep the simulated traffic").default(IN_MEMORY))
    .addOption(portSetting())
    .option("--json", "print the report as JSON")
    .option("--once", "print the report and exit")
    .action(async (flags: DemoFlags, command: Command) =>
      (await import("../demo.js")).demo(flags, command.getOptionValueSource("port") !== "default"),
    );
}
