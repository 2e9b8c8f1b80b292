import { stringify } from "csv-stringify/sync";
import { cut } from "../../support/cut.js";
import { unguarded } from "../labels/cells.js";

/** Excel's limit, past which it spills a cell into the next row. */
const MAX_CELL = 32_767;
/** A formula, also behind spaces or in full width; or digits that would be rounded or lose their zeros. */
const NOT_LEFT_AS_TEXT = /^\s*[=+\-@＝＋－＠]|^(?:\d{12,}|0\d+|\d+e\d+)$/i;

/** Without it, Excel reads UTF-8 as the local code page. */
export const BYTE_ORDER_MARK = "\uFEFF";

function safeCell(text: string): string {
  const printable = text.replace(/\r\n?/g, "\n").replace(/[^\P{Cc}\n]/gu, " ");
  const kept = NOT_LEFT_AS_TEXT.test(printable) ? `'${printable}` : printable;
  // Where lists are separated by semicolons, a spreadsheet starts a new cell after each, even between quotes.
  const cell = kept.replace(/;(?=\s*[=+\-@])/g, ";'");
  return cell.length > MAX_CELL ? cut(cell, MAX_CELL - 1) : cell;
}

/** A cell of prose as it was before `safeCell`. */
export function proseIn(cell: string): string {
  return unguarded(cell).replace(/;'(?=\s*[=+\-@])/g, ";");
}

export function csvRows(rows: unknown[][]): string {
  return stringify(rows, { record_delimiter: "windows", quoted_match: /[;\n]/, cast: { string: safeCell } });
}
