/** Reads the tools out of whatever the app's own search returned. */
import { isDefined, uniqueBy } from "../measure/collections.js";
import { type Tool, toolId } from "../measure/tool.js";
import { toolOf } from "./identity.js";
import { array, isObject, type Json, object, parse, string } from "./json.js";

const MAX_DEPTH = 6;
const NAME_KEYS = ["name", "tool_name", "toolName", "tool", "tool_slug", "slug", "tool_id", "toolId", "id"];
export const SERVER_KEYS = ["server", "server_name", "serverName", "server_label", "server_id", "namespace"];
/** Keys under which an entry holds its tool, beside a score. */
const INNER_KEYS = ["function", "tool", "toolSpec", "definition", "metadata"];
/** Keys under which a result repeats what was asked. */
const ECHO = /quer|keyword|term|pattern|filter/i;
const RESULTS = /tools|results?$|match|hits/i;
const HOLDS_RESULTS = /^(?:structuredContent|(?:found|match|discover|search|relevant|available)\w*(?:tools|results))$/i;
const SAYS_NONE = /^\s*$|^\s*no\b|\b(?:not|nothing) found\b|\bno (?:\w+ )?(?:tools?|results?|match(?:es)?)\b/i;
/** A longer answer is a list in prose, whatever words it holds. */
const SHORT_ANSWER = 500;
const MARKED = /^(#+|[*-]|\d+[.)])\s+[*`]*([\w./-]*\w)/;
const LABELLED = /^[\s*-]*(?:\d+[.)]\s+)?\**(?:tool|name|tool[_ ]name)\**:[\s*`]*([\w./-]*\w)[*`]*\s*$/i;
const IDENTIFIER = /\w[_./]+\w|[a-z][A-Z]/;

export interface Known {
  has: (name: string) => boolean;
  /** Every tool is known, so a name that is not is no tool. */
  complete: boolean;
}

/** `undefined` if they cannot be told. */
export function toolsInText(text: string, known: Known, depth = 0): Tool[] | undefined {
  const whole = parse(text);
  const json = whole === undefined ? jsonLines(text) : whole;
  if (json !== undefined) return toolsIn(json, known, depth);
  const names = namesListedIn(text, known);
  if (names.length > 0) return names.map((name) => toolOf(name));
  return saysNone(text) ? [] : undefined;
}

function saysNone(text: string): boolean {
  return text.length <= SHORT_ANSWER && SAYS_NONE.test(text);
}

