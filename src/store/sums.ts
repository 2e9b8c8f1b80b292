import type { Evidence } from "../measure/assessment.js";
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
}

/** Their subjects end with a tool or a server, and differ in little else. */
const ENDS_WITH_NAME = new Set<CountName>(["toolRate", "serverRate", "toolTrials"]);

/** Names hold no control characters, and subjects only tabs. */
export function facetKey({ model, mode, catalogue, evidence }: Facet): string {
  return `${model}\n${mode}\n${catalogue}\n${evidence}`;
}

/** Counts, added up. For speed and size, those that share all but the end of their subject are kept in one run. */
export class Sums {
  readonly #runs = new Map<string, Map<string, number>>();

  add(facet: string, name: CountName, subject: string, value: number): void {
    const cut = ENDS_WITH_NAME.has(name) ? subject.lastIndexOf("\t") + 1 : 0;
    const [run, tail] = [this.#run(`${name}\n${facet}\n${subject.slice(0, cut)}`), subject.slice(cut)];
    run.set(tail, (run.get(tail) ?? 0) + value);
  }

  merge({ tails, runs }: PackedSums, { names, tail: isWanted }: Wanted = {}): this {
    const wanted = isWanted ? tails.map((tail) => (isWanted(tail) ? tail : undefined)) : tails;
    for (const [key, indexes, values] of runs) {
      if (names && !names.some((name) => key.startsWith(name) && key[name.length] === "\n")) continue;
      const run = this.#run(key);
      indexes.forEach((index, at) => {
        const tail = wanted[index];
        if (tail !== undefined) run.set(tail, (run.get(tail) ?? 0) + (values[at] ?? 0));
      });
    }
    return this;
  }

  /** Without the counts that have come to zero. */
  packed(): PackedSums {
    const places = new Map<string, number>();
    const runs: PackedSums["runs"] = [];
    for (const [key, run] of this.#runs) {
      const [indexes, values]: [number[], number[]] = [[], []];
      run.forEach((value, tail) => {
        if (value === 0) return;
        const place = places.get(tail) ?? places.size;
        if (place === places.size) places.set(tail, place);
        indexes.push(place);
        values.push(value);
      });
      if (values.length > 0) runs.push([key, indexes, values]);
    }
    return { tails: [...places.keys()], runs };
  }

  totals(agent: string, probe: boolean): Total[] {
    const totals: Total[] = [];
    for (const [key, run] of this.#runs) {
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- `add` made the key
      const parts = key.split("\n") as [CountName, string, string, string, Evidence, string];
      const [name, model, mode, catalogue, evidence, head] = parts;
      run.forEach((value, tail) => {
        if (value !== 0)
          totals.push({ agent, model, mode, catalogue, evidence, probe, name, subject: head + tail, value });
      });
    }
    return totals;
  }

  #run(key: string): Map<string, number> {
    let run = this.#runs.get(key);
    if (!run) this.#runs.set(key, (run = new Map()));
    return run;
  }
}
