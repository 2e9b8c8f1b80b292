import { wordSet } from "../../measure/collections.js";
import { ownName } from "../../measure/names.js";
import { object, string } from "../../providers/json.js";
import { excerpt } from "../../support/cut.js";
import { some } from "../../support/numbers.js";
import type { LabTool } from "../toolbox.js";

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const SEGMENTER = new Intl.Segmenter("und", { granularity: "word" });
const QUOTED = 70;
const LISTED = 4;

/** Words that say nothing of what a tool is for. */
export const FILLER = wordSet(`a an the of for to in on at by with from and or as is are be it its this that these
  all any given specific specified tool function api endpoint method use used using`);

function segmentsOf(run: string): string[] {
  return Array.from(SEGMENTER.segment(run), ({ segment }) => segment);
}

/** In lower case, with camelCase split. Scripts without spaces are split by Unicode's dictionaries. */
export function wordsIn(text: string): string[] {
  // For speed: most text is ASCII, and patterns with Unicode classes are several times slower.
  if (!/[\u0080-\uffff]/.test(text)) {
    const spaced = text.replace(/([a-z])([A-Z])/g, "$1 $2");
    return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
  }
  const spaced = text.normalize("NFKC").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  // The segmenter's time grows with the square of a run's length.
  const runs = spaced.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]{0,199}/gu) ?? [];
  return UNSPACED.test(spaced) ? runs.flatMap((run) => (UNSPACED.test(run) ? segmentsOf(run) : run)) : runs;
}

/** For speed: what several rules ask of one tool is worked out once. */
export function remembered<K extends object, V>(work: (key: K) => V): (key: K) => V {
  const known = new WeakMap<K, V>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      value = work(key);
      known.set(key, value);
    }
    return value;
  };
}

export const describingWords = remembered(({ description }: LabTool) => wordsIn(description));

/** Two tools are twins if theirs is the same, and not empty. */
export const wordingOf = remembered((tool: LabTool) => describingWords(tool).join(" "));

export function singular(word: string): string {
  if (word.length < 4 || !word.endsWith("s") || /(?:ss|us|is)$/.test(word)) return word;
  return word.endsWith("ies") ? `${word.slice(0, -3)}y` : word.slice(0, -1);
}

export function termsIn(text: string): string[] {
  return wordsIn(text).map(singular);
}

/** The words of a tool's name, less its server's. */
export const nameWords = remembered((tool: LabTool) => wordsIn(ownName(tool)));

/** The top-level ones, which are all that a search reads. */
export const argumentsOf = remembered((tool: LabTool) =>
  Object.entries(object(object(tool.input_schema).properties)).map(([name, schema]) => ({
    name,
    description: string(object(schema).description) ?? "",
  })),
);

export function quote(text: string): string {
  return `"${excerpt(text, QUOTED)}"`;
}

export function listed(items: string[]): string {
  // "And 1 more" is no shorter than the one.
  return some(items, items.length > LISTED + 1 ? LISTED : items.length);
}
