import { Argument, type Command, Option } from "commander";
import { OUTCOMES } from "../../measure/verdict.js";
import { DEFAULT_STORE } from "../../store/location.js";
import { addCaptureSettings } from "../capture-settings.js";
import type { ExportFlags, ExportKind } from "../export.js";
import type { ImportFlags } from "../import.js";
import { setting, storeSetting, timeSetting } from "../settings.js";

export function addTransfer(program: Command): void {
  addImport(program);
  addExport(program);
}

function addImport(program: Command): void {
  const command = program
    .command("import")
    .description("read Claude Code transcripts, HAR files, logged requests and labels into a store")
    .argument("<paths...>", "files or folders, gzipped or not; - is standard input")
    .addOption(storeSetting(DEFAULT_STORE));
  addCaptureSettings(command)
    .addOption(new Option("--date-order <order>", "how to read a date such as 01/02/2026").choices(["dmy", "mdy"]))
    .option("--json", "print what was done as JSON")
    .addHelpText("after", "\nExit code: 0 if all was read, 2 if something was skipped, 1 if nothing could be imported.")
    .action(async (paths: string[], flags: ImportFlags) => (await import("../import.js")).runImport(paths, flags));
}

function addExport(program: Command): void {
  const kind = new Argument("[kind]", "every turn, or labelled requests as a regression set");
  program
    .command("export")
    .description("write turns, or a regression set, as JSON Lines or CSV")
    .addArgument(kind.choices(["turns", "regression"]).default("turns"))
    .addOption(storeSetting(DEFAULT_STORE))
    .option("--out <file>", "write here, and not to standard output")
    .addOption(new Option("--format <format>", "by default csv if --out ends so, else jsonl").choices(["jsonl", "csv"]))
    .addOption(setting("--agent <name>", "only this agent"))
    .addOption(timeSetting("--from", "only turns since"))
    .addOption(timeSetting("--to", "only turns before"))
    .addOption(new Option("--outcome <outcome>", "only labelled turns with this outcome").choices(OUTCOMES))
    .option("--probes", "probe turns in place of real traffic")
    .action(async (what: ExportKind, flags: ExportFlags) => (await import("../export.js")).runExport(what, flags));
}
