import type { Turn } from "../../measure/view.js";
import type { Store, TurnSelection } from "../../store/store.js";
import { BYTE_ORDER_MARK, csvRows } from "./csv.js";
import type { LeftOut, Shape } from "./shapes.js";

export type Format = "jsonl" | "csv";

/** The text of an export, a page of turns at a time and the newest first. Its counts are final once that is read. */
export class Export implements AsyncIterable<string> {
  written = 0;
  withoutText = 0;
  readonly leftOut = new Map<LeftOut, number>();
  readonly #store: Store;
  readonly #selection: TurnSelection;
  readonly #shape: Shape;
  readonly #format: Format;

  constructor(store: Store, selection: TurnSelection, shape: Shape, format: Format) {
    this.#store = store;
    this.#selection = selection;
    this.#shape = shape;
    this.#format = format;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<string> {
    if (this.#format === "csv") yield BYTE_ORDER_MARK + csvRows([Object.keys(this.#shape.columns)]);
    let cursor: string | undefined;
    do {
      const page = await this.#store.turns({ ...this.#selection, cursor });
      yield this.#textOf(page.items.filter((turn) => this.#admit(turn)));
      cursor = page.next;
    } while (cursor !== undefined);
  }

  #admit(turn: Turn): boolean {
    const reason = this.#shape.leavesOut(turn);
    if (reason) {
      this.leftOut.set(reason, (this.leftOut.get(reason) ?? 0) + 1);
      return false;
    }
    this.written++;
    if (turn.text === undefined && !turn.flags.includes("partial")) this.withoutText++;
    return true;
  }

  #textOf(turns: Turn[]): string {
    const shape = this.#shape;
    if (this.#format === "jsonl") return turns.map((turn) => `${JSON.stringify(shape.json(turn))}\n`).join("");
    return csvRows(turns.map((turn) => Object.values(shape.columns).map((cell) => cell(turn))));
  }
}
