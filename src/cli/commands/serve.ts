import { type Command, InvalidArgumentError, type Option } from "commander";
import { DEFAULT_STORE } from "../../store/location.js";
import { addAccessSettings } from "../access-settings.js";
import { addRetentionSettings } from "../retention-settings.js";
import type { CollectorFlags } from "../serve.js";
import { numberSetting, portSetting, setting, storeSetting, traceUrlSetting } from "../settings.js";

const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"];
const SECONDS = { min: 0, max: 3600, decimals: true };

export function addServe(program: Command): void {
  const command = program
    .command("serve")
    .description("serve the web page, the metrics and the HTTP API of a store, and collect what agents send")
    .addOption(storeSetting(DEFAULT_STORE))
    .addOption(portSetting())
    .addOption(traceUrlSetting())
    .addOption(logLevelSetting())
    .addOption(
      numberSetting(
        "--drain-delay <seconds>",
        "after SIGTERM, go on serving for so long while not ready",
        SECONDS,
      ).default(0),
    )
    .addOption(
      // Inside the 10 s that Docker allows.
      numberSetting("--drain-timeout <seconds>", "then wait so long for the requests under way", {
        ...SECONDS,
        min: 0.1,
      }).default(8),
    );
  addRetentionSettings(command);
  addAccessSettings(command, "any other address needs a write token and a read token").action(
    async (flags: CollectorFlags) => (await import("../serve.js")).serve(flags),
  );
}

function logLevelSetting(): Option {
  return setting("--log-level <level>", `what goes to stderr: ${LOG_LEVELS.join(", ")}`)
    .default("warn")
    .argParser((text) => {
      const level = text.trim().toLowerCase();
      if (!LOG_LEVELS.includes(level)) throw new InvalidArgumentError(`Expected one of ${LOG_LEVELS.join(", ")}.`);
      return level;
    });
}
