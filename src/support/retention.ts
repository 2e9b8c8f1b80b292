import { lengthOf } from "./age.js";
import { InvalidInputError } from "./errors.js";

/** How long each sort of data is kept, as in `"12h"` or `"30d"`. What is not named is kept for good. */
export interface Retention {
  /** Messages, queries, arguments and judges' reasons. No figure needs them. */
  text?: string;
  /** Single turns, with their exchanges and labels. Their figures stay in the rollups. At least `"1d"`. */
  turns?: string;
  /** The figures. It needs `turns`, and may not be shorter. */
  rollups?: string;
}

/** In milliseconds. */
export type Periods = Partial<Record<keyof Retention, number>>;

const DAY = 86_400_000;
export const SORTS = ["text", "turns", "rollups"] as const;

export const EXPECTED = "hours, days or weeks, such as 12h or 30d";

/** `undefined` for anything else, also for "6m": who means months by that would lose nearly all. */
export function periodOf(text: string): number | undefined {
  return /[hdw]\s*$/i.test(text) ? lengthOf(text) : undefined;
}

/** A mistake here would delete data, so nothing is guessed: not even the unit of a bare number. */
export function periodsOf(given: unknown): Periods {
  const fault = (what: string): Error => new InvalidInputError(`invalid retention: ${what}`);
  if (typeof given !== "object" || given === null || Array.isArray(given)) {
    throw fault('expected an object, such as { text: "7d", turns: "90d" }');
  }
  const periods: Periods = {};
  for (const [key, value] of Object.entries(given)) {
    const sort = SORTS.find((each) => each === key);
    if (!sort) throw fault(`unknown key ${JSON.stringify(key.slice(0, 40))}; the keys are ${SORTS.join(", ")}`);
    if (value === undefined) continue;
    periods[sort] = typeof value === "string" ? periodOf(value) : undefined;
    if (periods[sort] === undefined) throw fault(`${sort}: expected ${EXPECTED}`);
  }
  const { turns = Infinity, rollups = Infinity } = periods;
  if (turns < DAY) throw fault("turns go a whole day at a time, so keep them for 1d or more");
  if (rollups < turns) throw fault("rollups cannot go before their turns, so also keep turns for that time or less");
  return periods;
}
