const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

export function count(value: number): string {
  return WHOLE.format(value);
}

export function plural(value: number, noun: string, nouns = `${noun}s`): string {
  return `${count(value)} ${count(value) === "1" ? noun : nouns}`;
}

/** Rounding never makes a share look like all or none. */
export function percent(share: number, digits = 0): string {
  const text = (share * 100).toFixed(digits);
  const step = 10 ** -digits;
  if (share < 1 && Number(text) === 100) return `>${(100 - step).toFixed(digits)}%`;
  return share > 0 && Number(text) === 0 ? `<${step.toFixed(digits)}%` : `${text}%`;
}

/** Rounded outwards, so that it is never narrower than the truth. */
export function interval(low: number, high: number): string {
  return `${Math.floor(100 * low)}–${Math.min(100, Math.ceil(100 * high))}%`;
}

export function day(time: number): string {
  const date = new Date(time);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
}

export function clock(time: number): string {
  return new Date(time).toISOString().slice(11, 16);
}

/** In UTC, with the year where it is not this one. */
export function moment(time: number, now: number): string {
  const year = new Date(time).getUTCFullYear();
  return `${day(time)}${year === new Date(now).getUTCFullYear() ? "" : ` ${year}`}, ${clock(time)}`;
}

export function duration(ms: number): string {
  const minutes = Math.max(1, Math.round(ms / 60_000));
  if (minutes < 90) return plural(minutes, "minute");
  return minutes < 36 * 60 ? plural(minutes / 60, "hour") : plural(minutes / 1440, "day");
}
