import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";

/** The short strings and member names in some of our source: what its branches look for, also those added later. */
export function wordsIn(...folders) {
  const texts = folders.flatMap((folder) => {
    const url = new URL(`../../src/${folder}/`, import.meta.url);
    const files = readdirSync(url, { recursive: true, encoding: "utf8" }).filter((file) =>
      /(?<!ated)\.tsx?$/.test(file),
    );
    return files.map((file) => readFileSync(new URL(file, url), "utf8"));
  });
  const words = texts.join().match(/(?<=")[\w.:-]{2,40}(?=")|(?<=\w\.)[a-z]\w+(?![\w(])/g);
  return [...new Set(words)].sort();
}

const INHERITED = ["__proto__", "constructor", "toString", "valueOf", "hasOwnProperty", "length", "then", "toJSON"];
const AWKWARD = [
  "",
  " ",
  "\0",
  "a\0b",
  "\ud800",
  "\t",
  "a\r\nb",
  "\u202e",
  "\ufeff",
  "東京 🌧",
  "İ",
  "\\",
  '"',
  "'",
  "%",
];
const SYNTAX = ["*", ".", "__", "mcp__", "mcp____", "a/b", "a,b", "(", "[", "{", "$&", "<b>", "select:", "null", "[]"];
const NUMERALS = ["-1", "0", "1e999", "NaN", "1.5", "9".repeat(20), "0000-00-00", "+275760-09-13T00:00:00Z", "99999d"];

/** Long enough to show work that grows with the square of the length. */
const LONG = fc
  .tuple(
    fc.constantFrom("a", " ", "a_", "a ", "\n", "<", "(", "é", "0", '"', "aB"),
    fc.constantFrom(130, 520, 3000, 40_000),
  )
  .map(([piece, times]) => piece.repeat(times));

export const ODD_TEXT = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom(...INHERITED) },
  { weight: 7, arbitrary: fc.constantFrom(...AWKWARD, ...SYNTAX, ...NUMERALS) },
  { weight: 1, arbitrary: fc.string({ unit: "binary", maxLength: 12 }) },
  { weight: 1, arbitrary: LONG },
  // It does not compress, and so is too long for an index of PostgreSQL's.
  { weight: 1, arbitrary: fc.nat().map((n) => String.fromCodePoint(...noise(n, 250 + (n % 3) * 250))) },
);

function noise(seed, length) {
  let state = seed + 1;
  return Array.from({ length }, () => 0x4e00 + ((state = (state * 48_271) % 2_147_483_647) % 20_000));
}

export const ODD_NUMBER = fc.constantFrom(
  0,
  1,
  -1,
  0.5,
  1e-7,
  999,
  2 ** 31,
  2 ** 32,
  2 ** 53 - 1,
  2 ** 53,
  2 ** 63,
  1e308,
);

/** JSON that `JSON.stringify` cannot write, and so goes by these names until `jsonOf`. */
const UNWRITABLE = {
  "@lists": "[".repeat(20_000) + "]".repeat(20_000),
  "@objects": `${'{"content":'.repeat(10_000)}0${"}".repeat(10_000)}`,
  "@infinity": "1e999",
};

export const jsonOf = (value) =>
  (JSON.stringify(value) ?? "").replace(/"(@\w+)"/g, (whole, name) => UNWRITABLE[name] ?? whole);

export const ODD_VALUE = fc.oneof(
  ODD_TEXT,
  ODD_NUMBER,
  fc.constantFrom(null, true, false, [], {}, [null], [[]], [{}], { toString: 0, valueOf: 0 }, { length: 2 ** 32 }),
  fc.constantFrom(...Object.keys(UNWRITABLE)),
  fc.jsonValue({ maxDepth: 2 }),
);
