/**
 * A short form of a row's JSON. On so few characters deflate is slower, even with a dictionary, and takes a third more room.
 * What `expand` makes of any bytes may NEVER change.
 */
import { groupBy } from "../measure/collections.js";
import type { Vocabulary } from "./vocabulary.js";

/** What a byte starts. One from `ASCII` on is that character. */
const CODE = {
  /** One of the last 16 words, by how many came after it. */
  repeat: 0x00,
  /** A word of `BASE_64`, by how much longer than `SHORTEST` it is, and then six bits a letter. */
  packed: 0x10,
  ascii: 0x20,
  /** Any other UTF-16 unit, in two bytes. */
  unit: 0x7f,
  /** A word of the vocabulary: the high three bits of its place, and then the low byte. */
  near: 0x80,
  /** One that lies further, in three bytes. */
  far: 0x88,
  /** The row's id, and its position. */
  own: 0x89,
  /** 16 hexadecimal digits, in eight bytes. */
  hash: 0x8b,
  phrase: 0x8c,
};
const [REPEATS, SHORTEST, LONGEST, HASH_DIGITS, NEAR_PLACES] = [16, 9, 24, 16, 2048];
/** A name with its server. The end of a longer run is not looked for, or a long one would be passed over many times. */
const MAX_WORD = 260;
const [BACKSLASH, DOT] = [0x5c, 0x2e];
const BASE_64 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-";
const DIGITS = Int8Array.from({ length: 128 }, (_, code) => BASE_64.indexOf(String.fromCharCode(code)));
const LETTERS = Uint8Array.from(BASE_64, (letter) => letter.charCodeAt(0));

/** What a body need not spell out. `own` are the row's id and position, which it holds beside its body. */
export interface Known {
  phrases: Phrases;
  vocabulary: Vocabulary;
  own: [string, string];
}

/** A tree of phrases. Each branch goes on for as long as its phrases are alike. */
interface Branch {
  letters: Uint8Array;
  /** Of the phrase that ends with it, or -1. */
  place: number;
  /** By their first letter. */
  next: (Branch | undefined)[];
}

export class Phrases {
  readonly all: readonly string[];
  readonly #root: Branch;

  constructor(all: string[]) {
    if (all.length > 256 - CODE.phrase) throw new RangeError("a table has more phrases than there are codes");
    this.all = all;
    this.#root = this.#branchOf(all, 0);
  }

  /** The place of the longest that the text has at `start`, or -1. */
  longestAt(text: string, start: number): number {
    let place = -1;
    for (let at = start, branch: Branch | undefined = this.#root; branch; ) {
      const { letters }: Branch = branch;
      if (at + letters.length > text.length) break;
      for (let index = 0; index < letters.length; index++) if (letters[index] !== text.charCodeAt(at++)) return place;
      if (branch.place >= 0) place = branch.place;
      branch = at < text.length ? branch.next[text.charCodeAt(at) & 0x7f] : undefined;
    }
    return place;
  }

  /** Of phrases that are alike before `start`. */
  #branchOf(phrases: string[], start: number): Branch {
    const [first = ""] = phrases;
    let end = start;
    while (end < first.length && phrases.every((phrase) => phrase[end] === first[end])) end++;
    const next = Array.from<Branch | undefined>({ length: 128 });
    const longer = phrases.filter(({ length }) => length > end);
    for (const [letter, some] of groupBy(longer, (phrase) => phrase.charCodeAt(end)))
      next[letter] = this.#branchOf(some, end);
    return { letters: Buffer.from(first.slice(start, end)), place: this.all.lastIndexOf(first.slice(0, end)), next };
  }
}

const digitOf = (code: number): number => (code < 128 ? (DIGITS[code] ?? -1) : -1);

/** Writes into `bytes` from `size` on, where there must be room for three a character. Returns the new size. */
export function shorten(json: string, known: Known, bytes: Uint8Array, size: number): number {
  const writer = new Writer(json, known, bytes, size);
  for (let at = 0; at < json.length; ) at = writer.write(at);
  return writer.size;
}

class Writer {
  size: number;
  readonly #json: string;
  readonly #known: Known;
  readonly #bytes: Uint8Array;
  readonly #words: string[] = [];

  constructor(json: string, known: Known, bytes: Uint8Array, size: number) {
    this.#json = json;
    this.#known = known;
    this.#bytes = bytes;
    this.size = size;
  }

