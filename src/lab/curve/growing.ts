import { bestPlaces } from "../../measure/best.js";
import { EPSILON, idfOf, searchableText } from "../../measure/bm25.js";
import type { Ranker } from "../rank/ranker.js";
import type { LabTool } from "../toolbox.js";
import type { Lineup, Tops } from "./lineup.js";

const NONE = new Int32Array();

type Settings = NonNullable<Ranker["bm25"]>;

/** What BM25 takes from a catalogue as a whole. */
interface Stage {
  size: number;
  meanLength: number;
  /** The idf of a word that more than half of the tools have. */
  floor: number;
}

/**
 * BM25 for the catalogues along a lineup, without an index for each. The arithmetic is `Bm25`'s, step for step, so
 * that ties fall the same way.
 */
export class GrowingBm25 {
  readonly #settings: Settings;
  readonly #lengths: Int32Array;
  /** For each tool, its distinct words. */
  readonly #words: Int32Array[];
  /** For each word, pairs of a tool's place and how often it has the word. */
  readonly #postings: Int32Array[];

  constructor(tools: LabTool[], settings: Settings) {
    const bags = tools.map((tool) => settings.lexicon.bagOf(searchableText(tool)));
    const postings = Array.from({ length: settings.lexicon.size }, (): number[] => []);
    for (const [place, { words, counts }] of bags.entries()) {
      for (const [at, word] of words.entries()) postings[word]?.push(place, counts[at] ?? 0);
    }
    this.#settings = settings;
    this.#lengths = Int32Array.from(bags, ({ length }) => length);
    this.#words = bags.map(({ words }) => Int32Array.from(words));
    this.#postings = postings.map((pairs) => Int32Array.from(pairs));
  }

  /** `sizes` must rise. */
  search(queries: string[], lineup: Lineup, sizes: number[], limit: number): Tops[] {
    const asked = queries.map((query) => this.#settings.lexicon.numbersOf(query));
    const postings = new Map<number, Int32Array>();
    for (const word of new Set(asked.flat())) postings.set(word, this.#postings[word]?.slice() ?? NONE);
    const scores = new Float64Array(lineup.length);
    // From the largest down, so that each size has only the last one's postings to sift.
    const tops = this.#stagesOf(lineup, sizes)
      .reverse()
      .map((stage) => {
        for (const [word, pairs] of postings) postings.set(word, sift(pairs, lineup, stage.size));
        return asked.map((words) => {
          scores.fill(0);
          for (const word of words) this.#addTo(scores, postings.get(word) ?? NONE, stage);
          return bestPlaces(scores, limit);
        });
      });
    return tops.reverse();
  }

  #stagesOf(lineup: Lineup, sizes: number[]): Stage[] {
    const order = new Int32Array(lineup.length);
    for (let place = 0; place < lineup.length; place++) order[lineup[place] ?? 0] = place;
    const holders = new Int32Array(this.#postings.length);
    /** At n, how many words more than n tools have. */
    const beyond = new Int32Array(lineup.length + 1);
    let length = 0;
    return sizes.map((size, step) => {
      for (const place of order.subarray(sizes[step - 1] ?? 0, size)) {
        length += this.#lengths[place] ?? 0;
        count(this.#words[place] ?? NONE, holders, beyond);
      }
      return { size, meanLength: length / size, floor: floorOf(beyond, size) };
    });
  }

  #addTo(scores: Float64Array, pairs: Int32Array, { size, meanLength, floor }: Stage): void {
    const { k1, b } = this.#settings;
    const lengths = this.#lengths;
    const own = idfOf(pairs.length / 2, size);
    const idf = own < 0 ? floor : own;
    for (let at = 0; at < pairs.length; at += 2) {
      const place = pairs[at] ?? 0;
      const times = pairs[at + 1] ?? 0;
      const damping = k1 * (1 - b + b * ((lengths[place] ?? 0) / meanLength));
      scores[place] = (scores[place] ?? 0) + (idf * times * (k1 + 1)) / (times + damping);
    }
  }
}

function count(words: Int32Array, holders: Int32Array, beyond: Int32Array): void {
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? 0;
    const before = holders[word] ?? 0;
    holders[word] = before + 1;
    beyond[before] = (beyond[before] ?? 0) + 1;
  }
}

/** Keeps, in place, the pairs of the tools that have joined. */
function sift(pairs: Int32Array, lineup: Lineup, size: number): Int32Array {
  let kept = 0;
  for (let at = 0; at < pairs.length; at += 2) {
    const place = pairs[at] ?? 0;
    if ((lineup[place] ?? 0) >= size) continue;
    pairs[kept++] = place;
    pairs[kept++] = pairs[at + 1] ?? 0;
  }
  return pairs.subarray(0, kept);
}

function floorOf(beyond: Int32Array, size: number): number {
  let all = 0;
  for (let holders = 1; holders <= size; holders++) {
    const words = (beyond[holders - 1] ?? 0) - (beyond[holders] ?? 0);
    if (words > 0) all += idfOf(holders, size) * words;
  }
  return (EPSILON * all) / (beyond[0] ?? 0);
}
