import { digest } from "./identity.js";
import { objects, textOf } from "./json.js";
import { RecentMap } from "./recent.js";

const DAYS = "(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?";
const MONTHS =
  "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?";
/** Words that an app fills in afresh: whatever holds a digit, an address or an id, and the words of a date. */
const PASSING = new RegExp(`[\\d@]|^[a-f-]{8,}$|^(?:${DAYS}|${MONTHS}|[ap]m)$`, "i");
const ZONE = /^(?:UTC|GMT|[CEW]ET|(?:[ABCEIJMP]|[ACEW]E)[SD]T)$/;
const WORD = /[\p{L}\p{N}][\p{L}\p{N}_@-]*/gu;
/** A longer prompt is not remembered. */
const MAX_KEPT_LENGTH = 200_000;

const hashes = new RecentMap<string, string>(16);

/** What tells one system prompt from another, whatever the dates, times, numbers and ids in it. No prompt has one too. */
export function promptHash(prompt: string): string {
  const hash = (): string =>
    digest((prompt.match(WORD) ?? []).filter((word) => !PASSING.test(word) && !ZONE.test(word)).join(" "));
  return prompt.length > MAX_KEPT_LENGTH ? hash() : hashes.remember(prompt, hash);
}

/** The system and developer messages that open a conversation. Later ones are notes within it. */
export function leadingInstructions(messages: unknown): string {
  const all = objects(messages);
  const end = all.findIndex(({ role }) => role !== "system" && role !== "developer");
  return (end < 0 ? all : all.slice(0, end)).map(({ content }) => textOf(content)).join("\n");
}
