import type { Tool } from "../measure/tool.js";
import { isObject, type Json, object, objects, parse } from "./json.js";
import type { Item, Reader } from "./reader.js";
import { ToolList } from "./tool-list.js";

const MAX_LISTS = 64;
const MAX_CHARACTERS = 48_000_000;
const KEY = '"tools":';
/** No real request has a number there. */
const PLACEHOLDER = 7003;

interface Entry {
  /** What the text was read as: a format, or a server under one request's settings. */
  scope: string;
  text: string;
  list: ToolList;
}

/**
 * Parses requests without parsing their tools again. The tools are megabytes and are sent on every call, so a
 * known list is recognised by comparing text, which also notices a tool that was edited in place.
 */
export class ToolCache {
  /** Most recently used first. */
  #entries: Entry[] = [];

  readRequest(reader: Reader, text: string): { body: Json; list: ToolList } | undefined {
    const toolsOf = (body: Json): unknown => (reader.toolsAt === undefined ? body : object(body[reader.toolsAt])).tools;
    for (let at = text.indexOf(KEY); at !== -1; at = text.indexOf(KEY, at + 1)) {
      const start = at + KEY.length;
      // `===` on a slice compares memory, where `startsWith` goes a character at a time.
      const known = this.#find(reader.api, (tools) => text.slice(start, start + tools.length) === tools);
      if (!known) continue;
      const body = parse(`${text.slice(0, start)}${PLACEHOLDER}${text.slice(start + known.text.length)}`);
      // The same list can also stand deeper in the body, in a search's output.
      if (isObject(body) && toolsOf(body) === PLACEHOLDER) return { body, list: known.list };
    }
    const body = parse(text);
    if (!isObject(body)) return undefined;
    const tools = objects(toolsOf(body));
    return { body, list: this.#intern(reader.api, tools, () => new ToolList(reader.readTools(tools), "request")) };
  }

  /** The latest list that each server gave among these items. */
  listings(request: ToolList, items: Item[]): ToolList[] {
    const latest = new Map(items.flatMap((item) => (item.type === "listing" ? [[item.server, item.tools]] : [])));
    return [...latest].map(([server, tools]) =>
      this.#intern(`${request.serverSettings} ${server}`, tools, () => request.listing(server, tools)),
    );
  }

  holds(tool: Tool): boolean {
    return this.#entries.some(({ list }) => list.find(tool));
  }

  #find(scope: string, matches: (text: string) => boolean): Entry | undefined {
    const found = this.#entries.find((entry) => entry.scope === scope && matches(entry.text));
    if (found && found !== this.#entries[0]) this.#entries = [found, ...this.#entries.filter((it) => it !== found)];
    return found;
  }

  #intern(scope: string, tools: Json[], read: () => ToolList): ToolList {
    const text = JSON.stringify(tools);
    const known = this.#find(scope, (other) => other === text);
    if (known) return known.list;

    const list = read();
    let characters = 0;
    this.#entries = [{ scope, text, list }, ...this.#entries].filter((entry, index) => {
      characters += entry.text.length;
      return index === 0 || (index < MAX_LISTS && characters <= MAX_CHARACTERS);
    });
    return list;
  }
}
