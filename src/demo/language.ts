import { tokenize } from "../measure/bm25.js";

/** All the English that the simulated model knows. It is about words, and names no tool or request. */
const FILLER = new Set(
  tokenize(`a about all an and any anyone as at by did do does for from has here how i in is it me my of on or our s so
    that the their them this to up us we what when which who with`),
);

/** The plain word that an API would use, and what people say for it. */
const SYNONYMS: Record<string, string> = {
  create: "add book make raise schedule set start",
  search: "dig find where",
  list: "show",
  update: "change move",
  delete: "cancel scrap trash",
  reply: "answer",
  post: "tell",
  merge: "land",
  event: "call catch meeting retro sync",
  invite: "invitation",
  free: "available",
  email: "mail",
  "direct message": "ping",
  reminder: "chase remind",
  file: "deck spreadsheet",
  document: "doc",
  issue: "bug task",
  "pull request": "pr",
  build: "ci",
  deal: "opportunity",
  customer: "client",
  invoice: "bill",
};

const CONVERSATIONAL = /^(explain|good (morning|evening)|hello|suggest|thanks|translate|why)\b/i;

const singular = (word: string): string => word.replace(/(?<=\w[^su])s$/, "");

const PLAIN = new Map(
  Object.entries(SYNONYMS).flatMap(([plain, others]) => tokenize(others).map((word) => [word, tokenize(plain)])),
);

export function keywordsOf(text: string): string[] {
  return tokenize(text).filter((word) => !FILLER.has(word));
}

/** The keywords in plain, singular words, so that two ways to say one thing compare equal. */
export function meaningOf(text: string): Set<string> {
  return new Set(keywordsOf(text).flatMap((word) => PLAIN.get(singular(word)) ?? singular(word)));
}

/** The things asked for, in order. */
export function tasksOf(text: string): string[] {
  return text.split(/,? then /);
}

export function soundsConversational(text: string): boolean {
  return CONVERSATIONAL.test(text);
}
