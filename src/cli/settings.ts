import { InvalidArgumentError, Option } from "commander";

const DEFAULT_PORT = 7117;
const UNITS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Every setting can also come from the environment: `--store` from `TOOLSIGHT_STORE`. */
export function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`TOOLSIGHT_${option.name().toUpperCase().replaceAll("-", "_")}`);
}

export function storeSetting(fallback: string): Option {
  return setting("--store <location>", 'a SQLite file, ":memory:" or a postgres:// URL').default(fallback);
}

export function portSetting(): Option {
  return setting("--port <number>", "the port on 127.0.0.1; 0 takes a free one")
    .default(DEFAULT_PORT)
    .argParser((text) => {
      if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Expected 0 to 65535.");
      return Number(text);
    });
}

export function timeSetting(flag: string, description: string): Option {
  return setting(`${flag} <time>`, `${description}: ISO 8601, or an age such as 30m, 12h or 7d`).argParser((text) => {
    const [, amount, unit = ""] = /^(\d+)([mhd])$/i.exec(text) ?? [];
    return amount === undefined ? text : Math.max(0, Date.now() - Number(amount) * (UNITS[unit.toLowerCase()] ?? 0));
  });
}
