import { type Command, InvalidArgumentError, Option } from "commander";
import { DAY } from "../../measure/time.js";
import { isObject, type Json, parse } from "../../providers/json.js";
import { lengthOf } from "../../support/age.js";
import type { EvalFlags } from "../lab/eval-plan.js";
import { addRankerSettings } from "../lab/ranker-settings.js";
import { addSourceSettings, CATALOGUE_HELP, REQUESTS_HELP } from "../lab/source-settings.js";
import { addSwitch, numberSetting, setting } from "../settings.js";

const WEEK = 7 * DAY;
const MANY = { min: 1, max: 1_000_000_000_000 };
const RIVALS = [
  ["provider", "client"],
  ["system", "systemFile"],
] as const;
const OWN_FIELDS =
  /^(?:model|messages|input|system|instructions|tools|tool_choice|stream|background|n|max_(?:output_|completion_)?tokens)$/;

const HELP = `
Examples:
  toolsight eval tools.json requests.csv --provider anthropic --model MODEL --dry-run
  toolsight eval tools.json requests.csv --client ./client.mjs --model MODEL --at-hand 20 --control
  toolsight eval tools.json requests.csv --provider anthropic --model MODEL --probe --every 15m --yes

No tool is ever run. Nothing is spent before you agree: at the prompt on a terminal, and elsewhere by --yes,
--max-calls or --max-tokens. Run the same command again to resume.
Exits with 0 when every trial was answered, 2 if it stopped early or a trial failed, and 1 if it could not run.`;

export function addEval(program: Command): void {
  const command = program
    .command("eval")
    .description("put known requests to your model, once or as probes on a schedule")
    .argument("<catalogue>", CATALOGUE_HELP)
    .argument("<requests>", REQUESTS_HELP);
  command.hook("preAction", () => dropMisfitVariables(command));
  addModel(command.optionsGroup("The model:"));
  addTrials(command.optionsGroup("Trials:"));
  addSpending(command.optionsGroup("Spending:"));
  addProbes(command.optionsGroup("Probes:"));
  addSourceSettings(command.optionsGroup("Sources:"));
  addRankerSettings(command.optionsGroup("Look-alikes, for --at-hand:"))
    .optionsGroup("Output:")
    .option("--out <file>", "the results, to resume from and for gate (default: eval-<hash of the settings>.jsonl)")
    .option("--json", "print JSON; with --probe, a line for each round")
    .addHelpText("after", HELP)
    .action(async (catalogue: string, requests: string, flags: EvalFlags) => {
      const stray = flags.every ? "--every" : command.getOptionValueSource("perRound") === "cli" && "--per-round";
      if (stray && !flags.probe) throw new Error(`${stray} is for --probe`);
      const sources = { catalogue, requests };
      try {
        if (flags.probe) await (await import("../lab/eval-probe.js")).probe(sources, flags);
        else await (await import("../lab/eval.js")).evaluate(sources, flags);
      } finally {
        // The user's module may hold a connection open, which would keep a run from cron alive for ever.
        if (flags.client) setTimeout(() => process.stdout.write("", () => process.exit()), 1000).unref();
      }
    });
}

function addModel(command: Command): void {
  command
    .addOption(
      setting("--provider <name>", "a client made from the SDK's usual variables").choices(["anthropic", "openai"]),
    )
    .addOption(setting("--client <module>", "or a module that exports your client, or a function"))
    .addOption(setting("--model <name>", "the model; needed with an SDK's client"))
    .addOption(
      setting("--api <api>", "of OpenAI's (default: responses with a search, else chat)").choices([
        "chat",
        "responses",
      ]),
    )
    .addOption(
      setting("--search <kind>", "Anthropic's search (default: the catalogue's, else bm25)").choices(["bm25", "regex"]),
    )
    .addOption(setting("--system <text>", "the system prompt"))
    .addOption(setting("--system-file <file>", "or a file that holds it"))
    .addOption(setting("--params <json>", 'more fields for each call, as in {"temperature":0}').argParser(params))
    .addOption(
      // Past this, Anthropic's SDK refuses a call that is not streamed.
      numberSetting("--answer-tokens <number>", "the most that one reply may take", { min: 16, max: 20_000 }).default(
        2000,
      ),
    );
}

