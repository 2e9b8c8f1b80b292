import { type Command, Option } from "commander";
import { DEFAULT_STORE } from "../../store/location.js";
import { addCaptureSettings } from "../capture-settings.js";
import type { ImportFlags } from "../import.js";
import { storeSetting } from "../settings.js";

export function addTransfer(program: Command): void {
  addImport(program);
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
