import { sum } from "./collections.js";

const K1 = 1.5;
const B = 0.75;
const EPSILON = 0.25;

export interface Match<T> {
  item: T;
  score: number;
}

/** Lower case, with no stemming and no splitting of camelCase. */
export function tokenize(text: string): string[] {
  return text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
}

/** What a search sees of a tool: its name and description, and those of its top-level arguments. */
export function searchableText(tool: { name: string; description?: string; input_schema?: unknown }): string {
  const properties = fieldsOf(fieldsOf(tool.input_schema).get("properties"));
  const parts = [...properties].flatMap(([name, schema]) => [name, fieldsOf(schema).get("description")]);
  return [tool.name, tool.description, ...parts].filter((part) => typeof part === "string").join(" ");
}

function fieldsOf(value: unknown): Map<string, unknown> {
  return new Map(typeof value === "object" && value !== null && !Array.isArray(value) ? Object.entries(value) : []);
}

/** Okapi BM25 with the constants and the floor on idf of Python's `rank_bm25`. */
export class Bm25<T> {
  readonly #items: readonly T[];
  readonly #wordsOf: (text: string) => string[];
  /** For each word, what it adds to the score of each item that has it. */
  readonly #postings = new Map<string, Map<number, number>>();

  constructor(items: readonly T[], textOf: (item: T) => string, wordsOf = tokenize) {
    this.#items = items;
    this.#wordsOf = wordsOf;
    const documents = items.map((item) => wordsOf(textOf(item)));
    const counts = new Map<string, Map<number, number>>();
    for (const [index, words] of documents.entries()) {
      for (const word of words) {
        const holders = counts.get(word) ?? new Map<number, number>();
        counts.set(word, holders.set(index, (holders.get(index) ?? 0) + 1));
      }
    }

    const idfOf = ({ size }: Map<number, number>): number => Math.log((items.length - size + 0.5) / (size + 0.5));
    // A word in more than half of the items would otherwise count against them.
    const floor = (EPSILON * sum([...counts.values()].map(idfOf))) / counts.size;
    const meanLength = sum(documents.map((words) => words.length)) / items.length;
    for (const [word, holders] of counts) {
      const idf = idfOf(holders) < 0 ? floor : idfOf(holders);
      const weights = [...holders].map(([index, count]): [number, number] => {
        const length = (documents[index]?.length ?? 0) / meanLength;
        return [index, (idf * count * (K1 + 1)) / (count + K1 * (1 - B + B * length))];
      });
      this.#postings.set(word, new Map(weights));
    }
  }

  /** Best first, and ties in the items' order. A repeated word counts each time. Zero scores are dropped. */
  search(query: string, limit = Number.POSITIVE_INFINITY): Match<T>[] {
    const scores = new Float64Array(this.#items.length);
    for (const word of this.#wordsOf(query)) {
      this.#postings.get(word)?.forEach((weight, index) => (scores[index] = (scores[index] ?? 0) + weight));
    }
    // For speed: a common word matches most items, and numbers sort far faster than objects.
    const least = limit < scores.length ? (scores.filter(Boolean).sort().at(-limit) ?? -Infinity) : -Infinity;
    const matches: Match<T>[] = [];
    this.#items.forEach((item, index) => {
      const score = scores[index];
      if (score && score >= least) matches.push({ item, score });
    });
    return matches.sort((a, b) => b.score - a.score).slice(0, limit);
  }
}
