import { Command, Option } from "commander";
import { DEFAULT_STORE, IN_MEMORY } from "../store/location.js";
import { runtimeRequire } from "../support/bundle.js";
import type { DemoFlags } from "./demo.js";
import type { ReportFlags } from "./report.js";
import type { ServeFlags } from "./serve.js";
import { portSetting, setting, storeSetting, timeSetting } from "./settings.js";

/** Each command loads its own code, so that none pays for another's. */
export function createProgram(): Command {
  const manifest: unknown = runtimeRequire()("toolsight/package.json");
  const program = new Command("toolsight")
    .description("Was it the search that missed, or the model that picked wrong?")
    .version(String(Reflect.get(Object(manifest), "version")))
    .showHelpAfterError("(add --help for usage)");

  program
    .command("demo")
    .description("run a simulated agent with no key and no network, print its report, and keep serving")
    // Not from the environment, where the variable names the store of real traffic.
    .addOption(new Option("--store <location>", "where to keep the simulated traffic").default(IN_MEMORY))
    .addOption(portSetting())
    .option("--json", "print the report as JSON")
    .option("--once", "print the report and exit")
    .action(async (flags: DemoFlags, command: Command) =>
      (await import("./demo.js")).demo(flags, command.getOptionValueSource("port") !== "default"),
    );

  program
    .command("serve")
    .description("serve the metrics and the HTTP API of a store")
    .addOption(storeSetting(DEFAULT_STORE))
    .addOption(portSetting())
    .action(async (flags: ServeFlags) => (await import("./serve.js")).serve(flags));

  program
    .command("report")
    .description("print the figures of a store, and what to mend first")
    .addOption(storeSetting(DEFAULT_STORE))
    .addOption(setting("--agent <name>", "only this agent"))
    .addOption(timeSetting("--from", "only turns since"))
    .addOption(timeSetting("--to", "only turns before"))
    .option("--probes", "probe turns in place of real traffic")
    .option("--json", "print report() as JSON")
    .action(async (flags: ReportFlags) => (await import("./report.js")).report(flags));

  return program;
}
