/**
 * Most of a body is the names of tools, which its catalogue holds already. Stored bodies name words by their place here,
 * so what this makes of a catalogue may NEVER change.
 */
import type { Catalogue } from "../measure/catalogue.js";

/** A word, or an escape, whose letter must not be taken for the start of one. */
const TOKEN = /\\.|[\w.-]{6,}/g;
/** JSON holds no control character, so one can announce a word. */
const SIGN = "\u0001";
// oxlint-disable-next-line no-control-regex
const CODE = /\u0001([\s\S]{2})/g;
/** The digits of a code are of this base, and stay below the surrogates. The first is mostly of one byte. */
const BASE = 1024;
const FAN = 128;

export class Vocabulary {
  readonly #words: string[];
  readonly #codes: Map<string, string>;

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
  }

  get size(): number {
    return this.#words.length;
  }

  /** `own` are the row's id and position, which it holds beside its body. */
  shorten(json: string, own: [string, string]): string {
    return json.replace(TOKEN, (token) => {
      if (token.length === 2) return token;
      const place = own.indexOf(token);
      return place >= 0 ? codeOf(place) : (this.#codes.get(token) ?? token);
    });
  }

  restore(text: string, own: [string, string]): string {
    return text.replace(CODE, (_, code: string) => {
      const place = code.charCodeAt(0) * FAN + code.charCodeAt(1);
      return own[place] ?? this.#words[place] ?? "";
    });
  }
}

function codeOf(place: number): string {
  return SIGN + String.fromCharCode(Math.floor(place / FAN), place % FAN);
}
