import { END_OF_TIME } from "../measure/order.js";
import { lengthOf } from "../support/age.js";
import { InvalidInputError } from "../support/errors.js";

/** The parameters of a URL that are not empty. */
export type Query = Record<string, string | undefined>;

/** The turns that a view is about. Times are epoch milliseconds. */
export interface Scope {
  agent?: string;
  from?: number;
  to?: number;
}

const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+ -]\d\d:\d\d)?)?$/i;
/** What a dashboard sends for "every agent". */
const EVERY_AGENT = new Set(["$__all", ".+", ".*"]);

export function queryOf(url: string): Query {
  return Object.fromEntries([...new URL(url).searchParams].filter(([, value]) => value !== ""));
}

export function scopeOf(query: Query, now: number): Scope {
  const [from, to] = [timeIn(query, "from", now), timeIn(query, "to", now)];
  if (from !== undefined && to !== undefined && from >= to) throw new InvalidInputError("from must be before to");
  const agent = textIn(query, "agent");
  return { agent: agent !== undefined && EVERY_AGENT.has(agent) ? undefined : agent, from, to };
}

/** PostgreSQL refuses a NUL, and no stored name holds one. */
export function textIn(query: Query, name: string): string | undefined {
  if (query[name]?.includes("\0")) throw new InvalidInputError(`${name} holds a NUL character`);
  return query[name];
}

export function choiceIn<T extends string>(query: Query, name: string, choices: readonly T[]): T | undefined {
  const choice = choices.find((each) => each === query[name]);
  if (choice !== undefined || query[name] === undefined) return choice;
  throw new InvalidInputError(`${name} is "${query[name]}", but must be one of ${choices.join(", ")}`);
}

export function timeIn(query: Query, name: string, now: number): number | undefined {
  const text = query[name]?.trim();
  if (text === undefined) return undefined;
  const time = parseTime(text, now);
  if (time < END_OF_TIME) return Math.max(0, time);
  throw new InvalidInputError(`${name} is "${text}", but must be epoch milliseconds, ISO 8601, or an age such as 24h`);
}

function parseTime(text: string, now: number): number {
  if (text === "now") return now;
  // Ten digits are seconds, as Prometheus gives them: as milliseconds they would be in 1970.
  if (/^\d+$/.test(text)) return Number(text) * (text.length === 10 ? 1000 : 1);
  const age = lengthOf(text.replace(/^now-/i, ""));
  if (age !== undefined) return now - age;
  // The page shows UTC, so a time with no zone is UTC too. An unescaped + arrives as a space.
  const [, day, clock = "00:00", zone = "Z"] = ISO.exec(text) ?? [];
  const isDay = day !== undefined && new Date(day).getUTCDate() === Number(day.slice(-2));
  return isDay ? Date.parse(`${day}T${clock}${zone.replace(" ", "+").replace(/utc|z/i, "Z")}`) : Number.NaN;
}
