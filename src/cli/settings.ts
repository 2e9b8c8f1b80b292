import { type Command, InvalidArgumentError, Option } from "commander";
import { lengthOf } from "../support/age.js";
import { number } from "../support/numbers.js";
import { isTraceUrl } from "../support/trace-url.js";

const DEFAULT_PORT = 7117;

/** Every setting can also come from the environment: `--store` from `TOOLSIGHT_STORE`. */
export function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`TOOLSIGHT_${option.name().toUpperCase().replaceAll("-", "_")}`);
}

/** May be given several times, or once with commas. */
export function listSetting(flags: string, description: string): Option {
  return setting(flags, description).argParser((text, earlier: string[] | undefined) => [
    ...(earlier ?? []),
    ...text.split(",").flatMap((item) => item.trim() || []),
  ]);
}

/** Commander turns a switch on for any value of its variable, even `false`. */
export function addSwitch(command: Command, flag: string, description: string): void {
  const option = setting(flag, description);
  const [name, variable = ""] = [option.attributeName(), option.envVar];
  command.addOption(option).hook("preAction", () => {
    if (command.getOptionValueSource(name) !== "env") return;
    const value = process.env[variable]?.trim() ?? "";
    const isOn = /^(?:true|1|yes|on)$/i.test(value);
    if (!isOn && !/^(?:false|0|no|off|)$/i.test(value)) throw new Error(`invalid ${variable}: expected true or false`);
    command.setOptionValueWithSource(name, isOn, "env");
  });
}

/** A whole number, unless `decimals` is set. */
export function numberSetting(
  flags: string,
  description: string,
  { min, max, decimals = false }: { min: number; max: number; decimals?: boolean },
): Option {
  return setting(flags, description).argParser((text) => {
    const value = (decimals ? /^(?:\d+\.?\d*|\.\d+)$/ : /^\d+$/).test(text.trim()) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Expected a ${decimals ? "" : "whole "}number from ${min} to ${number(max)}.`);
  });
}

export function storeSetting(fallback: string, { collector = false } = {}): Option {
  const description = `a SQLite file, ":memory:" or a postgres:// URL${collector ? ", or a collector's http(s):// address" : ""}`;
  return setting("--store <location>", description).default(fallback);
}

export function portSetting(place = "127.0.0.1"): Option {
  return setting("--port <number>", `the port on ${place}; 0 takes a free one`)
    .default(DEFAULT_PORT)
    .argParser((text) => {
      if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Expected 0 to 65535.");
      return Number(text);
    });
}

export function traceUrlSetting(): Option {
  return setting("--trace-url <template>", "link each turn to its trace, as in https://host/trace/{traceId}").argParser(
    (text) => {
      if (!isTraceUrl(text)) throw new InvalidArgumentError("Expected an http(s) URL with {traceId} in it.");
      return text;
    },
  );
}

export function timeSetting(flag: string, description: string): Option {
  return setting(`${flag} <time>`, `${description}: ISO 8601, or an age such as 30m, 12h or 7d`).argParser((text) => {
    const age = lengthOf(text);
    return age === undefined ? text : Math.max(0, Date.now() - age);
  });
}
