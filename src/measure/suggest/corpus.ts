import { B, K1, searchableText, tokenize } from "../bm25.js";
import { sum } from "../collections.js";
import { stemOf } from "../shortlist.js";
import { readWords, termsOf, USE } from "./reading.js";

/** Stands for the floor that BM25 puts under the weight of a word which most tools have. */
const LEAST_IDF = 0.1;

export interface Definition {
  id: string;
  name: string;
  description: string;
  input_schema: unknown;
}

export class Counts<Key = string> extends Map<Key, number> {
  of(key: Key): number {
    return this.get(key) ?? 0;
  }

  add(key: Key, amount = 1): void {
    this.set(key, this.of(key) + amount);
  }
}

/** The tools that a search chooses among, as BM25 sees them. */
export class Corpus {
  /** Each tool's terms, by its id. */
  readonly terms = new Map<string, string[]>();
  /** How many tools have each term, and each stem. */
  readonly holders = new Counts();
  readonly stemHolders = new Counts();
  /** The ordinary words of names and descriptions, which tell nothing new of anyone. Examples are not among them. */
  readonly published = new Set<string>();
  readonly #meanLength: number;
  /** Whether the ranker reads scripts other than Latin. */
  readonly anyScript: boolean;

  constructor(tools: Definition[], anyScript = false) {
    this.anyScript = anyScript;
    const stems = new Map<string, string>();
    for (const tool of tools) {
      const terms = (anyScript ? termsOf : tokenize)(searchableText(tool));
      this.terms.set(tool.id, terms);
      const own = new Set<string>();
      for (const term of new Set(terms)) {
        this.holders.add(term);
        const stem = stems.get(term) ?? stemOf(term);
        stems.set(term, stem);
        own.add(stem);
      }
      for (const stem of own) this.stemHolders.add(stem);
      for (const word of termsOf(tool.name)) this.published.add(word);
      for (const [word, use] of readWords(tool.description, () => true)) {
        // A capital at the start of a sentence may be a name's.
        const isUncapitalised = tool.description.includes(word) || tool.description.includes(word.toUpperCase());
        if (use === USE.plain && isUncapitalised) this.published.add(word);
      }
    }
    this.#meanLength = sum(Array.from(this.terms.values(), ({ length }) => length)) / tools.length || 1;
  }

  idf(holders: number): number {
    return Math.max(LEAST_IDF, Math.log((this.terms.size - holders + 0.5) / (holders + 0.5)));
  }

  /** What share of its idf a term earns, when a tool of this length has it so many times. */
  saturation(times: number, length: number): number {
    return (times * (K1 + 1)) / (times + K1 * (1 - B + (B * length) / this.#meanLength));
  }
}
