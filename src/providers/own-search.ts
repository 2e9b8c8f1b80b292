import type { SearchMode } from "../measure/exchange.js";
import { compareText } from "../measure/order.js";
import { type Tool, toolId } from "../measure/tool.js";
import { toolOf } from "./identity.js";
import { isObject, object, parse, string } from "./json.js";
import type { ToolList } from "./tool-list.js";

const USUAL_NAMES = ["ToolSearch", "tool_search", "search_tools"];
const MAX_LEARNED = 100;
const MAX_ISSUED = 10_000;
/** Five results fall in alphabetical order by chance once in 120 searches. */
const SORTED_FROM = 5;

/** Which ordinary functions are the app's own tool search. An empty search looks like any other result. */
export class SearchTools {
  readonly #names: Set<string>;
  readonly #issued = new Set<string>();

  constructor(declared: readonly string[]) {
    this.#names = new Set(declared);
  }

  /** A tool that returned references to tools is a search tool from then on. */
  learn(tool: Tool): void {
    if (this.#names.size < MAX_LEARNED) this.#names.add(toolId(tool));
  }

  /** Where the provider holds the history, a result comes without its call, and only its id gives it away. */
  issue(id: string): void {
    this.#issued.add(id);
    if (this.#issued.size > MAX_ISSUED) this.#issued.delete(this.#issued.values().next().value ?? id);
  }

  issued(id: string): boolean {
    return this.#issued.has(id);
  }

  has(tool: Tool, list: ToolList): boolean {
    if (this.#names.has(toolId(tool)) || this.#names.has(tool.name)) return true;
    return list.defers && USUAL_NAMES.includes(tool.name);
  }

  anyIn(list: ToolList): boolean {
    const names = [...this.#names, ...(list.defers ? USUAL_NAMES : [])];
    return list.ownSearch || names.some((name) => list.find({ name }) && list.find({ name })?.kind !== "search");
  }
}

export function queryOf(input: unknown): string | undefined {
  if (typeof input === "string") return input;
  return string(object(input).query) ?? string(object(input).pattern) ?? JSON.stringify(input);
}

export function ownMode(input: unknown): SearchMode {
  return string(object(input).query)?.trimStart().startsWith("select:") ? "name" : "custom";
}

export function isSortedByName(tools: Tool[]): boolean {
  const names = tools.map(toolId);
  return names.length >= SORTED_FROM && names.every((name, index) => compareText(names[index - 1] ?? "", name) <= 0);
}

/** The tools in the text that the app's own search returned, or `undefined` if that cannot be told. */
export function toolsInText(text: string, list: ToolList): Tool[] | undefined {
  const json = parse(text);
  if (typeof json === "object" && json !== null) {
    const lists = (Array.isArray(json) ? [json] : Object.values(json)).filter(Array.isArray);
    // Of several lists, such as the queries and the results, the one of named objects is the results.
    const entries: unknown[] | undefined = lists.find((each) => each.some(isObject)) ?? lists.at(-1);
    const names = entries?.map(
      (entry) => string(entry) ?? string(object(entry).name) ?? string(object(entry).tool_name),
    );
    if (names?.every((name) => name !== undefined)) return names.map((name) => toolOf(name));
  }
  // Where tools are deferred only a reference can load one, so any other answer found nothing.
  return list.defers || /^\s*$|^\s*no\b|\b(?:not|nothing) found\b/i.test(text) ? [] : undefined;
}
