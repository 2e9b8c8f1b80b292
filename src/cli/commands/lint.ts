import { type Command, InvalidArgumentError, Option } from "commander";
import { PROVIDERS, RULE_IDS, SEVERITIES } from "../../lab/lint/choices.js";
import type { LintFlags } from "../lab/lint.js";
import { addRankerSettings } from "../lab/ranker-settings.js";
import { topKSetting } from "../lab/replay-settings.js";
import { addSourceSettings, CATALOGUE_HELP } from "../lab/source-settings.js";
import { numberSetting, setting } from "../settings.js";
import { paragraph } from "../text.js";

const HELP = `
Rules:
${paragraph(RULE_IDS.join(", ")).join("\n")}

With --store, or a store: catalogue, it also says which tools to stop deferring.
Exits with 0 if nothing new is as bad as --fail-on, 2 if something is, and 1 if it could not run.

Examples:
  toolsight lint tools.json
  toolsight lint tools.json --baseline lint-baseline.json --update-baseline   # accept today's findings
  toolsight lint tools.json --baseline lint-baseline.json                     # in CI: fail on new ones`;

/** May be given several times, or once with commas. */
function someOf(option: Option, choices: readonly string[]): Option {
  return option.argParser((text, earlier: string[] | undefined) => {
    const items = text.split(",").map((item) => item.trim().toLowerCase());
    if (items.every((item) => choices.includes(item))) return [...new Set([...(earlier ?? []), ...items])];
    throw new InvalidArgumentError(`Expected some of ${choices.join(", ")}.`);
  });
}

export function addLint(program: Command): void {
  const command = program
    .command("lint")
    .description("find what in a catalogue's names and descriptions will trouble a search")
    .argument("<catalogue>", CATALOGUE_HELP)
    .addOption(someOf(new Option("--rule <ids>", "run only these rules, and print all that they find"), RULE_IDS))
    .addOption(someOf(setting("--skip-rule <ids>", "do not run these rules"), RULE_IDS))
    .addOption(
      setting("--fail-on <severity>", "the mildest severity that fails")
        .choices([...SEVERITIES, "never"])
        .default("warning"),
    )
    .addOption(setting("--baseline <file>", "findings that are accepted, and fail nothing"))
    .option("--update-baseline", "accept all that is found now, and drop stale entries")
    .addOption(
      someOf(new Option("--provider <names>", `whose rules names must keep: ${PROVIDERS.join(", ")}`), PROVIDERS),
    )
    .addOption(numberSetting("--pairs <number>", "list this many of the most confusable pairs", { min: 1, max: 1e6 }))
    .addOption(
      numberSetting(
        "--similarity <number>",
        "from which two tools are near neighbours (default: 0.6, or 0.85 by embeddings)",
        {
          min: 0.01,
          max: 1,
          decimals: true,
        },
      ),
    )
    .addOption(topKSetting())
    .option("--json", "print everything as JSON");
  addSourceSettings(addRankerSettings(command))
    .addHelpText("after", HELP)
    .action(async (catalogue: string, flags: LintFlags) => {
      const namesStore = command.getOptionValueSource("store") !== "default";
      await (await import("../lab/lint.js")).lintCatalogue(catalogue, flags, namesStore);
    });
}
