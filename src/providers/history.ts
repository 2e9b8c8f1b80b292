import { type Tool, ToolSet } from "../measure/tool.js";
import { digest } from "./identity.js";
import type { Item } from "./reader.js";

/** Enough to tell conversations apart, and few enough to survive a window that slides over old messages. */
const MESSAGES_HASHED = 3;
const CHARACTERS_HASHED = 256;
const ACTS = new Set<Item["type"]>(["call", "search", "result", "approval", "reference", "compaction"]);

export interface HumanTurn {
  /** Absent where the history starts in mid-turn, or has only a system prompt. */
  text?: string;
  /** A hash of the latest human messages up to this one. */
  hash: string;
  /** What followed the human message. */
  items: Item[];
}

export interface LastTurns {
  current: HumanTurn;
  earlier?: HumanTurn;
  /** Oldest first. The first is what came before any human message. */
  all: Omit<HumanTurn, "hash">[];
}

/** The app's answer to something that the model asked for. */
export function isAnswer(item: Item): boolean {
  return item.type === "approval" || (item.type === "result" && !item.hosted);
}

/** Written by the app or its user, rather than by the model or the provider. */
export function isFromApp(item: Item): boolean {
  return isAnswer(item) || item.type === "human" || item.type === "load" || item.type === "unload";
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

/** The two ends of a text. Frameworks join, split and trim text when they send it back, so white space is left out. */
export function gist(text: string): string {
  const margin = 8 * CHARACTERS_HASHED;
  const start = text.slice(0, margin).replace(/\s+/g, "");
  const end = text.slice(-margin).replace(/\s+/g, "");
  return start.slice(0, CHARACTERS_HASHED) + end.slice(-CHARACTERS_HASHED);
}

/** `salt` keeps the hashes of different agents and conversations apart. */
export function lastTurns(items: Item[], salt: string): LastTurns {
  const turns: Omit<HumanTurn, "hash">[] = [{ items: [] }];
  for (const run of runsOf(items)) {
    const said = run.flatMap((item) => (item.type === "human" ? [item.text] : []));
    // Text sent along with tool results continues the turn.
    if (said.length > 0 && !run.some(isAnswer)) turns.push({ text: said.join("\n"), items: [] });
    for (const item of run) if (item.type !== "human") turns.at(-1)?.items.push(item);
  }
  const lastOf = (list: typeof turns): HumanTurn => {
    const said = list.flatMap(({ text }) => text ?? []).slice(-MESSAGES_HASHED);
    return { items: [], ...list.at(-1), hash: digest(JSON.stringify([salt, ...said.map(gist)])) };
  };
  return { current: lastOf(turns), earlier: turns.length > 1 ? lastOf(turns.slice(0, -1)) : undefined, all: turns };
}

/** Text alone does not count: after a human message it is a prefill. */
export function wasActedOn({ items }: HumanTurn): boolean {
  return items.some((item) => ACTS.has(item.type));
}

/** Which deferred tools a history makes callable, and which tools it takes away. */
export function loadedBy(items: Item[], scope: (tool: Tool) => Tool): { loaded: Tool[]; removed: Tool[] } {
  const loaded = new ToolSet();
  const removed = new ToolSet();
  const move = (tools: Tool[], from: ToolSet, to: ToolSet): void => {
    for (const tool of tools.map(scope)) {
      from.delete(tool);
      to.add(tool);
    }
  };
  for (const item of sinceCompaction(items)) {
    if (item.type === "unload") move(item.tools, loaded, removed);
    else if (item.type === "load") move(item.tools, removed, loaded);
    else if (item.type === "result") move(item.found ?? [], removed, loaded);
  }
  return { loaded: [...loaded], removed: [...removed] };
}

/** A search replayed without its output may or may not have left tools loaded. */
export function replaysSearchAlone(items: Item[]): boolean {
  const answered = new Set(items.flatMap((item) => (item.type === "result" && item.found ? [item.id] : [])));
  return sinceCompaction(items).some((item) => item.type === "search" && !answered.has(item.id));
}

export function sinceCompaction(items: Item[]): Item[] {
  return items.slice(items.findLastIndex((item) => item.type === "compaction") + 1);
}