  /** Writes what starts at `at`, and returns where that ends. */
  write(at: number): number {
    const json = this.#json;
    const last = Math.min(json.length, at + MAX_WORD);
    let end = at;
    while (end < last && (digitOf(json.charCodeAt(end)) >= 0 || json.charCodeAt(end) === DOT)) end++;
    if (end - at >= 3 && this.#writeKnown(at, end)) return end;

    const { phrases } = this.#known;
    const place = phrases.longestAt(json, at);
    if (place >= 0) {
      this.#put(CODE.phrase + place);
      return at + (phrases.all[place]?.length ?? 0);
    }
    if (end > at) return this.#writeNew(at, end);
    // The letter of an escape starts no word.
    return this.#spell(at, Math.min(json.length, at + (json.charCodeAt(at) === BACKSLASH ? 2 : 1)));
  }

  #writeKnown(start: number, end: number): boolean {
    const word = this.#json.slice(start, end);
    const own = this.#known.own.indexOf(word);
    if (own >= 0) return this.#put(CODE.own + own);
    const back = this.#words.length - 1 - this.#words.lastIndexOf(word);
    if (back < this.#words.length) return this.#put(CODE.repeat + back);
    const place = this.#known.vocabulary.placeOf(this.#json, start, end);
    if (place < 0) return false;
    remember(this.#words, word);
    if (place < NEAR_PLACES) this.#put(CODE.near + (place >> 8));
    else for (const byte of [CODE.far, place >> 16, place >> 8]) this.#put(byte);
    return this.#put(place);
  }

  #writeNew(start: number, limit: number): number {
    const json = this.#json;
    let [end, highest] = [start, 0];
    for (; end < limit && end - start < LONGEST && json.charCodeAt(end) !== DOT; end++)
      highest = Math.max(highest, digitOf(json.charCodeAt(end)));
    if (end - start < SHORTEST) return this.#spell(start, Math.max(end, start + 1));

    remember(this.#words, json.slice(start, end));
    const width = end - start === HASH_DIGITS && highest < 16 ? 4 : 6;
    this.#put(width === 4 ? CODE.hash : CODE.packed + end - start - SHORTEST);
    let [bits, count] = [0, 0];
    for (let at = start; at < end; at++) {
      bits = (bits << width) | digitOf(json.charCodeAt(at));
      if ((count += width) >= 8) this.#put(bits >> (count -= 8));
    }
    if (count > 0) this.#put(bits << (8 - count));
    return end;
  }

  #spell(start: number, end: number): number {
    for (let at = start; at < end; at++) {
      const unit = this.#json.charCodeAt(at);
      if (unit < CODE.ascii || unit >= CODE.unit) for (const byte of [CODE.unit, unit >> 8]) this.#put(byte);
      this.#put(unit);
    }
    return end;
  }

  /** Only the low byte counts. */
  #put(byte: number): true {
    this.#bytes[this.size++] = byte;
    return true;
  }
}

function remember(words: string[], word: string): string {
  if (words.push(word) > REPEATS) words.shift();
  return word;
}

export function expand(bytes: Uint8Array, { phrases, vocabulary, own }: Known): string {
  const words: string[] = [];
  let [json, at] = ["", 0];
  const take = (): number => bytes[at++] ?? 0;
  const listed = (place: number): string => remember(words, vocabulary.words[place] ?? "");
  const unpacked = (length: number, width: number): string => {
    const letters: number[] = [];
    for (let bits = 0, count = 0; letters.length < length; ) {
      if (count < width) [bits, count] = [(bits << 8) | take(), count + 8];
      letters.push(LETTERS[(bits >> (count -= width)) & ((1 << width) - 1)] ?? 0);
    }
    return remember(words, String.fromCharCode(...letters));
  };

  while (at < bytes.length) {
    const code = take();
    if (code >= CODE.phrase) json += phrases.all[code - CODE.phrase];
    else if (code === CODE.hash) json += unpacked(HASH_DIGITS, 4);
    else if (code >= CODE.own) json += own[code - CODE.own];
    else if (code === CODE.far) json += listed((take() << 16) | (take() << 8) | take());
    else if (code >= CODE.near) json += listed(((code - CODE.near) << 8) | take());
    else if (code === CODE.unit) json += String.fromCharCode((take() << 8) | take());
    else if (code >= CODE.ascii) json += String.fromCharCode(code);
    else if (code >= CODE.packed) json += unpacked(code - CODE.packed + SHORTEST, 6);
    else json += words.at(-1 - (code - CODE.repeat));
  }
  return json;
}
