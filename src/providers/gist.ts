import { digest } from "./identity.js";
import { copyOf } from "./json-text.js";

const CHARACTERS_HASHED = 256;
/** More text than this is hashed at once, so that a call under way does not keep it. */
const CHARACTERS_HELD = 2000;
const SPACE = /\s+/g;

type Texts = (string | Texts)[];

/** For speed it is worked out when first asked for: a reply whose calls have unique ids needs none. */
export type Hash = () => string;

/** The two ends of a text. Frameworks join, split and trim text when they send it back, so white space is left out. */
export function gist(text: string): string {
  if (text.length <= CHARACTERS_HASHED) return text.replace(SPACE, "").repeat(2);
  const [start, end] = [edge((size) => text.slice(0, size)), edge((size) => text.slice(-size))];
  return start.slice(0, CHARACTERS_HASHED) + end.slice(-CHARACTERS_HASHED);
}

/** For speed, the wide margin is read only where a narrow one has too little. */
function edge(take: (size: number) => string): string {
  const near = take(1.5 * CHARACTERS_HASHED).replace(SPACE, "");
  return near.length >= CHARACTERS_HASHED ? near : take(8 * CHARACTERS_HASHED).replace(SPACE, "");
}

/** Of the salt as it is, and of the texts by their gists. */
export function hashOf(texts: Texts, ...salt: string[]): Hash {
  const work = (held: Texts): string => digest(JSON.stringify([...salt, ...mapped(held, gist)]));
  let known = lengthOf(texts) > CHARACTERS_HELD ? work(texts) : mapped(texts, copyOf);
  return () => (typeof known === "string" ? known : (known = work(known)));
}

function mapped(texts: Texts, change: (text: string) => string): Texts {
  return texts.map((each) => (typeof each === "string" ? change(each) : mapped(each, change)));
}

function lengthOf(texts: Texts): number {
  return texts.reduce((total: number, each) => total + (typeof each === "string" ? each.length : lengthOf(each)), 0);
}
