import type { CallStep, ResultStep, Step, StepId } from "../measure/exchange.js";
import type { Tool } from "../measure/tool.js";
import { isAnswer, runsOf } from "./history.js";
import { isUnique } from "./identity.js";
import { isObject, parse, stringify, textOf } from "./json.js";
import { isSortedByName, ownMode, queryOf, type SearchTools, toolsInText } from "./own-search.js";
import { type CallItem, type Item, isAction, type ResultItem } from "./reader.js";
import type { ToolList } from "./tool-list.js";
import type { Revealed } from "./versions.js";

/** Frameworks slip invented calls in after the real ones, so the newest results are not always the last. */
const RUNS_OF_RESULTS = 3;
/** A longer result is neither empty nor a bare error, and is not worth parsing. */
const SHORT_RESULT = 2000;

export interface StepContext {
  /** The request's tools, and then any other list that defines some. */
  lists: [ToolList, ...ToolList[]];
  searchTools: SearchTools;
  /** Returns what may be kept of a piece of text: nothing, unless the app asked for it. */
  keep: (text: () => string | undefined) => string | undefined;
}

export function scoped({ lists }: StepContext, tool: Tool): Tool {
  return lists[0].scope(tool, lists);
}

function idOf({ id, itemId }: StepId): StepId {
  return isUnique(id) || itemId === undefined ? { id } : { id, itemId };
}

/** What a response's items come to. */
export function stepsOf(items: Item[], context: StepContext): Step[] {
  return items.flatMap((item): Step[] => {
    if (item.type === "result") return [resultStep(item, undefined, context)];
    if (!isAction(item)) return [];
    if (item.type === "call" && !isOwnSearch(item, context)) {
      // An id such as `call_0` may have been a search's last time.
      context.searchTools.callIds.delete(item.id);
      return [callStep(item, context)];
    }
    if (item.type === "call") context.searchTools.callIds.add(item.id);
    const mode = item.type === "search" && item.mode !== "custom" ? item.mode : ownMode(item.input);
    return [{ type: "search", ...idOf(item), mode, query: context.keep(() => queryOf(item.input)) }];
  });
}

function isOwnSearch(call: CallItem, context: StepContext): boolean {
  return !call.builtin && context.searchTools.has(scoped(context, call.tool), context.lists[0]);
}

function callStep(item: CallItem, context: StepContext): CallStep {
  const { input, builtin, caller } = item;
  const tool = scoped(context, item.tool);
  const definer = context.lists.find((list) => list.find(tool));
  const invalid = !builtin && (input === undefined || definer?.accepts(tool, input) === false);
  return {
    type: "call",
    ...idOf(item),
    tool,
    builtin: builtin || undefined,
    fromCode: caller !== undefined || undefined,
    invalidArguments: invalid || undefined,
    arguments: builtin ? undefined : context.keep(() => (typeof input === "string" ? input : stringify(input))),
  };
}

/** Each result of a history that the app wrote, with the call that it answers. */
function* answers(items: Item[]): Generator<[ResultItem, CallItem | undefined]> {
  const calls = new Map<string, CallItem>();
  for (const item of items) {
    if (item.type === "call") calls.set(item.id, item);
    else if (item.type === "result" && !item.hosted) yield [item, calls.get(item.id)];
  }
}

export function learnSearchTools(items: Item[], context: StepContext): void {
  for (const [result, call] of answers(items)) {
    if (call && result.found) context.searchTools.learn(scoped(context, call.tool));
  }
}

export function revealedBy(items: Item[], context: StepContext): Revealed {
  const plain = [...answers(items)].filter(([result, call]) => call && !result.found && isOwnSearch(call, context));
  const referenced = items.flatMap((item) => (item.type === "result" ? (item.found ?? []) : []));
  return {
    named: plain.flatMap(([result, call]) => foundBy(result, call, context) ?? []),
    referenced: referenced.map((tool) => scoped(context, tool)),
  };
}

/** The latest results among a turn's items. Where ids repeat, the last result of an id is the new one. */
export function latestResults(items: Item[], context: StepContext): ResultStep[] {
  const runs = runsOf(items).filter((run) => run.some(isAnswer));
  const recent = new Set(runs.slice(-RUNS_OF_RESULTS).flat());
  const latest = new Map(
    [...answers(items)].filter(([result]) => recent.has(result)).map((pair) => [pair[0].id, pair]),
  );
  return [...latest.values()].map(([result, call]) => resultStep(result, call, context));
}

function foundBy(result: ResultItem, call: CallItem | undefined, context: StepContext): Tool[] | undefined {
  const isSearch = call ? isOwnSearch(call, context) : context.searchTools.callIds.has(result.id);
  const found = result.found ?? (isSearch ? toolsInText(textOf(result.content), context.lists) : undefined);
  return found?.map((tool) => scoped(context, tool));
}

function resultStep(result: ResultItem, call: CallItem | undefined, context: StepContext): ResultStep {
  const found = foundBy(result, call, context);
  const shape = shapeOf(result.content);
  const error = result.error ?? (shape === "error" && !found?.length ? "error" : undefined);
  const step: ResultStep = { type: "result", ...idOf(call ?? result), tool: call && scoped(context, call.tool), error };
  if (!found) return { ...step, empty: shape === "empty" || undefined };
  return {
    ...step,
    found,
    unordered: result.unordered || (!result.hosted && isSortedByName(found)) || undefined,
    search: call && { mode: ownMode(call.input), query: context.keep(() => queryOf(call.input)) },
  };
}

/** Only Anthropic's format has a flag for a failed tool; elsewhere the result itself has to say so. */
function shapeOf(content: unknown): "empty" | "error" | undefined {
  const isText = Array.isArray(content)
    ? content.every((part) => isObject(part) && "text" in part)
    : !isObject(content);
  const text = textOf(content);
  if (!isText || text.length > SHORT_RESULT) return undefined;
  if (/^\s*error\b\s*[:-]/i.test(text)) return "error";
  const json = text.trim() === "" ? null : parse(text);
  if (isObject(json) && (json.error || json.isError === true)) return "error";
  const values = typeof json === "object" && json !== null ? Object.values(json) : [json];
  return values.every((value) => value === null || (Array.isArray(value) && value.length === 0)) ? "empty" : undefined;
}
