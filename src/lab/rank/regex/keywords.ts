import { bestMatches } from "../../../measure/best.js";
import { searchableText } from "../../../measure/bm25.js";
import { wordSet } from "../../../measure/collections.js";
import type { LabTool } from "../../toolbox.js";
import { unicodeWords } from "../words.js";

/** Nobody would put these in a pattern. */
const FILLER = wordSet(
  `about all also and any are been but can could does for from has have help her him his how into its just like may
  need not now our out please should some than that the their them then there these they this those use want was were
  what when where which who why will with would you your`,
);

/** Answers plain words as the pattern `word|word|…` would, with the tools that match most of them first. */
export class Keywords {
  readonly #tools: LabTool[];
  /** For speed: a word is looked for in the catalogue's distinct words, not in all its text. */
  readonly #vocabulary: [word: string, places: number[]][];
  readonly #holders = new Map<string, Set<number>>();

  constructor(tools: LabTool[]) {
    const vocabulary = new Map<string, number[]>();
    for (const [place, tool] of tools.entries()) {
      for (const word of new Set(unicodeWords(searchableText(tool)))) {
        if (!vocabulary.get(word)?.push(place)) vocabulary.set(word, [place]);
      }
    }
    this.#tools = tools;
    this.#vocabulary = [...vocabulary];
  }

  search(query: string, limit: number): LabTool[] {
    const words = [...new Set(unicodeWords(query))];
    const telling = words.filter((word) => !FILLER.has(word) && !/^[a-z\d]{1,2}$/.test(word));
    const scores = new Float64Array(this.#tools.length);
    for (const word of telling.length > 0 ? telling : words) {
      for (const place of this.#holdersOf(word)) scores[place] = (scores[place] ?? 0) + 1;
    }
    return bestMatches(this.#tools, scores, limit).map(({ item }) => item);
  }

  #holdersOf(part: string): Set<number> {
    const holders =
      this.#holders.get(part) ??
      new Set(this.#vocabulary.filter(([word]) => word.includes(part)).flatMap(([, places]) => places));
    this.#holders.set(part, holders);
    return holders;
  }
}
