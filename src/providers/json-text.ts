/** Finds its way through JSON text without parsing it. It checks nothing: what it finds is parsed afterwards. */
const [QUOTE, COMMA, BACKSLASH] = [0x22, 0x2c, 0x5c];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const SPACE = 0x20;

/** The place after the comma or bracket that ends an element of an array, or a member of an object. -1 if none does. */
export function endOfEntry(text: string, from: number): number {
  let depth = 0;
  for (let at = from; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === OPEN_ARRAY || code === OPEN_OBJECT) depth++;
    else if (code === COMMA ? depth === 0 : (code === CLOSE_ARRAY || code === CLOSE_OBJECT) && depth-- === 0) {
      return at + 1;
    }
  }
  return -1;
}

export function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function afterSpace(text: string, from: number): number {
  let at = from;
  while (text.charCodeAt(at) <= SPACE) at++;
  return at;
}

/** Where the value begins, if the text at `at` is this key. `key` is in its quotes. */
function valueAfter(text: string, at: number, key: string): number | undefined {
  if (!text.startsWith(key, at)) return undefined;
  const colon = afterSpace(text, at + key.length);
  return text[colon] === ":" ? afterSpace(text, colon + 1) : undefined;
}

/** Where the value at a path of keys begins. */
export function valueAt(text: string, [key, ...rest]: string[], from = afterSpace(text, 0)): number | undefined {
  if (key === undefined) return from;
  if (text[from] !== "{") return undefined;
  for (let at = from + 1; at === from + 1 || text[at - 1] === ","; at = endOfEntry(text, at)) {
    const value = valueAfter(text, afterSpace(text, at), JSON.stringify(key));
    if (value !== undefined) return valueAt(text, rest, value);
  }
  return undefined;
}

/** The start of each array that has this key, at any depth. `key` is in its quotes. */
export function* arraysAt(text: string, key: string, from = 0): Generator<number> {
  for (let at = text.indexOf(key, from); at !== -1; at = text.indexOf(key, at + 1)) {
    const start = valueAfter(text, at, key);
    if (start !== undefined && text[start] === "[") yield start;
  }
}

/** For speed: `===` on a slice compares memory, where `startsWith` goes a character at a time. */
export function holdsAt(text: string, at: number, part: string): boolean {
  return text.slice(at, at + part.length) === part;
}

/** A slice keeps its whole source alive. This copy has the source's bytes per character, so the two compare quickly. */
export function copyOf(slice: string): string {
  const copy = slice.slice(0, 1) + slice.slice(1);
  // Reading from it joins the two parts in memory of its own.
  copy.charCodeAt(0);
  return copy;
}
