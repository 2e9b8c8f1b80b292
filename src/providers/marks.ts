/**
 * A response offers marks, and the next request finds it by working out the same marks from its history: an id where
 * that is unique, else a hash of what the model wrote and of what came before it.
 */
import { flatMap } from "../measure/collections.js";
import { isShared, mark } from "../measure/lineage.js";
import { toolId } from "../measure/tool.js";
import { gist, type Hash, hashOf } from "./gist.js";
import { type HumanTurn, isAnswer, isFromApp, type LastTurns, lastRuns } from "./history.js";
import { digest, isUnique } from "./identity.js";
import { stringify, textOf } from "./json.js";
import { type Item, isAction, type WireRequest } from "./reader.js";

const MAX_FOLLOWED = 6;
/** Back to the reply before the last human message, or over the last two rounds of calls. */
const RUNS_IN_LEAD = 4;

/** What a request adds to the marks of its response. */
export interface Setting {
  /** Of the latest human messages. */
  history: Hash;
  /** Of the last few things said on both sides. */
  lead: Hash;
}

function hashed(...parts: string[]): string {
  return mark("history", digest(JSON.stringify(parts)));
}

function idMarks(...ids: (string | undefined)[]): string[] {
  return flatMap([...new Set(ids)], (id) => (id !== undefined && isUnique(id) ? [mark("id", id)] : []));
}

/** The marks of each item, in order. */
export function itemMarks(items: Item[], history: Hash): string[] {
  return flatMap(items, (item) => {
    if (item.type === "compaction") return [hashed(gist(item.text))];
    if (!isAction(item)) {
      const names = item.type === "reply" || item.type === "reference" || isAnswer(item);
      return names && "id" in item ? idMarks(item.id) : [];
    }
    const ids = idMarks(item.itemId, item.id);
    return isUnique(item.id)
      ? ids
      : [hashed(history(), item.id, item.type === "call" ? toolId(item.tool) : ""), ...ids];
  });
}

function replyIn(items: Item[]): string {
  return items.map((item) => (item.type === "reply" ? item.text : "")).join("");
}

/** The mark of the text that ends a reply, which is all that one with no call leaves in the history. */
export function replyMarks(items: Item[], history: Hash): string[] {
  const text = replyIn(items.slice(items.findLastIndex(isAction) + 1));
  return text.trim() === "" ? [] : [hashed(history(), gist(text))];
}

/** What a run says, without its ids, which frameworks make up where a host gives none. */
function substanceOf(run: Item[]): string[] {
  const parts = flatMap(run, (item) => {
    if (item.type === "human") return [item.text];
    if (item.type === "result") return [textOf(item.content)];
    if (!isAction(item)) return [];
    return [item.type === "call" ? toolId(item.tool) : "", stringify(item.input) ?? ""];
  });
  return [replyIn(run), ...parts];
}

export function leadOf(items: Item[]): Hash {
  return hashOf(lastRuns(items, RUNS_IN_LEAD).map(substanceOf));
}

/**
 * Tells apart conversations that share their human messages and their `call_0`, but is lost if history is edited.
 * The second mark leaves the ids out, for a framework that replaces them.
 */
function exactPair(reply: Item[], { history, lead }: Setting): [withIds: string, withoutIds: string] {
  const parts = [history(), lead(), ...substanceOf(reply).map(gist)];
  return [hashed(...parts, ...reply.filter(isAction).map(({ id }) => id)), hashed(...parts)];
}

/** The last resort, for Anthropic's call ids only: they are meant to be unique, however plain a gateway makes them. */
function plainIdMarks(items: Item[]): string[] {
  return items.filter(hasPlainId).map(({ id }) => hashed(id));
}

function hasPlainId(item: Item): item is Item & { id: string } {
  const id = (isAction(item) || isAnswer(item)) && "id" in item ? item.id : undefined;
  return id?.startsWith("toolu_") === true && !isUnique(id);
}

export function exactMarks(reply: Item[], setting: Setting): string[] {
  const weak = reply.some((item) => isAction(item) && !isUnique(item.id));
  return weak ? [...exactPair(reply, setting), ...plainIdMarks(reply)] : [];
}

/** Those past the first stand in for marks that were lost, and for calls that a framework invented. */
function latestMarks({ items, hash }: HumanTurn): string[] {
  const latestFirst = itemMarks(items.slice(-8 * MAX_FOLLOWED), hash).reverse();
  return [...new Set(latestFirst)].slice(0, MAX_FOLLOWED);
}

function marksOfTurnBefore(earlier: HumanTurn | undefined): string[] {
  return earlier ? [...replyMarks(earlier.items, earlier.hash), ...latestMarks(earlier)] : [];
}

function marksOfTurnSoFar(items: Item[], current: HumanTurn): string[] {
  const end = items.findLastIndex((item) => !isFromApp(item)) + 1;
  const [reply = []] = lastRuns(items.slice(0, end), 1);
  if (!reply.some(isAction)) return [...replyMarks(reply, current.hash), ...latestMarks(current)];
  const [withIds, withoutIds] = exactPair(reply, {
    history: current.hash,
    lead: leadOf(items.slice(0, end - reply.length)),
  });
  return [...new Set([withIds, ...itemMarks(reply, current.hash).slice(-1), withoutIds, ...latestMarks(current)])];
}

/** The marks that would identify the exchange before a request, the best first. */
export function marksToFollow(request: WireRequest, { current, earlier }: LastTurns, opens: boolean): string[] {
  const { items, previousResponse, thread } = request;
  if (previousResponse !== undefined) return [mark("id", previousResponse)];
  const marks = opens
    ? marksOfTurnBefore(earlier)
    : [...marksOfTurnSoFar(items, current), ...plainIdMarks(current.items.slice(-8 * MAX_FOLLOWED)).slice(-1)];
  const ids = marks.filter((each) => !isShared(each));
  return [...ids, ...(thread === undefined ? marks.filter(isShared) : [mark("thread", thread)])];
}

/** A response that finishes a search or a program begun in another continues that one, whatever its request says. */
export function marksResumedBy(items: Item[]): string[] {
  const begun = new Set(items.filter(isAction).map(({ id }) => id));
  const finished = flatMap(items, (item) => {
    if (item.type === "result") return [item.id];
    return item.type === "call" && item.caller !== undefined ? [item.caller] : [];
  });
  return idMarks(...finished.filter((id) => !begun.has(id)));
}
