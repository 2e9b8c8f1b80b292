/** Reads the tools out of whatever the app's own search returned. */
import { isDefined, uniqueBy } from "../measure/collections.js";
import { type Tool, toolId } from "../measure/tool.js";
import { toolOf } from "./identity.js";
import { isObject, type Json, object, parse, string } from "./json.js";
import { IDENTIFIER, type Known, namesInProse, SAYS_NONE, SHORT_ANSWER } from "./search-prose.js";

const MAX_DEPTH = 6;
const NAME_KEYS = ["name", "tool_name", "toolName", "tool", "tool_slug", "slug", "tool_id", "toolId", "id"];
export const SERVER_KEYS = ["server", "server_name", "serverName", "server_label", "server_id", "namespace"];
/** Keys under which an entry holds its tool, beside a score. */
const INNER_KEYS = ["function", "tool", "toolSpec", "definition", "metadata"];
/** Keys under which a result repeats what was asked. */
const ECHO = /quer|keyword|term|pattern|filter/i;
const RESULTS = /tools|results?$|match|hits/i;
const NOT_SERVERS = /^(?:ids|names|items|data|content|documents|scores|distances|warnings|errors|hints|notes)$/i;
const HOLDS_RESULTS = /^(?:structuredContent|(?:found|match|discover|search|relevant|available)\w*(?:tools|results))$/i;

/** `undefined` if they cannot be told. */
export function toolsInText(text: string, known: Known, depth = 0): Tool[] | undefined {
  const whole = parse(text);
  const json = whole === undefined ? jsonLines(text) : whole;
  if (json !== undefined) return toolsIn(json, known, depth);
  const names = namesInProse(text, known);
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
    if (json.length === 1 && !entries[0] && typeof json[0] === "string" && saysNone(json[0])) return [];
    return entries.every(isDefined) ? uniqueBy(entries.flat(), toolId) : undefined;
  }
  if (!isObject(json)) return undefined;
  if (isDefinition(json)) return entryTools(json, known, depth);
  const holdsResults = Object.keys(json).some((key) => RESULTS.test(key));
  if (!holdsResults && json.error) return undefined;
  // What else it lists then is suggestions.
  if (!holdsResults && Object.values(json).some((value) => string(value) && saysNone(String(value)))) return [];
  if (!holdsResults && isGrouped(json))
    return toolsIn(
      Object.entries(json).map(([server, tools]) => ({ server, tools })),
      known,
      depth + 1,
    );
  for (const [key, value] of likeliestFirst(json)) {
    const found = (RESULTS.test(key) ? keysOf(value) : undefined) ?? toolsIn(value, known, depth + 1);
    if (found) return found;
  }
  if (depth === 0 && Object.keys(json).every(known.has)) return Object.keys(json).map((name) => toolOf(name));
  return undefined;
}

/** A list of tools for each server. */
function isGrouped(json: Json): boolean {
  const groups = Object.entries(json);
  return (
    groups.length > 1 &&
    groups.every(([key, value]) => Array.isArray(value) && !ECHO.test(key) && !NOT_SERVERS.test(key))
  );
}

function isDefinition(json: Json): boolean {
  return (
    string(json.name) !== undefined && json.tools === undefined && ("description" in json || "inputSchema" in json)
  );
}

/** The members of an answer that may be its results. Of several lists, the one of objects is. */
function likeliestFirst(answer: Json): [string, unknown][] {
  const weigh = ([key, value]: [string, unknown]): number => {
    if (ECHO.test(key) && !/tools$|results$/i.test(key)) return 0;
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
  if (typeof entry === "string") return isName(entry, known) ? [toolOf(entry)] : undefined;
  if (Array.isArray(entry)) {
    const isScored = entry.length === 2 && (typeof entry[1] === "number" || /\s/.test(string(entry[1]) ?? ""));
    return toolsIn(isScored ? entry.slice(0, 1) : entry, known, depth + 1);
  }
  const outer = object(entry);
  const server = SERVER_KEYS.map((key) => string(outer[key])).find(isDefined);
  if (Array.isArray(outer.tools)) {
    const members = toolsIn(outer.tools, known, depth + 1);
    return members?.map((member) => toolOf(member.name, member.server ?? server ?? outer.name));
  }
  const holders = [outer, ...INNER_KEYS.map((key) => object(outer[key]))];
  const names = NAME_KEYS.flatMap((key) => holders.flatMap((holder) => string(holder[key]) ?? []));
  // `name` may be a title, with the name to call it by in `slug` or `id`.
  const name = names.find(known.has) ?? names.find((each) => isName(each, known));
  return name === undefined ? undefined : [toolOf(name, server)];
}

/** Names are stored whatever `captureText` says, so a sentence, which may quote the user, must not pass for one. */
function isName(text: string, known: Known): boolean {
  return /^\S+$/.test(text) || known.has(text);
}
