import { mark } from "../measure/lineage.js";
import { type Tool, ToolSet, toolId } from "../measure/tool.js";
import { digest, isUnique } from "./identity.js";
import type { Item } from "./reader.js";

/** Enough to tell conversations apart, and few enough to survive a window that slides over old messages. */
const MESSAGES_HASHED = 3;
const CHARACTERS_HASHED = 256;
const MAX_MARKS_FOLLOWED = 6;

export interface HumanTurn {
  /** Absent where the history starts in mid-turn. */
  text?: string;
  /** A hash of the latest human messages up to this one. */
  hash: string;
  /** What followed the human message. */
  items: Item[];
}

/** Written by the app or its user, rather than by the model or the provider. */
function isFromApp(item: Item): boolean {
  if (item.type === "result") return !item.hosted;
  return item.type === "human" || item.type === "approval" || item.type === "load" || item.type === "unload";
}

function isAnswer(item: Item): boolean {
  return item.type === "approval" || (item.type === "result" && !item.hosted);
}

/** Runs of items from one side: the app's, then the model's, and so on. */
export function runsOf(items: Item[]): Item[][] {
  const runs: Item[][] = [];
  let side: boolean | undefined;
  for (const item of items) {
    if (isFromApp(item) !== side) runs.push([]);
    side = isFromApp(item);
    runs.at(-1)?.push(item);
  }
  return runs;
}

/** Frameworks join, split and trim text when they send it back, so white space is left out. */
function gist(text: string): string {
  const squeeze = (part: string): string => part.replace(/\s+/g, "");
  const margin = 8 * CHARACTERS_HASHED;
  return (
    squeeze(text.slice(0, margin)).slice(0, CHARACTERS_HASHED) + squeeze(text.slice(-margin)).slice(-CHARACTERS_HASHED)
  );
}

/** The last two turns of a history. `salt` keeps the hashes of different agents and conversations apart. */
export function lastTurns(items: Item[], salt: string): { current: HumanTurn; earlier?: HumanTurn } {
  const turns: Omit<HumanTurn, "hash">[] = [{ items: [] }];
  for (const run of runsOf(items)) {
    const said = run.filter((item) => item.type === "human");
    // Text sent along with tool results continues the turn.
    if (said.length > 0 && !run.some(isAnswer))
      turns.push({ text: said.map(({ text }) => text).join("\n"), items: [] });
    for (const item of run) if (item.type !== "human") turns.at(-1)?.items.push(item);
  }
  const hashed = (list: typeof turns): HumanTurn => {
    const said = list.flatMap(({ text }) => text ?? []).slice(-MESSAGES_HASHED);
    return { items: [], ...list.at(-1), hash: digest(JSON.stringify([salt, ...said.map(gist)])) };
  };
  return { current: hashed(turns), earlier: turns.length > 1 ? hashed(turns.slice(0, -1)) : undefined };
}

/** A human message that the model has not acted on yet. Text after it is a prefill, and changes nothing. */
export function isOpening({ text, items }: HumanTurn): boolean {
  const acts = ["call", "search", "result", "approval", "reference", "compaction"];
  return text !== undefined && !items.some((item) => acts.includes(item.type));
}

/**
 * The marks of what a model wrote, in order. A response offers them, and the next request finds it by the same
 * marks in its history: by an id where that is unique, else by a hash of the reply and the messages before it.
 */
export function marksOf(items: Item[], history: string): string[] {
  const hashed = (...parts: string[]): string => mark("history", digest(JSON.stringify(parts)));
  return items.flatMap((item): string[] => {
    if (item.type === "compaction") return [hashed(gist(item.text))];
    if (item.type === "reply" || item.type === "reference" || isAnswer(item)) {
      return "id" in item && isUnique(item.id) ? [mark("id", item.id)] : [];
    }
    if (item.type !== "call" && item.type !== "search") return [];
    const ids = [...new Set([item.itemId, item.id])].filter(isUnique).map((id) => mark("id", id));
    return isUnique(item.id) ? ids : [hashed(history, item.id, item.type === "call" ? toolId(item.tool) : ""), ...ids];
  });
}

/** The mark of the text that ends a turn, which is all that a reply with no call leaves in the history. */
export function replyMarks(items: Item[], history: string): string[] {
  const closing = items.slice(items.findLastIndex((item) => item.type === "call" || item.type === "search") + 1);
  const text = closing.map((item) => (item.type === "reply" ? item.text : "")).join("");
  return text.trim() === "" ? [] : [mark("history", digest(JSON.stringify([history, gist(text)])))];
}

/** The marks that a turn's history holds, latest first. Those past the first stand in for lost or invented ones. */
export function marksToFollow({ items, hash }: HumanTurn): string[] {
  const latest = marksOf(items.slice(-8 * MAX_MARKS_FOLLOWED), hash).reverse();
  return [...new Set(latest)].slice(0, MAX_MARKS_FOLLOWED);
}

/** Which deferred tools a history makes callable, and which tools it takes away. */
export function loadedBy(items: Item[], scope: (tool: Tool) => Tool): { loaded: Tool[]; removed: Tool[] } {
  const loaded = new ToolSet();
  const removed = new ToolSet();
  for (const item of sinceCompaction(items)) {
    const tools =
      item.type === "load" || item.type === "unload" ? item.tools : item.type === "result" ? item.found : [];
    const [gains, loses] = item.type === "unload" ? [removed, loaded] : [loaded, removed];
    for (const tool of (tools ?? []).map(scope)) {
      gains.add(tool);
      loses.delete(tool);
    }
  }
  return { loaded: [...loaded], removed: [...removed] };
}

/** A search replayed without its output may or may not have left tools loaded. */
export function replaysSearchAlone(items: Item[]): boolean {
  const answered = new Set(items.flatMap((item) => (item.type === "result" && item.found ? [item.id] : [])));
  return sinceCompaction(items).some((item) => item.type === "search" && !answered.has(item.id));
}

function sinceCompaction(items: Item[]): Item[] {
  return items.slice(items.findLastIndex((item) => item.type === "compaction") + 1);
}
