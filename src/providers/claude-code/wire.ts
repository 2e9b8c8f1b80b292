import type { Exchange } from "../../measure/exchange.js";
import { type Json, object, objects, parse, string, textOf } from "../json.js";
import type { Item, Offer, WireRequest } from "../reader.js";
import { ToolList } from "../tool-list.js";
import { isSearch, listed, PLACEHOLDER, SEARCH_TOOLS } from "./inventory.js";
import { deferredIn, remindersIn, splitReminders } from "./reminders.js";
import { INTERRUPTION, SUMMARY, speechOfText } from "./speech.js";

const SIGNATURE = /^(?:x-anthropic-billing-header: cc_|You are Claude Code\b|You are a Claude agent, built on)/;
/** Calls that Claude Code makes for itself, on the conversation's history and with its tools. */
const CHORE =
  /^(?:\[SUGGESTION MODE|(?:CRITICAL: Respond with TEXT ONLY[^]{0,1000})?Your task is to create a detailed summary of)/;
const defined = new WeakMap<ToolList, ToolList>();

export interface Reread {
  request: WireRequest;
  /** The tools whose definitions were sent, and then all by name, if they were announced. */
  lists: [ToolList, ...ToolList[]];
  /** What takes the place of the exchange's own fields. */
  facts?: Pick<Exchange, "version" | "order" | "listing" | "ownSearch">;
}

/**
 * Claude Code's Messages requests mislead when read plainly: deferred tools are named only in reminders, the harness
 * speaks in the user's role, and some calls are its own. This rereads one. Any other client's stays as it is.
 */
export function rereadClaudeCode(body: Json, request: WireRequest, list: ToolList): Reread {
  const system = typeof body.system === "string" ? [{ text: body.system }] : objects(body.system);
  if (!system.slice(0, 2).some(({ text }) => typeof text === "string" && SIGNATURE.test(text)))
    return { request, lists: [list] };

  const reminders = remindersIn(objects(body.messages));
  const items = conversationIn(request.items);
  const last = items.at(-1);
  const { tools } = list.catalogue;
  const isChore = (tools.length === 0 && reminders.length === 0) || (last?.type === "human" && CHORE.test(last.text));
  const reread = { ...request, items, foreign: isChore || request.foreign };

  // The first versions that searched named the deferred tools in the search tool's description.
  const searcher = tools.find(isSearch);
  const deferred = searcher && deferredIn([string(definitionOf(searcher, list).description) ?? "", ...reminders]);
  if (!deferred) return { request: reread, lists: [asMeant(list)], facts: searcher && { ownSearch: true } };
  const atHand = tools.filter((tool) => !tool.deferred).map(({ name }) => name);
  const { list: named, version } = listed({ atHand, deferred });
  const facts = { version, order: undefined, listing: "complete", ownSearch: true } as const;
  return { request: reread, lists: [asMeant(list), named], facts };
}

/** The items, less all that the harness said in the user's role. */
function conversationIn(items: Item[]): Item[] {
  let interrupted = false;
  return items.flatMap((item, index): Item[] => {
    if (item.type === "result" && !item.found) return [{ ...item, content: withoutReminders(item.content) }];
    if (item.type !== "human") return [item];
    const { words } = splitReminders(item.text);
    if (words.startsWith(SUMMARY)) return [{ type: "compaction", text: words }];
    interrupted ||= words.startsWith(INTERRUPTION);
    const speech = speechOfText(item.text);
    const next = items[index + 1];
    const ranLocally = speech === "command" && next?.type === "human" && speechOfText(next.text) === "output";
    if (speech === "note" || speech === "output" || ranLocally) return [];
    // After an interruption a prompt comes in one message with the last results, and opens a turn all the same.
    const gap: Item[] = interrupted ? [{ type: "reply", text: "" }] : [];
    interrupted = false;
    return [...gap, { type: "human", text: words }];
  });
}

function withoutReminders(content: unknown): unknown {
  if (typeof content === "string") return splitReminders(content).words;
  if (!Array.isArray(content)) return content;
  return objects(content).map((part) => ("text" in part ? { text: splitReminders(textOf([part])).words } : part));
}

function definitionOf({ hash }: { hash: string }, list: ToolList): Json {
  return object(parse(list.definitions.get(hash) ?? ""));
}

/** Neither the placeholder nor the search is a tool of the catalogue. */
function asMeant(list: ToolList): ToolList {
  if (![PLACEHOLDER, ...SEARCH_TOOLS].some((name) => list.find({ name }))) return list;
  let rest = defined.get(list);
  if (rest) return rest;
  const offers = list.catalogue.tools.map(({ name, server, hash, deferred = false, kind }): Offer => {
    const { description, schema } = definitionOf({ hash }, list);
    return { name, server, deferred, kind: isSearch({ name }) ? "search" : kind, description, schema };
  });
  rest = new ToolList(
    offers.filter(({ name }) => name !== PLACEHOLDER),
    "request",
  );
  defined.set(list, rest);
  return rest;
}
