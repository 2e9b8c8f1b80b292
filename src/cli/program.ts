import { Command, InvalidArgumentError, Option } from "commander";
import { DEFAULT_STORE, IN_MEMORY } from "../store/location.js";
import { runtimeRequire } from "../support/bundle.js";
import type { DemoFlags } from "./demo.js";
import type { ReportFlags } from "./report.js";
import type { ServeFlags } from "./serve.js";

const DEFAULT_PORT = 7117;
const UNITS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Every setting can also come from the environment: `--store` from `TOOLSIGHT_STORE`. */
function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`TOOLSIGHT_${option.name().toUpperCase().replaceAll("-", "_")}`);
}

function storeSetting(fallback: string): Option {
  return setting("--store <location>", 'a SQLite file, ":memory:" or a postgres:// URL').default(fallback);
}

function portSetting(): Option {
  return setting("--port <number>", "the port on 127.0.0.1; 0 takes a free one")
    .default(DEFAULT_PORT)
    .argParser((text) => {
      if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Expected 0 to 65535.");
      return Number(text);
    });
}

function timeSetting(flag: string, description: string): Option {
  return setting(`${flag} <time>`, `${description}: ISO 8601, or an age such as 30m, 12h or 7d`).argParser((text) => {
    const [, amount, unit = ""] = /^(\d+)([mhd])$/i.exec(text) ?? [];
    return amount === undefined ? text : Math.max(0, Date.now() - Number(amount) * (UNITS[unit.toLowerCase()] ?? 0));
  });
}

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
