import { uniqueBy } from "../measure/collections.js";
import type { SearchInput, SearchMode } from "../measure/exchange.js";
import { type Tool, toolId } from "../measure/tool.js";
import { type StepContext, scoped } from "./context.js";
import { isObject, object, string, stringify } from "./json.js";

const SELECT = "select:";
const BY_NAME = ["names", "tool_names", "toolNames", "function_names"];
const CHARACTERS_SCANNED = 1000;
const MAX_NAMED = 10;
/** A plain word in a query is no tool's name, though a tool be called `search` or `weather`. */
const IDENTIFIER = /\w[_.-]+\w|[a-z][A-Z]/;

/** What a search asked for. `custom` becomes `name` where it asked for tools by name. */
export function searchInput(input: unknown, given: SearchMode, context: StepContext): SearchInput {
  const plain = typeof input === "string" ? input : (string(object(input).query) ?? string(object(input).pattern));
  const query = plain ?? stringify(input);
  const selects = plain?.trimStart().startsWith(SELECT) === true;
  const byName = selects || (plain === undefined && BY_NAME.some((key) => Array.isArray(object(input)[key])));
  const hasMore = plain !== undefined && isObject(input) && Object.keys(input).length > 1;
  const named = namedIn(query ?? "", selects, context);
  return {
    mode: given === "custom" && byName ? "name" : given,
    query: context.keep(() => query),
    arguments: hasMore ? context.keep(() => stringify(input)) : undefined,
    named: named.length > 0 ? named : undefined,
  };
}

/** These are kept without `captureText` too, so a word counts only if it is sure to be the name of a tool. */
function namedIn(query: string, selects: boolean, context: StepContext): Tool[] {
  const text = query.slice(selects ? query.indexOf(SELECT) + SELECT.length : 0, CHARACTERS_SCANNED);
  if (!selects && !IDENTIFIER.test(text)) return [];
  const selected = (word: string): boolean => selects && text.split(",").some((entry) => entry.trim() === word);
  const tools = (text.match(/\w(?:[\w.-]{0,126}\w)?/g) ?? []).flatMap((name) => {
    if (!selected(name) && !IDENTIFIER.test(name)) return [];
    const tool = scoped(context, { name });
    return selected(name) || /^mcp__.+__./.test(name) || context.everListed(tool) ? [tool] : [];
  });
  return uniqueBy(tools, toolId).slice(0, MAX_NAMED);
}
