import { searchableText } from "../../measure/bm25.js";
import { compareText } from "../../measure/order.js";
import type { Turn } from "../../measure/view.js";
import type { Definition } from "../../store/insight/catalogues.js";

/** Splits text so that the words are at the odd places. */
export const WORD = /([\p{L}\p{M}\p{N}]+)/u;
const FILLERS = new Set(
  "an and are as at be by for from in is it me my of on or our that the this to us with".split(" "),
);

export interface LackedWord {
  word: string;
  /** How many of the turns searched for it. */
  turns: number;
  winnerHas: boolean;
}

function wordsOf(text: string): Set<string> {
  // The classes of a regular expression, such as \w, are no words.
  const parts = text
    .replace(/\\[a-z]/gi, " ")
    .toLowerCase()
    .split(WORD);
  return new Set(parts.filter((word, index) => index % 2 === 1 && word.length > 1 && !FILLERS.has(word)));
}

function vocabularyOf(tool: Definition | undefined): Set<string> {
  return wordsOf(tool ? searchableText({ ...tool, input_schema: tool.schema }) : "");
}

export function queriesOf({ searches }: Turn): string[] {
  return searches.flatMap(({ query }) => query ?? []);
}

/** The words of the turns' queries that a search cannot find in the loser: the winner's first, then the commonest. */
export function lackedWords(turns: Turn[], loser: Definition, winner: Definition | undefined): LackedWord[] {
  const [own, winners] = [vocabularyOf(loser), vocabularyOf(winner)];
  const counts = new Map<string, number>();
  for (const turn of turns) {
    for (const word of wordsOf(queriesOf(turn).join(" "))) {
      if (!own.has(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
    }
  }
  return [...counts]
    .map(([word, turns]) => ({ word, turns, winnerHas: winners.has(word) }))
    .sort((a, b) => Number(b.winnerHas) - Number(a.winnerHas) || b.turns - a.turns || compareText(a.word, b.word));
}
