/** Reads the names of tools out of a search's answer in plain text or Markdown. */

export const SAYS_NONE = /^\s*$|^\s*no\b|\b(?:not|nothing) found\b|\bno (?:\w+ )?(?:tools?|results?|match(?:es)?)\b/i;
/** A longer answer is a list in prose, whatever words it holds. */
export const SHORT_ANSWER = 500;
/** No ordinary word looks like this. */
export const IDENTIFIER = /\w[_./]+\w|[a-z][A-Z]/;
/** Names are near the start of a line. */
const LINE_START = 400;
const LABELLED = /^[\s*-]*(?:\d+[.)]\s+)?\**(?:tool|name|tool[_ ]name)\**:[\s*`]*([\w./-]*\w)[*`]*\s*$/i;
const ENTRY = /^(\s*(?:(?:#+|[*-]|\d+[.)])\s+)?[*`"'[]*)([\w./-]*\w)[*`"'\]]*(.*)/;
const AFTER_NAME = /^(?:\.?\s*$|:|\(| [-–—(])/;

export interface Known {
  has: (name: string) => boolean;
  /** Every tool is known, so a name that is not is no tool. */
  complete: boolean;
}

interface Entry {
  /** What comes before the name: indentation, a bullet, a heading's mark, emphasis. */
  marker: string;
  name: string;
  /** The name stands by itself, rather than at the start of a sentence. */
  apart: boolean;
}

function entryOf(text: string): Entry {
  const [, marker = "", name = "", rest = "none"] = ENTRY.exec(text.slice(0, LINE_START)) ?? [];
  return { marker: marker.replace(/\d+/, "1").replace(/^\s+(?=1)/, ""), name, apart: AFTER_NAME.test(rest) };
}

/** Tools come one to a line, perhaps with a description after each, or on one line with commas. */
export function namesInProse(text: string, known: Known): string[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== "");
  const labelled = lines.flatMap((line) => LABELLED.exec(line.slice(0, LINE_START))?.[1] ?? []);
  if (labelled.length > 0) return [...new Set(labelled)];

  const [first = ""] = lines;
  const { name, apart } = entryOf(first);
  const describesOne = (known.has(name) || (apart && IDENTIFIER.test(name))) && !/^[^:(]*,/.test(first);
  if (lines.length === 1 && !describesOne)
    return SAYS_NONE.test(first.slice(0, SHORT_ANSWER)) ? [] : inline(first, known);
  const hasTitle = first.trimEnd().endsWith(":") && !known.has(name) && !IDENTIFIER.test(name);
  return [...new Set(listed(lines.slice(Number(hasTitle)).map(entryOf), known))];
}

function inline(line: string, known: Known): string[] {
  const entries = line.slice(line.indexOf(":") + 1).split(",");
  return [...new Set(believed(entries.map(entryOf), known))];
}

/** Lines that are marked otherwise than the first tool's are headings, descriptions or arguments. */
function listed(entries: Entry[], known: Known): string[] {
  const model = entries.find(({ name }) => known.has(name)) ?? entries.find(({ name }) => IDENTIFIER.test(name));
  const alike = entries.filter(({ marker }) => marker === model?.marker);
  if (known.complete || !model?.marker.trim()) return believed(alike, known);
  return alike.filter(({ name, apart }) => apart || known.has(name) || IDENTIFIER.test(name)).map(({ name }) => name);
}

/** A name that is not known is believed only where every entry is a name, and one can be nothing else. */
function believed(entries: Entry[], known: Known): string[] {
  const names = entries.map(({ name }) => name);
  const isList = !known.complete && entries.every(({ apart }) => apart) && names.some((name) => IDENTIFIER.test(name));
  return isList ? names : names.filter(known.has);
}
