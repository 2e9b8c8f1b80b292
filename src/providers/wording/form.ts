import type { Mention } from "../../measure/exchange.js";
import * as english from "./english.js";
import type { Clause, Word } from "./message.js";

/** In words, as in "it is the work calendar please". */
const LONGEST_NAME = 6;

/** What the words of a message are to the tools and to the request before. */
export interface Roles {
  /** Those that name the tool called next. */
  naming: Word[];
  /** Those that turn down a tool called before. */
  refusing: Word[];
  novel: Word[];
  /** Those that the request before, or the name of a tool called for it, has too. */
  repeated: Word[];
}

/** How a message brings up a tool. */
export function formOf(clauses: Clause[], roles: Roles): Mention["form"] {
  const { naming, refusing, novel } = roles;
  const has = (phrase: RegExp, among = clauses): boolean => among.some(({ text }) => phrase.test(text));
  const about = clauses.filter((clause) => holds(clause, naming));
  // A repair may be of something else, as in "Sorry, I meant the Hilton. Book it" or "west, not south".
  const relevant = clauses.filter((clause) => holds(clause, [...naming, ...refusing]) || !holds(clause, novel));
  const contrasts = clauses.filter((clause) => holds(clause, refusing));
  if (has(english.RETRACTION) || has(english.ADDITION)) return "addition";
  if (has(english.REPAIR, relevant) || has(english.CONTRAST, contrasts)) return "repair";

  const opening = clauses.slice(0, 1);
  const denies = has(english.DENIAL, opening);
  const approves = has(english.APPROVAL, clauses.slice(0, denies ? 2 : 1));
  if (approves || has(english.MOVING_ON) || has(english.QUESTION, [...opening, ...about])) return "addition";

  const points = naming.some(({ lead }) => english.MEANS.test(lead));
  const refersBack = has(english.REFERS_BACK, about);
  const verbs = about.flatMap((clause) => verbsIn(clause, naming));
  // "Send it by SMS" asks for the same thing to be done in another way.
  if (points && refersBack && verbs.every((verb) => roles.repeated.includes(verb))) return "pointer";
  if (verbs.length === 0 && !has(english.WISH, about)) {
    if (points) return "pointer";
    if (about.some(({ words }) => words.length <= LONGEST_NAME)) return "name";
  }
  if (denies) return "denial";
  // "Actually, check the weather" is as likely a new request.
  return has(english.HESITATION, relevant) && (points || refersBack) ? "hesitation" : "request";
}

export function holds({ words }: Clause, some: Word[]): boolean {
  return words.some((word) => some.includes(word));
}

/** Those that ask for something to be done. A name that takes an object, as in "email her", is one too. */
function verbsIn({ words }: Clause, naming: Word[]): Word[] {
  return words.filter(
    (word) =>
      english.BEFORE_VERB.test(word.lead) &&
      (english.ACTIONS.has(word.stem) || (naming.includes(word) && english.OBJECTS.has(word.next))),
  );
}
