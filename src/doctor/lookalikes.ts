/** Guesses at the role of a tool that nobody declared. They only give advice, and change no figure. */
import { object, string } from "../providers/json.js";

export interface Definition {
  name: string;
  description?: unknown;
  schema?: unknown;
}

const FIND = "search(?:es)?|finds?|discovers?|look ?up|looks up|retrieves?|suggests?|recommends?|selects?|loads?|query";
const QUALIFIER =
  "for|the|all|an?|any|more|other|additional|available|relevant|matching|deferred|mcp|registered|best|right|most|useful|suitable|external|new|and|load|through|across|among|your|of|list";
const TOOLS = "tools|toolsets?|tool (?:catalog(?:ue)?|registry|library|index|definitions|schemas)";
/** These words have other meanings, so the name and the description must agree. */
const KIN = "(?:functions?|actions?|capabilit(?:y|ies)|skills?|apis?|operations?|endpoints?|integrations?|plugins?)";

const pattern = (source: string): RegExp => new RegExp(String.raw`\b(?:${source})\b`);
const NAME_FINDS_TOOLS = pattern(
  `(?:${FIND}|get)(?: (?:${QUALIFIER}))* (?:${TOOLS})$|^(?:find|discover|look ?up|retrieve|load|select) tool$|tools? (?:search|finder|lookup|discovery|retriev(?:er|al)|selector|router)`,
);
const TEXT_FINDS_TOOLS = pattern(
  `(?:${FIND})(?: (?:${QUALIFIER})){0,4} (?:${TOOLS}|(?:a|the|right|best) tool (?:that|to|for|by))|(?:catalog(?:ue)?|registry|library) of(?: (?:${QUALIFIER}))* tools`,
);
const NAME_FINDS_KIN = pattern(`(?:${FIND})(?: (?:${QUALIFIER}))* ${KIN}$`);
const TEXT_MAKES_CALLABLE = pattern(
  `(?:available|callable) ${KIN}|${KIN} (?:that )?(?:you|the (?:agent|model|assistant)) can|${KIN} to (?:call|use|run|invoke|execute)`,
);
const QUERY = pattern(
  "q|query|queries|keywords?|search|terms?|pattern|regex|text|task|intent|goal|need|request|prompt|context|description|use case|capability|names?|category|topic",
);
/** Later sentences tell of other things, such as which tools to use next. */
const OPENING = 200;

function words(text: string): string {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return spaced.replace(/[^\p{L}\p{N}]+/gu, " ").trim();
}

function ownName({ name }: Definition): string {
  return words(name.replace(/^.*__(?=.)/, ""));
}

function parametersOf({ schema }: Definition): string[] {
  return Object.keys(object(object(schema).properties)).map(words);
}

/** It takes a query, and what it looks for is tools: `web_search` and `search_issues` look for something else. */
export function looksLikeSearch(tool: Definition): boolean {
  const [name, parameters] = [ownName(tool), parametersOf(tool)];
  // A schema with no `properties` says nothing, while an empty one says that there is no query.
  const told = object(tool.schema).properties !== undefined;
  if (told && !parameters.some((parameter) => QUERY.test(parameter))) return false;
  if (NAME_FINDS_TOOLS.test(name)) return true;
  const text = words(string(tool.description)?.slice(0, OPENING) ?? "");
  return TEXT_FINDS_TOOLS.test(text) || (NAME_FINDS_KIN.test(name) && TEXT_MAKES_CALLABLE.test(text));
}

/** It takes the name of a tool and that tool's arguments. */
export function looksLikeGateway(tool: Definition): boolean {
  const parameters = parametersOf(tool);
  const takes = (shape: RegExp): boolean => parameters.some((parameter) => shape.test(parameter));
  return (
    /\b(?:call|execute|exec|invoke|run|use|dispatch)\b/.test(ownName(tool)) &&
    takes(/^(?:(?:tool|action|function|operation)(?: name| id| slug)?|name)$/) &&
    takes(/\b(?:arguments|args|parameters|params|inputs?|payload)\b/)
  );
}

/** It runs a program that the model wrote. */
export function looksLikeCodeTool(tool: Definition): boolean {
  const runs = /\b(?:execute|exec|run|eval|interpreter|sandbox|repl|python|javascript|typescript|code ?mode)\b/;
  return runs.test(ownName(tool)) && parametersOf(tool).some((name) => /^(?:code|script|program|source)$/.test(name));
}
