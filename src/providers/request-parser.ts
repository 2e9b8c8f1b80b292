import type { Tool } from "../measure/tool.js";
import { isObject, type Json, object, objects, parse, string, stringify } from "./json.js";
import { arraysAt, valueAt } from "./json-text.js";
import { KnownHistories, LONG_HISTORY } from "./known-histories.js";
import { type Found, KnownLists, type Reading } from "./known-lists.js";
import type { Item, Reader } from "./reader.js";
import { ToolList } from "./tool-list.js";
import { complete, type Work } from "./work.js";

/** What stands in the place of an array that is not parsed. No real request has a number there. */
const [TOOLS_MARK, HISTORY_MARK] = [7003, 7004];
let empty: ToolList | undefined;

/** Not made at load, since that would load node:crypto. */
export function noTools(): ToolList {
  return (empty ??= new ToolList([], "request"));
}

export interface ParsedRequest {
  body: Json;
  list: ToolList;
  /** The size of all but the tools. */
  characters: number;
}

interface Cut {
  start: number;
  end: number;
  mark: number;
}

/** Parses requests without parsing their tools and their history again, which are megabytes and come with every call. */
export class RequestParser {
  readonly #lists = new KnownLists();
  readonly #histories = new KnownHistories();
  readonly #met = new WeakSet<ToolList>();
  /** Tools that follow a growing history keep their distance from the end. */
  #toolsFromEnd = 0;

  /** It pauses only for a list of tools that is new. */
  *parse(reader: Reader, text: string): Work<ParsedRequest | undefined> {
    this.#histories.forgetIdle();
    let hasArray = false;
    for (const start of this.#placesOfTools(text)) {
      hasArray = true;
      const known = this.#lists.find(reader.api, text, start);
      if (!known) continue;
      const parsed = this.#withTools(reader, text, start, known);
      if (parsed) return parsed;
      break;
    }

    const reading = readingOf(reader);
    const start = hasArray ? valueAt(text, [reader.toolsAt ?? [], "tools"].flat()) : undefined;
    if (start !== undefined && text[start] === "[") {
      const found = yield* this.#lists.read(reading, text, start);
      const parsed = found && this.#withTools(reader, text, start, found);
      if (parsed) return parsed;
    }

    // There are no tools, or their key is spelt with escapes or comes twice.
    const body = this.#parseAround(reader, text);
    if (!body) return undefined;
    const tools = objects(toolsOf(reader, body));
    const list = tools.length === 0 ? noTools() : yield* this.#listOf(reading, tools);
    return { body, list, characters: text.length };
  }

  /** The latest list that each server gave among these items. */
  listings(request: ToolList, items: Item[]): ToolList[] {
    const given = items.filter((item) => item.type === "listing");
    if (given.length === 0) return [];
    return [...new Map(given.map(({ server, tools }) => [server, tools]))].map(([server, tools]) => {
      const reading: Reading = {
        scope: `${request.serverSettings} ${server}`,
        offersOf: (tool) => [request.offerOf(server, tool)],
        listOf: (offers) => new ToolList(offers, "server", server),
      };
      return this.meet(complete(this.#listOf(reading, tools)));
    });
  }

  /** Parsing may run ahead of earlier responses, so a list counts only once its request has had its turn. */
  meet(list: ToolList): ToolList {
    this.#met.add(list);
    return list;
  }

  /** Whether a recent list that was met has the tool. */
  holds(tool: Tool): boolean {
    return this.#lists.some((list) => this.#met.has(list) && list.find(tool) !== undefined);
  }

  /** For speed, these are guesses that need no walk through the history. A search's output has the same key. */
  *#placesOfTools(text: string): Generator<number> {
    const last = text.length - this.#toolsFromEnd;
    if (text[last] === "[") yield last;
    yield* arraysAt(text, '"tools"');
  }

  #withTools(reader: Reader, text: string, start: number, { list, end }: Found): ParsedRequest | undefined {
    const body = this.#parseAround(reader, text, { start, end, mark: TOOLS_MARK });
    this.#toolsFromEnd = text.length - start;
    return body && { body, list, characters: text.length - (end - start) };
  }

  /** All but the tools. `undefined` also if they turn out not to be the request's own. */
  #parseAround(reader: Reader, text: string, tools?: Cut): Json | undefined {
    const cuts = tools ? [tools] : [];
    const history = this.#historyIn(reader, text, tools);
    let body = history && parseWithout(text, [...cuts, history]);
    if (history && body?.[reader.historyAt] === HISTORY_MARK) body[reader.historyAt] = history.values;
    else body = parseWithout(text, cuts);
    return body && (!tools || toolsOf(reader, body) === TOOLS_MARK) ? body : undefined;
  }

  #historyIn({ historyAt }: Reader, text: string, tools?: Cut): (Cut & { values: unknown[] }) | undefined {
    const { start: from = text.length, end: to = text.length } = tools ?? {};
    if (text.length - (to - from) < LONG_HISTORY) return undefined;
    const key = `"${historyAt}"`;
    const [before] = arraysAt(text.slice(0, from), key);
    const [start] = before === undefined ? arraysAt(text, key, to) : [before];
    if (start === undefined) return undefined;
    const length = (start < from ? from : text.length) - start;
    const found = length < LONG_HISTORY ? undefined : this.#histories.read(text, start, length);
    // Tools within the history are a search's output.
    return found && found.end <= start + length ? { ...found, start, mark: HISTORY_MARK } : undefined;
  }

  *#listOf(reading: Reading, tools: Json[]): Work<ToolList> {
    // Of one that is nested too deeply to write, the name is kept.
    const texts = tools.map((tool) => stringify(tool) ?? JSON.stringify({ name: string(tool.name) }));
    return (yield* this.#lists.read(reading, `[${texts.join()}]`, 0))?.list ?? noTools();
  }
}

function readingOf(reader: Reader): Reading {
  return {
    scope: reader.api,
    offersOf: (tool) => reader.readTools([tool]),
    listOf: (offers) => new ToolList(offers, "request"),
  };
}

function toolsOf({ toolsAt }: Reader, body: Json): unknown {
  return (toolsAt === undefined ? body : object(body[toolsAt])).tools;
}

function parseWithout(text: string, cuts: Cut[]): Json | undefined {
  let [rest, at] = ["", 0];
  for (const { start, end, mark } of cuts.toSorted((a, b) => a.start - b.start)) {
    rest += `${text.slice(at, start)}${mark}`;
    at = end;
  }
  const body = parse(rest + text.slice(at));
  return isObject(body) ? body : undefined;
}
