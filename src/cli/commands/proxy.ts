import type { Command } from "commander";
import { DEFAULT_STORE } from "../../store/location.js";
import { addAccessSettings, addTokenSettings } from "../access-settings.js";
import { addCaptureSettings } from "../capture-settings.js";
import type { ProxyFlags } from "../proxy.js";
import { addRetentionSettings } from "../retention-settings.js";
import { listSetting, numberSetting, portSetting, setting, storeSetting, traceUrlSetting } from "../settings.js";

export function addProxy(program: Command): void {
  const command = program
    .command("proxy")
    .description(
      "record an agent in any language: forward its model calls, and serve the page, the metrics and the API",
    )
    .addOption(listSetting("--upstream <url>", "the provider's URL; for several, repeat as name=URL, served at /name"))
    .addOption(storeSetting(DEFAULT_STORE, { collector: true }))
    .addOption(setting("--spool <folder>", "keep exchanges here while the store fails, and start even if it does"))
    .addOption(numberSetting("--spool-max-mb <number>", "the spool's limit (default: 256)", { min: 1, max: 1_000_000 }))
    .addOption(portSetting("the host"))
    .addOption(traceUrlSetting());
  addAccessSettings(addTokenSettings(command), "off loopback, the API is off without tokens");
  addRetentionSettings(command);
  addCaptureSettings(command).action(async (flags: ProxyFlags) => (await import("../proxy.js")).proxy(flags));
}
