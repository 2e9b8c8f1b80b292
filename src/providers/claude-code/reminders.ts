import { type Json, objects, string } from "../json.js";

const [OPEN, CLOSE] = ["<system-reminder>", "</system-reminder>"];
/** Earlier versions put this before the first prompt, with no other tag. */
export const LIST = /^<available-deferred-tools>[^<]*<\/available-deferred-tools>/;
const NAME = /^[\w.-]{1,128}$/;
const LISTING =
  /^(?:<available-deferred-tools>|The following (?:deferred )?tools are (?:now )?available\b|Available \w+ tools \(must be loaded)/;
const REMOVAL = /^The following (?:deferred )?tools are no longer available\b/;
const RETURN = /^\d+ deferred tools? (?:is|are) available again [^:]*: (.*?)\.(?: |$)/;

/** Takes apart a text and the reminders that Claude Code puts before and after it. One within it is only quoted. */
export function splitReminders(text: string): { words: string; reminders: string[] } {
  let words = text.trim();
  const list = LIST.exec(words)?.[0];
  const [before, after]: [string[], string[]] = [list ? [list] : [], []];
  if (list) words = words.slice(list.length).trim();
  for (let end; words.startsWith(OPEN) && (end = words.indexOf(CLOSE)) !== -1; ) {
    before.push(words.slice(OPEN.length, end));
    words = words.slice(end + CLOSE.length).trim();
  }
  for (let start; words.endsWith(CLOSE) && (start = words.lastIndexOf(OPEN)) !== -1; ) {
    after.push(words.slice(start + OPEN.length, -CLOSE.length));
    words = words.slice(0, start).trim();
  }
  return { words, reminders: [...before, ...after.reverse()] };
}

function textsOf(content: unknown, nested = false): string[] {
  if (typeof content === "string") return [content];
  return objects(content).flatMap((block) =>
    block.type === "tool_result" && !nested ? textsOf(block.content, true) : (string(block.text) ?? []),
  );
}

/** What the harness says in a history. Newer models get it in messages of the system's role, with no tags. */
export function remindersIn(messages: Json[]): string[] {
  return messages.flatMap(({ role, content }) => {
    if (role === "assistant") return [];
    return textsOf(content).flatMap((text) => (role === "system" ? text : splitReminders(text).reminders));
  });
}

/** The deferred tools that reminders announce and have not taken back, or `undefined` if they announce none. */
export function deferredIn(reminders: string[]): string[] | undefined {
  let deferred: Set<string> | undefined;
  for (const reminder of reminders.filter((text) => /available/i.test(text))) {
    let under: "listing" | "removal" | undefined;
    for (const line of reminder.split("\n")) {
      if (under && NAME.test(line)) {
        if (under === "listing") deferred?.add(line);
        else deferred?.delete(line);
        continue;
      }
      under = LISTING.test(line) ? "listing" : REMOVAL.test(line) ? "removal" : undefined;
      if (under === "listing") deferred ??= new Set();
      for (const name of RETURN.exec(line)?.[1]?.split(", ") ?? []) if (NAME.test(name)) deferred?.add(name);
    }
  }
  return deferred && [...deferred];
}