function addTrials(command: Command): void {
  command
    .addOption(numberOption("--trials <number>", "of each request", { min: 1, max: 100 }).default(3))
    .addOption(numberOption("--sample <number>", "only so many of the requests, at random", MANY))
    .addOption(
      new Option("--choice <kind>", "leave the model free, or force one call")
        .choices(["free", "single"])
        .default("free"),
    )
    .addOption(
      new Option(
        "--at-hand <number>",
        "no search: the needed tools among look-alikes, so many in all, or all",
      ).argParser(hand),
    )
    .option("--control", "also with as many unrelated tools, to tell count from overlap")
    .option("--fillers <catalogue>", "take the unrelated tools from this catalogue")
    .addOption(new Option("--order <order>", "of the tools").choices(["shuffled", "given"]).default("shuffled"))
    .addOption(numberOption("--seed <number>", "for the order, the sample and fillers", { ...MANY, min: 0 }).default(1))
    .option("--logprobs", "ask a chat host for log-probabilities, for the margin to the runner-up");
}

function addSpending(command: Command): void {
  command
    .option("--dry-run", "say how many calls it would take, and make none")
    .option("-y, --yes", "go ahead without asking")
    .addOption(
      numberOption("--max-calls <number>", "of a run or round, retries included (default: a tenth over)", MANY),
    )
    .addOption(numberOption("--max-tokens <number>", "of a run or round, in and out, retries included", MANY))
    .addOption(numberSetting("--concurrency <number>", "calls at one time", { min: 1, max: 64 }).default(4));
}

function addProbes(command: Command): void {
  command
    .addOption(
      new Option("--probe", "record the answers in --store, as probe turns of --agent").conflicts([
        "trials",
        "choice",
        "order",
        "control",
        "fillers",
        "logprobs",
        "out",
      ]),
    )
    .addOption(new Option("--every <time>", "a round each 30s, 15m, 1h or 1d (default: one round)").argParser(interval))
    .addOption(numberOption("--per-round <number>", "requests in a round, in rotation", MANY).default(20));
  addSwitch(command, "--capture-text", "keep each probe's request text in the store, after redaction");
}

/** With no variable: what a run measures, and what it may spend, is said on its own command line. */
function numberOption(...given: Parameters<typeof numberSetting>): Option {
  return Object.assign(numberSetting(...given), { envVar: undefined });
}

/** A variable stays set from run to run, so it gives way where it does not fit. */
function dropMisfitVariables(command: Command): void {
  const sourceOf = (name: string): unknown => command.getOptionValueSource(name);
  for (const [name, rival] of RIVALS.flatMap(([one, other]) => [[one, other] as const, [other, one] as const])) {
    if (sourceOf(name) === "env" && sourceOf(rival) === "cli") command.setOptionValue(name, undefined);
  }
  if (sourceOf("ranker") === "env" && /^regex$/i.test(command.getOptionValue("ranker"))) {
    command.setOptionValue("ranker", "bm25");
  }
}

function hand(text: string): number | "all" {
  if (text.toLowerCase() === "all") return "all";
  if (/^\d{1,6}$/.test(text) && Number(text) >= 2) return Number(text);
  throw new InvalidArgumentError("Expected a whole number from 2, or all.");
}

function interval(text: string): number {
  const time = lengthOf(text) ?? 0;
  if (time > 0 && time <= WEEK) return time;
  throw new InvalidArgumentError("Expected a time such as 15m or 1h, from 1s to 7d.");
}

function params(text: string): Json {
  const value = parse(text);
  if (!isObject(value)) throw new InvalidArgumentError("Expected a JSON object.");
  const taken = Object.keys(value).find((key) => OWN_FIELDS.test(key));
  if (taken) throw new InvalidArgumentError(`The field ${taken} is eval's own to set.`);
  return value;
}
