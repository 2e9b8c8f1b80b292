import { toolId } from "../../measure/tool.js";
import type { LabRequest } from "../request.js";
import { permutation } from "../shuffle.js";
import type { LabTool } from "../toolbox.js";
import { Neighbours } from "./neighbours.js";

export const FILLERS = ["random", "lookalike"] as const;
export type Fillers = (typeof FILLERS)[number];

/** Likeness is compared in so many steps. */
const STEPS = 2 ** 24;

/** For each tool, by its place in the catalogue, how many join before it. At size N, those below N have joined. */
export type Lineup = Int32Array;

/** For each of a request's searches in one catalogue, the places of what it returned. */
export type Tops = number[][];

/** The order in which tools join one request's catalogue: its expected tools, and then the fillers. */
export class Lineups {
  readonly #places: Map<string, number>;
  readonly #neighbours: Neighbours;
  readonly #seed: number;

  constructor(tools: LabTool[], seed: number) {
    this.#places = new Map(tools.map(({ id }, place) => [id, place]));
    this.#neighbours = new Neighbours(tools);
    this.#seed = seed;
  }

  placeOf(id: string): number | undefined {
    return this.#places.get(id);
  }

  expected({ needs }: LabRequest): number[] {
    return [...new Set(needs.flat().flatMap((tool) => this.placeOf(toolId(tool)) ?? []))];
  }

  of(request: LabRequest): Record<Fillers, Lineup> {
    const expected = this.expected(request);
    const drawn = permutation(this.#places.size, `${this.#seed} ${request.id}`);
    const nearest = expected.map((place) => nearestFirst(this.#neighbours.likeness(place), drawn));
    return {
      random: takeTurns(expected, [drawn]),
      lookalike: takeTurns(expected, nearest.length > 0 ? nearest : [drawn]),
    };
  }
}

/** Equally alike tools keep the order of the draw. For speed, both are packed into one number, which sorts natively. */
function nearestFirst(likeness: Float64Array, drawn: Int32Array): Int32Array {
  const { length } = drawn;
  const keys = new Float64Array(length);
  for (let turn = 0; turn < length; turn++) {
    keys[turn] = (STEPS - Math.round(STEPS * (likeness[drawn[turn] ?? 0] ?? 0))) * length + turn;
  }
  keys.sort();
  const order = new Int32Array(length);
  for (let turn = 0; turn < length; turn++) order[turn] = drawn[(keys[turn] ?? 0) % length] ?? 0;
  return order;
}

/** `first` join, and then the head of each queue in turn, so that no expected tool gets all of the look-alikes. */
function takeTurns(first: number[], queues: Int32Array[]): Lineup {
  const lineup = new Int32Array(queues[0]?.length ?? 0).fill(-1);
  let joined = 0;
  for (const place of first) lineup[place] = joined++;
  for (let depth = 0; joined < lineup.length; depth++) {
    for (const queue of queues) {
      const place = queue[depth] ?? 0;
      if (lineup[place] === -1) lineup[place] = joined++;
    }
  }
  return lineup;
}
