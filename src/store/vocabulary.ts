/**
 * Most of a body is the names of tools, which its catalogue holds already. Stored bodies name words by their place here,
 * so what this makes of a catalogue may NEVER change.
 */
import type { Catalogue } from "../measure/catalogue.js";

/** A word is a run of so many of these, or more. The letter of an escape does not start one. */
const IS_LETTER = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w.-]/.test(String.fromCharCode(code))));
const SHORTEST = 6;
const BACKSLASH = 92;
/** JSON holds no control character, so one can announce a word. Two digits follow it. */
const SIGN = "\u0001";
/** The digits of a code are of this base, and stay below the surrogates. The first is mostly of one byte. */
const BASE = 1024;
const FAN = 128;

export class Vocabulary {
  readonly #words: string[];
  readonly #codes: Map<string, string>;
  readonly #prints: Set<number>;

  constructor(catalogue?: Catalogue) {
    const names = (catalogue?.tools ?? []).flatMap(({ name, server }) => [
      name,
      server === undefined ? "" : `${server} ${server}.${name}`,
      /^(?:mcp__)?(.+?)__/.exec(name)?.[1] ?? "",
    ]);
    const words = [catalogue?.id, ...names].join(" ").match(/[\w.-]{6,}/g) ?? [];
    // Sorted, since a catalogue's id is the same whatever its order. The first two places are for a row's own.
    this.#words = ["", "", ...[...new Set(words)].sort()].slice(0, BASE * FAN);
    this.#codes = new Map(this.#words.map((word, place) => [word, codeOf(place)]));
    this.#prints = new Set(this.#words.map((word) => printOf(word, 0, word.length)));
  }

  get size(): number {
    return this.#words.length;
  }

  /** `own` are the row's id and position, which it holds beside its body. For speed, it uses no regular expression. */
  shorten(json: string, own: [string, string]): string {
    let [text, copied] = ["", 0];
    for (let at = 0; at < json.length; ) {
      const start = at;
      while (at < json.length && IS_LETTER[Math.min(json.charCodeAt(at), 127)] === 1) at++;
      const code = at - start >= SHORTEST ? this.#codeOf(json, start, at, own) : undefined;
      if (code !== undefined) {
        text += json.slice(copied, start) + code;
        copied = at;
      }
      if (at === start) at += json.charCodeAt(at) === BACKSLASH ? 2 : 1;
    }
    return text + json.slice(copied);
  }

  restore(text: string, own: [string, string]): string {
    let [json, copied] = ["", 0];
    for (let at = text.indexOf(SIGN); at >= 0; at = text.indexOf(SIGN, copied)) {
      const place = text.charCodeAt(at + 1) * FAN + text.charCodeAt(at + 2);
      json += text.slice(copied, at) + (own[place] ?? this.#words[place] ?? "");
      copied = at + 3;
    }
    return json + text.slice(copied);
  }

  #codeOf(json: string, start: number, end: number, own: [string, string]): string | undefined {
    const length = end - start;
    if (length === own[0].length && json.startsWith(own[0], start)) return codeOf(0);
    if (length === own[1].length && json.startsWith(own[1], start)) return codeOf(1);
    return this.#prints.has(printOf(json, start, end)) ? this.#codes.get(json.slice(start, end)) : undefined;
  }
}

/** A word's length and three of its letters: enough to pass over most that are no tool's name, with nothing copied. */
function printOf(text: string, start: number, end: number): number {
  const letters =
    (text.charCodeAt(start) << 14) | (text.charCodeAt((start + end) >> 1) << 7) | text.charCodeAt(end - 1);
  return (((end - start) & 255) << 21) | letters;
}

function codeOf(place: number): string {
  return SIGN + String.fromCharCode(Math.floor(place / FAN), place % FAN);
}