/** An MCP server gives a block of text for each entry, and some searches put each in a tag. */
function jsonLines(text: string): unknown[] | undefined {
  if (!/^\s*[{<]/.test(text)) return undefined;
  const entries = text.replace(/<\/?\w+>/g, "\n").split(/(?<=\})\s*\n(?=\{)/);
  const parsed = entries.map(parse);
  return parsed.every(isObject) ? parsed : undefined;
}

function toolsIn(json: unknown, known: Known, depth: number): Tool[] | undefined {
  if (depth > MAX_DEPTH) return undefined;
  if (json === null) return [];
  if (typeof json === "string") return toolsInText(json, known, depth + 1);
  if (Array.isArray(json)) {
    const texts = json.map((part) => (object(part).type === "text" ? string(object(part).text) : undefined));
    if (json.length > 0 && texts.every(isDefined)) return toolsInText(texts.join("\n"), known, depth + 1);
    const entries = json.map((entry) => entryTools(entry, known, depth));
    return entries.every(isDefined) ? uniqueBy(entries.flat(), toolId) : undefined;
  }
  if (!isObject(json)) return undefined;
  if (isDefinition(json)) return entryTools(json, known, depth);
  for (const [key, value] of likeliestFirst(json)) {
    const found = (RESULTS.test(key) ? keysOf(value) : undefined) ?? toolsIn(value, known, depth + 1);
    if (found) return found;
  }
  if (depth === 0 && Object.keys(json).every(known.has)) return Object.keys(json).map((name) => toolOf(name));
  const isMessage = Object.values(json).every((value) => typeof value !== "object" || value === null);
  return isMessage && Object.values(json).some((value) => string(value) && saysNone(String(value))) ? [] : undefined;
}

function isDefinition(json: Json): boolean {
  return (
    string(json.name) !== undefined && json.tools === undefined && ("description" in json || "inputSchema" in json)
  );
}

/** The members of an answer that may be its results. Of several lists, the one of objects is. */
function likeliestFirst(answer: Json): [string, unknown][] {
  const weigh = ([key, value]: [string, unknown]): number => {
    if (ECHO.test(key)) return 0;
    if (key === "structuredContent") return 9;
    if (!Array.isArray(value)) return isObject(value) || RESULTS.test(key) ? 1 : 0;
    const filling = value.some(isObject) ? 2 : Math.min(value.length, 1);
    return 2 + filling + (RESULTS.test(key) ? 3 : 0);
  };
  const members = Object.entries(answer).filter((member) => weigh(member) > 0 && member[1] !== null);
  members.sort((a, b) => weigh(b) - weigh(a));
  // A list that cannot be read must not be passed over for an empty one.
  return Array.isArray(members[0]?.[1]) ? members.slice(0, 1) : members;
}

/** Results as a table from name to definition. */
function keysOf(table: unknown): Tool[] | undefined {
  if (!isObject(table)) return undefined;
  const isTable = Object.values(table).every((value) => isObject(value) || typeof value === "string");
  const names = Object.keys(table);
  return isTable && names.every((name) => IDENTIFIER.test(name)) && !names.some((name) => HOLDS_RESULTS.test(name))
    ? names.map((name) => toolOf(name))
    : undefined;
}

/** An entry is a name, a name with its score, a definition, or a server or a query with its tools. */
function entryTools(entry: unknown, known: Known, depth: number): Tool[] | undefined {
  if (typeof entry === "string") return entry === "" ? undefined : [toolOf(entry)];
  if (Array.isArray(entry)) return depth < MAX_DEPTH ? entryTools(array(entry)[0], known, depth + 1) : undefined;
  const outer = object(entry);
  const server = SERVER_KEYS.map((key) => string(outer[key])).find(isDefined);
  if (Array.isArray(outer.tools)) {
    const members = toolsIn(outer.tools, known, depth + 1);
    return members?.map((member) => toolOf(member.name, member.server ?? server ?? outer.name));
  }
  const holders = [outer, ...INNER_KEYS.map((key) => object(outer[key]))];
  const names = NAME_KEYS.flatMap((key) => holders.flatMap((holder) => string(holder[key]) ?? []));
  // `name` may be a title, with the name to call it by in `slug` or `id`.
  const name = names.find(known.has) ?? names.find((each) => !/\s/.test(each)) ?? names[0];
  return name === undefined ? undefined : [toolOf(name, server)];
}

/** Plain text lists tools one to a line, perhaps with a description after each, or on one line with commas. */
function namesListedIn(text: string, known: Known): string[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== "");
  const labelled = lines.flatMap((line) => LABELLED.exec(line)?.[1] ?? []);
  const names = labelled.length > 0 ? labelled : (markedNames(lines, known) ?? plainNames(lines, known));
  return [...new Set(names)];
}

/** The items of a Markdown list or its headings. Those marked otherwise than the first tool are its arguments. */
function markedNames(lines: string[], known: Known): string[] | undefined {
  const isTool = (name: string): boolean => known.has(name) || (!known.complete && IDENTIFIER.test(name));
  const items = lines.flatMap((line) => {
    const [, marker = "", name] = MARKED.exec(line) ?? [];
    return name !== undefined && isTool(name) ? [{ marker: marker.replace(/\d+/, ""), name }] : [];
  });
  return items.length > 0
    ? items.filter(({ marker }) => marker === items[0]?.marker).map(({ name }) => name)
    : undefined;
}

/** A name within a sentence is no result. One that is not known is believed only where every entry starts with one. */
function plainNames(lines: string[], known: Known): string[] {
  const [only = ""] = lines;
  const firstWord = (entry: string): string => /^[\s*`"'-]*(?:\d+[.)]\s+[*`]*)?([\w-]*)/.exec(entry)?.[1] ?? "";
  const startsEntry = (line: string): boolean =>
    /^[\w-]+(?:\s*$|:|\(| [-–—] )/.test(line) && /\w_+\w/.test(firstWord(line));
  const described = known.has(firstWord(only)) || startsEntry(only);
  const inline = lines.length === 1 && (!described || /^[^:(]*,/.test(only));
  if (inline && SAYS_NONE.test(only.slice(0, SHORT_ANSWER))) return [];
  const entries = (inline ? only.slice(only.indexOf(":") + 1).split(",") : lines).map((entry) => entry.trim());
  const listed = !inline && only.trimEnd().endsWith(":") ? entries.slice(1) : entries;
  const believed = listed.every(startsEntry);
  return listed.map(firstWord).filter((name) => believed || known.has(name));
}
