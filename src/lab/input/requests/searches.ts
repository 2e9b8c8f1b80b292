import { SEARCH_MODES } from "../../../measure/exchange.js";
import { isObject, object, parse, string } from "../../../providers/json.js";
import { InvalidInputError } from "../../../support/errors.js";
import { proseIn } from "../../../transfer/export/csv.js";
import { quoted } from "../../../transfer/quoted.js";
import type { RecordedSearch } from "../../request.js";

/** From a list of searches, of a run's steps or of queries; or from cells that have a line for each search. */
export function searchesIn(searches: unknown, returned?: unknown, modes?: unknown): RecordedSearch[] {
  const given =
    typeof searches === "string" && /^\[\s*[{"\]]/.test(searches) ? (parse(searches) ?? searches) : searches;
  const list = typeof given === "string" ? fromCells(given, string(returned), string(modes)) : (given ?? []);
  if (!Array.isArray(list)) throw new InvalidInputError(`${quoted(searches)} is not a list of searches`);
  return list.flatMap((entry) => searchOf(typeof entry === "string" ? { query: entry } : entry) ?? []);
}

/** One whose query was not kept cannot be run again. */
function searchOf(entry: unknown): RecordedSearch | undefined {
  const { type = "search", mode: givenMode, query: givenQuery, returned, error } = object(entry);
  const query = string(givenQuery);
  if (type !== "search" || query === undefined) return undefined;
  const mode = SEARCH_MODES.find((each) => each === givenMode);
  const names = Array.isArray(returned) && !error ? returned.map(nameIn) : undefined;
  return { ...(mode && { mode }), query, ...(names && { returned: names }) };
}

function nameIn(result: unknown): string {
  const name = string(isObject(result) ? result.name : result);
  if (name === undefined) throw new InvalidInputError(`a search returned ${quoted(result)}, which is no tool's name`);
  return name;
}

/** In brackets, an export gives the mode of a search with no query, and why a search returned no tools. */
function fromCells(searches: string, returned = "", modes = ""): object[] {
  const linesOf = (cell: string): string[] =>
    cell.trim() === ""
      ? []
      : proseIn(cell)
          .split(/\r\n?|\n/)
          .map((line) => line.trim());
  const [queries, results, kinds] = [linesOf(searches), linesOf(returned), linesOf(modes)];
  if (queries.length > 0 && results.length > 0 && results.length !== queries.length) {
    throw new InvalidInputError("`searches` and `returned` need a line each for every search");
  }
  return queries.map((query, index) => ({
    mode: kinds[index],
    query: SEARCH_MODES.some((mode) => query === `(${mode})`) ? undefined : query,
    returned: resultsIn(results[index]),
  }));
}

function resultsIn(line: string | undefined): string[] | undefined {
  if (line === "(nothing)") return [];
  return !line || line.startsWith("(") ? undefined : line.split(",").flatMap((name) => name.trim() || []);
}
