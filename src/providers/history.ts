import { flatMap } from "../measure/collections.js";
import { type Tool, ToolSet } from "../measure/tool.js";
import { type Hash, hashOf } from "./gist.js";
import type { Item } from "./reader.js";

/** Enough to tell conversations apart, and few enough to survive a window that slides over old messages. */
const MESSAGES_HASHED = 3;
/** Enough for the hashes of the last two turns, and for inference. */
const TURNS_READ = 4;
const ACTS = new Set<Item["type"]>(["call", "search", "result", "approval", "reference", "compaction"]);

export interface HumanTurn {
  /** Absent where the history starts in mid-turn, or has only a system prompt. */
  text?: string;
  /** Of the latest human messages up to this one. */
  hash: Hash;
  /** What followed the human message. */
  items: Item[];
}

export interface LastTurns {
  current: HumanTurn;
  earlier?: HumanTurn;
  /** The last few, oldest first. One with no text is what came before any human message. */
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

/** Runs of items from one side, the app's or the model's. The latest come first, so that a long history is not walked. */
function* runsBack(items: Item[]): Generator<Item[]> {
  for (let end = items.length, start = end - 1; start >= 0; start--) {
    const [before, first] = [items[start - 1], items[start]];
    if (before && first && isFromApp(before) === isFromApp(first)) continue;
    yield items.slice(start, end);
    end = start;
  }
}

/** The last `count` runs that `fits`, oldest first. */
export function lastRuns(items: Item[], count: number, fits?: (run: Item[]) => boolean): Item[][] {
  const runs: Item[][] = [];
  for (const run of runsBack(items)) if ((!fits || fits(run)) && runs.push(run) === count) break;
  return runs.reverse();
}

/** `salt` keeps the hashes of different agents and conversations apart. */
export function lastTurns(items: Item[], salt: string): LastTurns {
  const all: LastTurns["all"] = [];
  const spoken = (from: number, to: number): Item[] => items.slice(from, to).filter((item) => item.type !== "human");
  let [start, end] = [items.length, items.length];
  for (const run of runsBack(items)) {
    start -= run.length;
    const said = run.filter((item) => item.type === "human");
    // Text sent along with tool results continues the turn.
    if (said.length === 0 || run.some(isAnswer)) continue;
    all.unshift({ text: said.map(({ text }) => text).join("\n"), items: spoken(start, end) });
    end = start;
    if (all.length === TURNS_READ) break;
  }
  if (all.length < TURNS_READ) all.unshift({ items: spoken(0, end) });

  const texts = flatMap(all, ({ text }) => (text === undefined ? [] : [text]));
  const turnAt = (back: number): HumanTurn => {
    const { text, items: own = [] } = all.at(-1 - back) ?? {};
    const said = texts.slice(0, texts.length - back).slice(-MESSAGES_HASHED);
    return { text, items: own, hash: hashOf(said, salt) };
  };
  return { current: turnAt(0), earlier: all.length > 1 ? turnAt(1) : undefined, all };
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
    for (const tool of tools) {
      if (from.size > 0) from.delete(scope(tool));
      to.add(scope(tool));
    }
  };
  for (const item of sinceCompaction(items)) {
    if (item.type === "unload") move(item.tools, loaded, removed);
    else if (item.type === "load") move(item.tools, removed, loaded);
    else if (item.type === "result" && item.found) move(item.found, removed, loaded);
  }
  return { loaded: [...loaded], removed: [...removed] };
}

/** A search replayed without its output may or may not have left tools loaded. */
export function replaysSearchAlone(items: Item[]): boolean {
  const answered = new Set<string>();
  for (const item of items) if (item.type === "result" && item.found) answered.add(item.id);
  return sinceCompaction(items).some((item) => item.type === "search" && !answered.has(item.id));
}

export function sinceCompaction(items: Item[]): Item[] {
  return items.slice(items.findLastIndex((item) => item.type === "compaction") + 1);
}
