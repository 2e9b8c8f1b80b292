import type { Summary } from "../transfer/summary.js";
import { number, plural } from "./text.js";

const TERMINAL_EVERY_MS = 200;
const LOG_EVERY_MS = 10_000;
const CLEAR_LINE = "\r\x1b[K";

interface Output {
  isTTY?: boolean;
  write(text: string): unknown;
}

/** One line that is rewritten on a terminal, and elsewhere a new line now and then. */
export class Progress {
  readonly #total: number;
  readonly #output: Output;
  #last = Date.now();
  #showing = false;

  constructor(totalBytes: number, output: Output) {
    this.#total = totalBytes;
    this.#output = output;
  }

  readonly show = (bytes: number, { calls }: Summary): void => {
    const { isTTY = false } = this.#output;
    if (Date.now() - this.#last < (isTTY ? TERMINAL_EVERY_MS : LOG_EVERY_MS)) return;
    this.#last = Date.now();
    this.#showing = isTTY;
    // The size of a pipe is not known.
    const share =
      bytes > this.#total ? "" : ` of ${megabytes(this.#total)} (${Math.floor((100 * bytes) / this.#total)}%)`;
    const text = `Importing: ${megabytes(bytes)}${bytes === 0 ? "" : share}, ${plural(calls.read, "model call")}`;
    this.#output.write(isTTY ? `${CLEAR_LINE}${text}` : `${text}\n`);
  };

  clear(): void {
    if (this.#showing) this.#output.write(CLEAR_LINE);
    this.#showing = false;
  }
}

function megabytes(bytes: number): string {
  return `${number(Math.round(bytes / 1e6))} MB`;
}
