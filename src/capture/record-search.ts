import { isDefined } from "../measure/collections.js";
import type { Tool } from "../measure/tool.js";
import { toolOf } from "../providers/identity.js";
import { object, string } from "../providers/json.js";
import type { ReportedSearch } from "../providers/reported.js";
import type { RecorderParts } from "./recorder.js";

const MAX_RESULTS = 10_000;

/** What the app's pre-filter did before a model call. */
export interface RecordedSearch {
  /** Kept only with `captureText`. */
  query?: string;
  /** The tools that it picked, the best first: names, or definitions as any provider or MCP writes them. */
  results: readonly (string | object)[];
  /** Set if the search itself failed. Only that fact is kept. */
  error?: unknown;
}

/** It sits in the path of a model call, so what is invalid draws a warning and no error. */
export function recordSearch(given: RecordedSearch, { reports, backlog, scopes, clock, health }: RecorderParts): void {
  try {
    const search = read(given);
    const [scope, position] = [scopes.current, clock()];
    backlog.add(() => reports.add(search, scope, position));
  } catch (error) {
    health.warn("recordSearch", "a search given to recordSearch() was not recorded", error);
  }
}

function read(given: unknown): ReportedSearch {
  const { query, results, error } = object(given);
  if (!Array.isArray(results)) throw new Error("results: expected a list of tool names or definitions");
  if (results.length > MAX_RESULTS) throw new Error(`results: expected at most ${MAX_RESULTS}`);
  const tools = results.map(toolIn);
  if (!tools.every(isDefined)) throw new Error(`results: entry ${tools.indexOf(undefined)} has no name`);
  return { type: "search", query: string(query), results: tools, failed: Boolean(error) };
}

function toolIn(entry: unknown): Tool | undefined {
  const outer = typeof entry === "string" ? { name: entry } : object(entry);
  const { name, server } = object(outer.function ?? outer.toolSpec ?? outer);
  return string(name) === undefined ? undefined : toolOf(name, server);
}
