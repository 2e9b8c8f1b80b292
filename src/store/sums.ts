import type { Evidence } from "../measure/assessment.js";
import { heldIn } from "../measure/collections.js";
import type { CountName, Slice, Total } from "../measure/tally.js";

/** The part of a slice that tells apart the counts of one row of the rollups. */
export type Facet = Pick<Slice, "model" | "mode" | "catalogue" | "evidence">;

/** `Sums` as they are stored. A run gives the last part of each subject as an index into `tails`. */
export interface PackedSums {
  tails: string[];
  runs: [key: string, tails: number[], values: number[]][];
}

/** Which counts to read. What is left out costs next to nothing. */
export interface Wanted {
  names?: readonly CountName[];
  /** Is given a subject, or only the tool or server that ends it. */
  tail?: (tail: string) => boolean;
  /** Is given the rest of a subject that ends with a tool or a server. */
  head?: (head: string) => boolean;
}

/** Their subjects end with a tool or a server, and differ in little else. */
const ENDS_WITH_NAME = new Set<CountName>(["toolRate", "serverRate", "toolTrials"]);

const [UNSEEN, UNWANTED] = [-1, -2];

type Run = Map<number, number>;

const newMap = <K, V>(): Map<K, V> => new Map();

/** Names hold no control characters, and subjects only tabs. */
export function facetKey({ model, mode, catalogue, evidence }: Facet): string {
  return `${model}\n${mode}\n${catalogue}\n${evidence}`;
}

/** Counts, added up. For speed and size, those that share all but the end of their subject are kept in one run. */
export class Sums {
  readonly #tails: string[] = [];
  readonly #places = new Map<string, number>();
  /** Each goes by the places of its tails, so that a merge compares the text of each tail only once. */
  readonly #runs = new Map<string, Run>();
  /** By facet, name and head. For speed: to join those into a key would be most of the work of adding. */
  readonly #runsByParts = new Map<string, Map<CountName, Map<string, Run>>>();

  add(facet: string, name: CountName, subject: string, value: number): void {
    const cut = ENDS_WITH_NAME.has(name) ? subject.lastIndexOf("\t") + 1 : 0;
    const head = subject.slice(0, cut);
    const byHead = heldIn(heldIn(this.#runsByParts, facet, newMap), name, newMap);
    const run = heldIn(byHead, head, () => this.#run(`${name}\n${facet}\n${head}`));
    const place = this.#place(subject.slice(cut));
    run.set(place, (run.get(place) ?? 0) + value);
  }

  merge({ tails, runs }: PackedSums, { names, head, tail: isWanted }: Wanted = {}, sign = 1): this {
    const places = new Int32Array(tails.length).fill(UNSEEN);
    for (const [key, indexes, values] of runs) {
      if (names && !names.some((name) => key.startsWith(name) && key[name.length] === "\n")) continue;
      if (head && key.endsWith("\t") && !head(key.slice(key.lastIndexOf("\n") + 1))) continue;
      const run = this.#run(key);
      indexes.forEach((index, at) => {
        let place = places[index] ?? UNWANTED;
        if (place === UNSEEN) {
          const tail = tails[index] ?? "";
          places[index] = place = !isWanted || isWanted(tail) ? this.#place(tail) : UNWANTED;
        }
        if (place !== UNWANTED) run.set(place, (run.get(place) ?? 0) + sign * (values[at] ?? 0));
      });
    }
    return this;
  }

  /** Without the counts that have come to zero. */
  packed(): PackedSums {
    const places = new Int32Array(this.#tails.length).fill(UNSEEN);
    const packed: PackedSums = { tails: [], runs: [] };
    for (const [key, run] of this.#runs) {
      const [indexes, values]: [number[], number[]] = [[], []];
      run.forEach((value, place) => {
        if (value === 0) return;
        if (places[place] === UNSEEN) places[place] = packed.tails.push(this.#tails[place] ?? "") - 1;
        indexes.push(places[place] ?? 0);
        values.push(value);
      });
      if (values.length > 0) packed.runs.push([key, indexes, values]);
    }
    return packed;
  }

  totals(agent: string, probe: boolean): Total[] {
    const totals: Total[] = [];
    for (const [key, run] of this.#runs) {
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- `add` made the key
      const parts = key.split("\n") as [CountName, string, string, string, Evidence, string];
      const [name, model, mode, catalogue, evidence, head] = parts;
      run.forEach((value, place) => {
        const subject = head + (this.#tails[place] ?? "");
        if (value !== 0) totals.push({ agent, model, mode, catalogue, evidence, probe, name, subject, value });
      });
    }
    return totals;
  }

  #place(tail: string): number {
    let place = this.#places.get(tail);
    if (place === undefined) this.#places.set(tail, (place = this.#tails.push(tail) - 1));
    return place;
  }

  #run(key: string): Run {
    return heldIn(this.#runs, key, newMap);
  }
}
