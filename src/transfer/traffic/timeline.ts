import { positionAt } from "../../measure/order.js";
import type { Observation } from "../../providers/interpreter.js";

/** How many calls with no time wait at the start of a file for one that has a time. */
const MAX_WAITING = 1000;

/** Places the calls of one file in time. One with no time of its own goes next to its neighbour, in the file's order. */
export class Timeline {
  readonly #fallback: number;
  readonly #waiting: Observation[] = [];
  #time: number | undefined;
  #position = 0;

  /** `fallback` is for a file with no times at all. */
  constructor(fallback: number) {
    this.#fallback = fallback;
  }

  /** Returns those that now have their place. */
  add(observation: Observation, time: number | undefined): Observation[] {
    this.#waiting.push(observation);
    const known = time ?? this.#time;
    if (known !== undefined) return this.#place(known);
    return this.#waiting.length < MAX_WAITING ? [] : this.end();
  }

  end(): Observation[] {
    return this.#place(this.#time ?? this.#fallback);
  }

  #place(time: number): Observation[] {
    if (time !== this.#time) [this.#time, this.#position] = [time, positionAt(time)];
    for (const { exchange } of this.#waiting) exchange.position = this.#position++;
    return this.#waiting.splice(0);
  }
}
