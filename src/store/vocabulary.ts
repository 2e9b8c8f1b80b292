/**
 * Much of a body is the names of tools, which its catalogue holds already. Stored bodies name words by their place here,
 * so what this makes of a catalogue may NEVER change.
 */
import type { Catalogue } from "../measure/catalogue.js";

/** As many as three bytes can name. */
const MAX_WORDS = 2 ** 24;

export class Vocabulary {
  readonly words: readonly string[];
  /** By a hash of our own, which is quicker than by the word. Of two with one hash, only the last is found. */
  readonly #places: Map<number, number>;

  constructor(catalogue?: Catalogue) {
    const names = (catalogue?.tools ?? []).flatMap(({ name, server }) => [
      name,
      server === undefined ? "" : `${server} ${server}.${name}`,
      /^(?:mcp__)?(.+?)__/.exec(name)?.[1] ?? "",
    ]);
    const words = [catalogue?.id, ...names].join(" ").match(/[\w.-]{3,}/g) ?? [];
    // Sorted, since a catalogue's id is the same whatever its order.
    this.words = [...new Set(words)].sort().slice(0, MAX_WORDS);
    this.#places = new Map(this.words.map((word, place) => [hashOf(word, 0, word.length), place]));
  }

  /** That of the word between two places in a text, or -1. */
  placeOf(text: string, start: number, end: number): number {
    const place = this.#places.get(hashOf(text, start, end)) ?? -1;
    return place >= 0 && text.slice(start, end) === this.words[place] ? place : -1;
  }
}

function hashOf(text: string, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) & 0x3f_ff_ff_ff;
  return hash;
}
