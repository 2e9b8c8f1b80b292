import { hash } from "node:crypto";

/** Random numbers that depend only on the key. */
export class Random {
  readonly #key: string;
  #draws = 0;

  constructor(...key: (string | number)[]) {
    this.#key = JSON.stringify(key);
  }

  /** From 0, up to but not including 1. */
  next(): number {
    return hash("sha256", `${this.#key}${this.#draws++}`, "buffer").readUInt32BE() / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  between(low: number, high: number): number {
    return low + this.next() * (high - low);
  }
}
