import type { Command, Option } from "commander";
import { numberSetting, setting } from "../settings.js";
import { addRankerSettings } from "./ranker-settings.js";

/** What `ReplaySettings` and `RankerOptions` are read from. */
export function addReplaySettings(command: Command): Command {
  return addRankerSettings(command)
    .addOption(topKSetting())
    .addOption(
      setting("--queries <which>", "the model's recorded queries where there are any, or the user's words")
        .choices(["recorded", "text"])
        .default("recorded"),
    );
}

export function topKSetting(): Option {
  return numberSetting("-k, --top-k <number>", "how many tools a search returns", { min: 1, max: 1000 }).default(5);
}
