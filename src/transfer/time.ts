import { END_OF_TIME } from "../measure/order.js";
import { DAY } from "../measure/time.js";
import { InvalidInputError } from "../support/errors.js";
import { quoted } from "./quoted.js";
import type { Note } from "./summary.js";

/** Whether 01/02/2026 begins with the day or the month. */
export type DateOrder = "dmy" | "mdy";

export interface TimeSettings {
  dateOrder?: DateOrder;
  note(note: Note): void;
}

/** Spreadsheets count days from here. */
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const CLOCK =
  /(?:t|,? )(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:([ap])\.?m\.?)? ?(z|utc|gmt)?(?:([+-])(\d\d):?(\d\d)?)?$/;
const FIX = "write it as 2026-03-01T09:00:00Z";

/** Epoch milliseconds, from a time as logs and spreadsheets write it. Throws rather than guess. */
export function timeOf(value: unknown, settings: TimeSettings): number {
  const text = typeof value === "string" || typeof value === "number" ? String(value) : "";
  const plain = text.trim().toLowerCase().replace(/\s+/g, " ");
  const time = /^\d+([.,]\d+)?$/.test(plain) ? fromNumber(Number(plain.replace(",", "."))) : fromText(plain, settings);
  if (time >= 0 && time < END_OF_TIME) return Math.floor(time);
  throw new InvalidInputError(`${quoted(value)} is not a time: ${FIX}`);
}

/** The unit shows in the size: a spreadsheet's days, or epoch seconds down to nanoseconds. */
function fromNumber(number: number): number {
  if (number >= 30_000 && number < 100_000) return SPREADSHEET_EPOCH + Math.round((number * DAY) / 1000) * 1000;
  return [number * 1000, number, number / 1e3, number / 1e6].find((time) => time >= 1e11 && time < END_OF_TIME) ?? NaN;
}

function fromText(text: string, settings: TimeSettings): number {
  const clock = CLOCK.exec(text);
  const [, hour = "0", minute = "0", second = "0", fraction = "0", half, zone, sign, hours = "0", minutes = "0"] =
    clock ?? [];
  const day = dayOf(text.slice(0, clock?.index), settings.dateOrder);
  if (Number(hour) > (half ? 12 : 23) || Number(minute) > 59 || Number(second) > 60) return NaN;
  if (clock && !zone && !sign && !Number.isNaN(day)) settings.note("noZone");
  const inDay = half ? (Number(hour) % 12) + (half === "p" ? 12 : 0) : Number(hour);
  const offset = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  const seconds = (inDay * 60 + Number(minute) - offset) * 60 + Number(second);
  return day + seconds * 1000 + Number(fraction.padEnd(3, "0").slice(0, 3));
}

function dayOf(text: string, order: DateOrder | undefined): number {
  const parts = text.replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /, "").split(/[-/., ]+/);
  const [first = "", second = "", third = ""] = parts;
  if (parts.length !== 3) return NaN;
  if (first.length === 4 && /^\d/.test(first)) return midnight(first, second, third);
  if (/^[a-z]/.test(first)) return midnight(third, first, second);
  const readings = { dmy: midnight(third, second, first), mdy: midnight(third, first, second) };
  // Nobody who writes dots puts the month first.
  if (/^[a-z]/.test(second) || (text.includes(".") && !order)) return readings.dmy;
  if (order) return readings[order];
  const [only = NaN, other] = new Set(Object.values(readings).filter((time) => !Number.isNaN(time)));
  if (other === undefined) return only;
  throw new InvalidInputError(`${quoted(text)} may begin with the day or the month: add --date-order dmy or mdy`);
}

function midnight(year: string, month: string, day: string): number {
  const index = /^\d+$/.test(month) ? Number(month) - 1 : MONTHS.indexOf(month.slice(0, 3));
  const date = new Date(Date.UTC(Number(year.length === 2 ? `20${year}` : year), index, Number(day)));
  return date.getUTCMonth() === index && date.getUTCDate() === Number(day) ? date.getTime() : NaN;
}
