import type { Tool } from "../../measure/tool.js";
import type { StepContext } from "../context.js";
import type { HumanTurn } from "../history.js";
import { copyOf } from "../json-text.js";
import type { CallItem, Item } from "../reader.js";
import { resolved } from "../steps.js";

/** A longer message is no plain redirection. Of a longer request, the start stands for the whole. */
const MESSAGE_LIMIT = 800;
const QUESTION_LIMIT = 200;
const ARGUMENTS_LIMIT = 300;
const MAX_VALUES = 32;
const MAX_CALLS = 8;
/** A request, an answer to a question about it, the redirection, and an answer to a question about that. */
export const TURNS_KEPT = 4;

export interface Called {
  tool: Tool;
  /** The start of its arguments' values. */
  values: string;
}

/** One turn, as far as it bears on the next message. */
export interface Said {
  text: string;
  /** The message went on past `text`. */
  cut?: boolean;
  calls: Called[];
  /** The question that ends the agent's last reply. */
  question?: string;
}

/** The last few turns of a conversation, oldest first. It is bounded, lives only in memory, and is never stored. */
export type Talk = readonly Said[];

/** A conversation whose earlier turns this process did not see. */
export const UNSEEN: Talk = [{ text: "", calls: [] }];

export function saidIn(text = ""): Said {
  return { text: copyOf(text.slice(0, MESSAGE_LIMIT)), cut: text.length > MESSAGE_LIMIT, calls: [] };
}

export function withMessage(talk: Talk, said: Said): Talk {
  return [...talk, said].slice(-TURNS_KEPT);
}

/** After the agent has done these things in the latest turn. */
export function withReply(talk: Talk, items: Item[], context: StepContext): Talk {
  const latest = talk.at(-1);
  if (!latest) return talk;
  const made = items.filter((item) => item.type === "call").slice(-MAX_CALLS);
  const calls = [...latest.calls, ...picksIn(made, context)].slice(-MAX_CALLS);
  const reply = items.findLast((item) => item.type === "reply");
  const question = reply ? questionIn(reply.text) : latest.question;
  return talk.with(talk.length - 1, { text: latest.text, cut: latest.cut, calls, question });
}

/** After the turns of a request's history. One with no message goes on with the turn before. */
export function withHistory(talk: Talk, turns: Omit<HumanTurn, "hash">[], context: StepContext): Talk {
  return turns.reduce(
    (soFar, { text, items }) =>
      withReply(text === undefined ? soFar : withMessage(soFar, saidIn(text)), items, context),
    talk,
  );
}

/** The calls that choose a tool from the catalogue. */
export function picksIn(calls: CallItem[], context: StepContext): Called[] {
  return calls
    .map((call) => resolved(call, context))
    .filter(({ tool, builtin }) => !builtin && !context.searchTools.has(tool, context.lists[0]))
    .map(({ tool, input }) => ({ tool, values: valuesOf(input) }));
}

function valuesOf(input: unknown): string {
  const queue = [input];
  let text = "";
  for (const value of queue) {
    if (typeof value === "string" || typeof value === "number")
      text += ` ${String(value).slice(0, ARGUMENTS_LIMIT / 3)}`;
    else if (typeof value === "object" && value !== null) {
      const members: unknown[] = Array.isArray(value) ? value : Object.values(value);
      queue.push(...members.slice(0, MAX_VALUES - queue.length));
    }
  }
  return copyOf(text.slice(0, ARGUMENTS_LIMIT));
}

function questionIn(reply: string): string | undefined {
  const end = reply.slice(-QUESTION_LIMIT);
  const mark = end.lastIndexOf("?");
  return mark === -1
    ? undefined
    : copyOf(
        end
          .slice(0, mark)
          .split(/[.!]\s/)
          .at(-1) ?? "",
      );
}
