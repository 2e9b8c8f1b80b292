import * as english from "./english.js";

const BREAK = /[,;:!?()\n—–…]|\.(?!\w)| -+ | (?=but |because )/;
const LEAD = 3;

export interface Word {
  stem: string;
  /** Its stem, its other names, and what it makes with the word before or after: `Hacker News` is `hackernews`. */
  forms: string[];
  /** `refused` stands after "not" or the like. `blamed` stands after "that was" or the like, which may be no refusal. */
  stance: "plain" | "refused" | "blamed";
  /** The few words before it in its clause, and the one after. */
  lead: string;
  next: string;
}

export interface Clause {
  text: string;
  words: Word[];
}

export function wordsIn(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function clausesOf(message: string): Clause[] {
  return speltOut(message)
    .split(BREAK)
    .map(wordsIn)
    .filter((words) => words.length > 0)
    .map(clauseOf);
}

function speltOut(message: string): string {
  return message
    .toLowerCase()
    .replace(/[’`]/g, "'")
    .replace(/\be-mail/g, "email")
    .replace(/\bto-do/g, "todo")
    .replace(/\b(?:can'?t|cannot|won't)\b/g, "can not")
    .replace(/\b(do|does|did|is|was|are|were|should|would|could|have|has)n'?t\b/g, "$1 not")
    .replace(/\b(it|that|what|there|where|who|how)'?s\b/g, "$1 is")
    .replace(/'ve\b/g, " have")
    .replace(/'re\b/g, " are")
    .replace(/'m\b/g, " am")
    .replace(/'(?:s|d|ll)\b/g, "");
}

function clauseOf(words: string[]): Clause {
  const text = words.join(" ");
  const refusal = reachOf(english.REFUSAL, text);
  const complaint = reachOf(english.COMPLAINT, text);
  let at = 0;
  return {
    text,
    words: words.map((word, index): Word => {
      const start = at;
      at += word.length + 1;
      const stem = english.stem(word);
      const next = words[index + 1] ?? "";
      const joined = [`${words[index - 1] ?? ""}${word}`, `${word}${next}`].map(english.stem);
      return {
        stem,
        forms: [stem, ...(english.ALSO_CALLED.get(stem) ?? []), ...joined],
        stance: refusal(start) ? "refused" : complaint(start) ? "blamed" : "plain",
        lead: words.slice(Math.max(0, index - LEAD), index).join(" "),
        next,
      };
    }),
  };
}

/** Whether a place in the clause comes after the phrase, and before the speaker goes on to something else. */
function reachOf(phrase: RegExp, text: string): (at: number) => boolean {
  const match = phrase.exec(text);
  if (!match) return () => false;
  const from = match.index + match[0].length;
  const resumes = english.RESUMES.exec(text.slice(from));
  const to = resumes ? from + resumes.index : text.length;
  return (at) => at >= from && at < to;
}
