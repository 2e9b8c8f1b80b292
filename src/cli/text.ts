import type { Rate } from "../measure/rate.js";
import { number, percent } from "../support/numbers.js";

export { number, percent, plural } from "../support/numbers.js";

export function fraction({ hits, total }: Rate): string {
  return `${number(hits)}/${number(total)}`;
}

export function interval({ low, high }: Rate): string {
  return low === null || high === null ? "" : `${percent(low)} to ${percent(high)}`;
}

/** A rate, its hits of n and its interval, as three cells of a table. */
export function rateCells(rate: Rate): string[] {
  return rate.value === null ? ["no data", "", ""] : [percent(rate.value), fraction(rate), interval(rate)];
}

/** Text from traffic must not move the cursor, start a line or turn the direction of what follows. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** JSON leaves some control characters as they are. Escaped, they mean the same. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(/[\u007f-\uffff]+/g, printable);
}

/** Lines up rows under a two-space indent. `align` has an `l` or an `r` for each column. */
export function table(align: string, rows: string[][]): string[] {
  const widths = Array.from(align, (_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string =>
    align[column] === "r" ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => `  ${row.map(pad).join("  ")}`.trimEnd());
}

/** Breaks a sentence into indented lines that fit a terminal. */
export function paragraph(text: string): string[] {
  return (text.match(/\S.{0,95}(?=\s|$)|\S+/g) ?? []).map((line) => `  ${line}`);
}

/** The sections that have lines, made printable, with an empty line between. */
export function print(sections: string[][]): string {
  return sections.flatMap((lines) => (lines.length > 0 ? [lines.map(printable).join("\n")] : [])).join("\n\n");
}
