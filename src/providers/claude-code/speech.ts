import { type Json, object, objects, string, textOf } from "../json.js";
import { splitReminders } from "./reminders.js";

/**
 * What a message in the user's role is. A `command` is a prompt unless `output` follows, which shows that Claude Code
 * ran it by itself. A `note` is the harness speaking, and continues the turn.
 */
export type Speech = "prompt" | "command" | "output" | "note";

const COMMAND = /^<command-(?:name|message)>/;
const OUTPUT = /^<(?:local-command|bash)-std(?:out|err)>/;
const TAGGED_NOTE =
  /^<(?:(?:task|bash)-notification|local-command-caveat|bash-input|user-memory-input|user-prompt-submit-hook)>/;
export const INTERRUPTION = "[Request interrupted by user";
export const SUMMARY = "This session is being continued from a previous conversation";
const NOTES = [INTERRUPTION, SUMMARY, "[SYSTEM NOTIFICATION", "Caveat: The messages below were", "Stop hook feedback:"];
/** Senders that only carry on what a person asked for earlier. A schedule, a channel or a peer brings a new request. */
const FOLLOW_UPS = new Set<unknown>(["task-notification", "auto-continuation", "observer-activity"]);

export function speechOfText(text: string): Speech {
  const { words, reminders } = splitReminders(text);
  if (COMMAND.test(words)) return "command";
  if (OUTPUT.test(words)) return "output";
  const isNote = TAGGED_NOTE.test(words) || NOTES.some((start) => words.startsWith(start));
  return isNote || (words === "" && reminders.length > 0) ? "note" : "prompt";
}

/** For a line of a transcript or a message of the stream that holds no tool result. */
export function speechOf(entry: Json): Speech {
  const { kind, subkind } = object(entry.origin);
  if (FOLLOW_UPS.has(kind) && subkind === undefined) return "note";
  const injected = entry.isMeta === true || entry.isSynthetic === true || entry.isCompactSummary === true;
  if (injected && string(kind) === undefined) return "note";
  const speech = speechOfText(textOf(object(entry.message).content));
  return speech === "note" && subkind !== undefined ? "prompt" : speech;
}

export function wordsOf(entry: Json): string {
  return splitReminders(textOf(object(entry.message).content)).words;
}

export function holdsResults(entry: Json): boolean {
  return objects(object(entry.message).content).some(({ type }) => type === "tool_result");
}
