import { searchableText, tokenize } from "../../../measure/bm25.js";
import { wordSet } from "../../../measure/collections.js";
import { searchable } from "../../toolbox.js";
import type { Context, Remark } from "../rule.js";
import { listed, quote } from "../text.js";

/** Requests on any subject have these. Tools seldom do, so a ranker takes them for telling words. */
const CHAT = wordSet(`i me my we our us you your can could would please help want need like know tell let some
  something anything anyone anybody someone everything whatever just really quick also what how
  today tomorrow tonight yesterday now next week weekend morning thanks hi hello hey`);
const CHAT_WORD = new RegExp(`(?<![a-z0-9])(?:${[...CHAT].join("|")})(?![a-z0-9])`, "g");
const FEWEST = 4;
/** A long description has some by chance, and a ranker discounts it for its length. */
const DENSITY = 0.08;
/** In a larger share of the tools, a word no longer singles one out. */
const RARE = 0.1;

export function conversationalDescription(context: Context): Remark[] {
  const tools = searchable(context.tools).map((tool) => {
    const text = searchableText(tool);
    return { id: tool.id, text, words: [...new Set(text.toLowerCase().match(CHAT_WORD))] };
  });
  const holders = new Map<string, number>();
  for (const word of tools.flatMap(({ words }) => words)) holders.set(word, (holders.get(word) ?? 0) + 1);
  const isRare = (word: string): boolean => (holders.get(word) ?? 0) <= Math.max(1, RARE * tools.length);
  return tools
    .filter(({ words }) => words.length >= FEWEST)
    .map(({ id, text, words }) => ({ id, length: tokenize(text).length, words: words.filter(isRare) }))
    .filter(({ words, length }) => tools.length > 1 && words.length >= FEWEST && words.length >= DENSITY * length)
    .sort((a, b) => b.words.length / b.length - a.words.length / a.length)
    .map(({ id, words }) => ({
      severity: "warning",
      tools: [id],
      evidence: `has words that requests on any subject have, and few other tools do: ${listed(words.map(quote))}`,
      fix: "Take out the small talk and the sample requests, and say what only this tool is for.",
    }));
}
