import { bestMatches, type Match } from "./best.js";
import { sum } from "./collections.js";

export const K1 = 1.5;
export const B = 0.75;
export const EPSILON = 0.25;

/** Lower case, with no stemming and no splitting of camelCase. */
export function tokenize(text: string): string[] {
  return text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
}

/** What a search sees of a tool: its name and description, and those of its top-level arguments. */
export function searchableText(tool: { name: string; description?: string; input_schema?: unknown }): string {
  const parts = [tool.name, tool.description, ...argumentTexts(tool.input_schema)];
  return parts.filter((part) => typeof part === "string").join(" ");
}

export function argumentTexts(inputSchema: unknown): string[] {
  const texts: string[] = [];
  for (const [name, schema] of Object.entries(fieldsOf(fieldsOf(inputSchema).properties))) {
    const { description } = fieldsOf(schema);
    texts.push(name);
    if (typeof description === "string") texts.push(description);
  }
  return texts;
}

function fieldsOf(value: unknown): { properties?: unknown; description?: unknown } {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? value : {};
}

/** A text's distinct words, by their numbers in a `Lexicon`, and how often each occurs. */
interface Bag {
  words: number[];
  counts: number[];
  length: number;
}

/** Numbers words and remembers texts, so that indexes which share it read each text once. */
export class Lexicon {
  readonly #wordsOf: (text: string) => string[];
  readonly #numbers = new Map<string, number>();
  readonly #bags = new Map<string, Bag>();

  constructor(wordsOf = tokenize) {
    this.#wordsOf = wordsOf;
  }

  get size(): number {
    return this.#numbers.size;
  }

  bagOf(text: string): Bag {
    const known = this.#bags.get(text);
    if (known) return known;
    const numbers = Int32Array.from(this.#wordsOf(text).map((word) => this.#numbers.get(word) ?? this.#add(word)));
    const bag: Bag = { words: [], counts: [], length: numbers.length };
    for (const word of numbers.sort()) {
      if (word === bag.words.at(-1)) {
        bag.counts.push((bag.counts.pop() ?? 0) + 1);
      } else {
        bag.words.push(word);
        bag.counts.push(1);
      }
    }
    this.#bags.set(text, bag);
    return bag;
  }

  /** Leaves out the words that no text has. */
  numbersOf(query: string): number[] {
    return this.#wordsOf(query)
      .map((word) => this.#numbers.get(word))
      .filter((word) => word !== undefined);
  }

  forgetTexts(): void {
    this.#bags.clear();
  }

  #add(word: string): number {
    return this.#numbers.set(word, this.#numbers.size).size - 1;
  }
}

/** Okapi BM25 with the constants and the floor on idf of Python's `rank_bm25`. */
export class Bm25<T> {
  readonly #items: readonly T[];
  readonly #lexicon: Lexicon;
  /** From `#starts[word]` to the next word's start: the items that have it, and what it adds to their scores. */
  readonly #starts: Int32Array;
  readonly #holders: Int32Array;
  readonly #weights: Float64Array;
  readonly #scores: Float64Array;

  constructor(
    items: readonly T[],
    textOf: (item: T) => string,
    words: Lexicon | ((text: string) => string[]) = tokenize,
    { k1 = K1, b = B }: { k1?: number; b?: number } = {},
  ) {
    const lexicon = words instanceof Lexicon ? words : new Lexicon(words);
    const bags = items.map((item) => lexicon.bagOf(textOf(item)));
    if (lexicon !== words) lexicon.forgetTexts();

    const sizes = new Int32Array(lexicon.size);
    for (const bag of bags) for (const word of bag.words) sizes[word] = (sizes[word] ?? 0) + 1;
    const starts = new Int32Array(sizes.length + 1);
    sizes.forEach((size, word) => (starts[word + 1] = (starts[word] ?? 0) + size));
    const idfs = idfsOf(sizes, items.length);
    const meanLength = sum(bags.map(({ length }) => length)) / items.length;

    this.#items = items;
    this.#lexicon = lexicon;
    this.#starts = starts;
    this.#holders = new Int32Array(starts.at(-1) ?? 0);
    this.#weights = new Float64Array(this.#holders.length);
    this.#scores = new Float64Array(items.length);
    const next = starts.slice();
    bags.forEach((bag, item) => {
      const damping = k1 * (1 - b + b * (bag.length / meanLength));
      bag.words.forEach((word, index) => {
        const count = bag.counts[index] ?? 0;
        const at = next[word] ?? 0;
        next[word] = at + 1;
        this.#holders[at] = item;
        this.#weights[at] = ((idfs[word] ?? 0) * count * (k1 + 1)) / (count + damping);
      });
    });
  }

  /** Best first, and ties in the items' order. A repeated word counts each time. Zero scores are dropped. */
  search(query: string, limit = Number.POSITIVE_INFINITY): Match<T>[] {
    const scores = this.#scores.fill(0);
    for (const word of this.#lexicon.numbersOf(query)) this.#addTo(scores, word);
    return bestMatches(this.#items, scores, limit);
  }

  postingsOf(query: string): { holders: Int32Array; weights: Float64Array }[] {
    const spans = this.#lexicon.numbersOf(query).map((word) => [this.#starts[word] ?? 0, this.#starts[word + 1] ?? 0]);
    return spans.map(([a, b]) => ({ holders: this.#holders.subarray(a, b), weights: this.#weights.subarray(a, b) }));
  }

  #addTo(scores: Float64Array, word: number): void {
    const holders = this.#holders;
    const weights = this.#weights;
    const end = this.#starts[word + 1] ?? 0;
    for (let at = this.#starts[word] ?? 0; at < end; at++) {
      const item = holders[at] ?? 0;
      scores[item] = (scores[item] ?? 0) + (weights[at] ?? 0);
    }
  }
}

/** Of a word that `holders` of the `total` items have. */
export function idfOf(holders: number, total: number): number {
  return Math.log(total - holders + 0.5) - Math.log(holders + 0.5);
}

/** `sizes` says how many of the `total` items have each word. */
function idfsOf(sizes: Int32Array, total: number): Float64Array {
  const idfs = new Float64Array(sizes.length);
  const words = new Int32Array(total + 1);
  for (const size of sizes) words[size] = (words[size] ?? 0) + 1;
  const bySize = Array.from(words, (_, size) => idfOf(size, total));
  // Summed by size, so that the mean does not depend on what else the lexicon has read.
  const all = sum(bySize.map((idf, size) => (size === 0 ? 0 : idf * (words[size] ?? 0))));
  // A word in more than half of the items would otherwise count against them.
  const floor = (EPSILON * all) / (sizes.length - (words[0] ?? 0));
  sizes.forEach((size, word) => {
    const idf = bySize[size] ?? 0;
    idfs[word] = idf < 0 ? floor : idf;
  });
  return idfs;
}
