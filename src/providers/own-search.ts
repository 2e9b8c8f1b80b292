import { isDefined } from "../measure/collections.js";
import type { SearchMode } from "../measure/exchange.js";
import { compareText } from "../measure/order.js";
import { type Tool, toolId } from "../measure/tool.js";
import { toolOf } from "./identity.js";
import { array, isObject, object, parse, string, stringify } from "./json.js";
import { Recent } from "./recent.js";
import type { ToolList } from "./tool-list.js";

const USUAL_NAMES = ["ToolSearch", "tool_search", "search_tools"];
const MAX_LEARNED = 100;
const MAX_CALL_IDS = 10_000;
const SAYS_NONE = /^\s*$|^\s*no\b|\b(?:not|nothing) found\b|\bno (?:\w+ )?(?:tools?|results?|match(?:es)?)\b/i;
/** A longer answer is a list in prose, whatever words it holds. */
const SHORT_ANSWER = 500;
/** Keys under which a result repeats what was asked. */
const ECHO = /quer|keyword|term|pattern|filter/i;
/** Five results fall in alphabetical order by chance once in 120 searches. */
const SORTED_FROM = 5;

/** Which ordinary functions are the app's own tool search. An empty search looks like any other result. */
export class SearchTools {
  readonly #declared: Set<string>;
  readonly #learned = new Recent<string>(MAX_LEARNED);
  /** Where the provider holds the history, a result comes without its call, and only its id gives it away. */
  readonly callIds = new Recent<string>(MAX_CALL_IDS);

  constructor(declared: readonly string[]) {
    this.#declared = new Set(declared);
  }

  /** A tool that returned references to tools is a search tool from then on. */
  learn(tool: Tool): void {
    this.#learned.add(toolId(tool));
  }

  has(tool: Tool, list: ToolList): boolean {
    const id = toolId(tool);
    if (this.#declared.has(id) || this.#declared.has(tool.name) || this.#learned.has(id)) return true;
    return list.defers && USUAL_NAMES.includes(id);
  }

  anyIn(list: ToolList): boolean {
    const names = [...this.#declared, ...this.#learned, ...(list.defers ? USUAL_NAMES : [])];
    const offered = names.flatMap((name) => list.find(list.scope({ name }, [])) ?? []);
    return list.ownSearch || offered.some(({ kind }) => kind !== "search");
  }
}

export function queryOf(input: unknown): string | undefined {
  if (typeof input === "string") return input;
  return string(object(input).query) ?? string(object(input).pattern) ?? stringify(input);
}

export function ownMode(input: unknown): SearchMode {
  return string(object(input).query)?.trimStart().startsWith("select:") ? "name" : "custom";
}

export function isSortedByName(tools: Tool[]): boolean {
  const names = tools.map(toolId);
  return names.length >= SORTED_FROM && names.every((name, index) => compareText(names[index - 1] ?? "", name) <= 0);
}

/** The tools in the text that the app's own search returned, or `undefined` if that cannot be told. */
export function toolsInText(text: string, lists: [ToolList, ...ToolList[]]): Tool[] | undefined {
  const [list] = lists;
  const tools = entriesOf(parse(text))?.map(toolIn);
  if (tools?.every(isDefined)) return tools;
  const listed = tools ? [] : namesListedIn(text, (name) => lists.some((each) => each.find({ name })));
  if (listed.length > 0) return listed.map((name) => toolOf(name));
  // Where tools are deferred only a reference can load one, so any other answer found nothing.
  return list.defers || (!tools && text.length <= SHORT_ANSWER && SAYS_NONE.test(text)) ? [] : undefined;
}

/**
 * Plain text lists tools one to a line, perhaps with a description after each, or on one line with commas. A name
 * within a sentence is no result. Where none is known, only a list of nothing but identifiers is believed.
 */
function namesListedIn(text: string, isKnown: (name: string) => boolean): string[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== "");
  const [only = ""] = lines;
  const firstWord = (entry: string): string => /^[\s*`"'-]*(?:\d+[.)]\s+[*`]*)?([\w-]*)/.exec(entry)?.[1] ?? "";
  const inline = lines.length === 1 && (!isKnown(firstWord(only)) || /^[^:]*,/.test(only));
  if (inline && SAYS_NONE.test(only.slice(0, SHORT_ANSWER))) return [];
  const entries = inline ? only.slice(only.indexOf(":") + 1).split(",") : lines;
  const bare = entries.every((entry) => /^[\w-]+$/.test(entry.trim()) && /\w_+\w/.test(entry));
  return [...new Set(entries.map(firstWord))].filter((name) => bare || isKnown(name));
}

/** Of several lists in an answer, the one of objects is the results. */
function entriesOf(json: unknown): unknown[] | undefined {
  if (Array.isArray(json)) return array(json);
  const lists = Object.entries(object(json)).flatMap(([key, value]) =>
    Array.isArray(value) && !ECHO.test(key) ? [array(value)] : [],
  );
  return lists.find((each) => each.some(isObject)) ?? lists.find((each) => each.length > 0) ?? lists[0];
}

function toolIn(entry: unknown): Tool | undefined {
  const { name, tool_name, toolName, function: definition } = object(entry);
  const named = [entry, name, tool_name, toolName, object(definition).name].find(string);
  return named === undefined ? undefined : toolOf(named);
}
