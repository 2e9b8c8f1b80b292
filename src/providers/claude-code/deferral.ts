import type { ResultStep } from "../../measure/exchange.js";
import { type Json, object, string } from "../json.js";
import { CORE_TOOLS, type Inventory, isSearch, NOTHING_KNOWN, namesIn, SEARCH_TOOLS, SEARCHING } from "./inventory.js";

const ALWAYS_LOAD = "anthropic/alwaysLoad";
/** The first version whose `init` says `Task` for the tool that the model knows as `Agent`. */
const RENAMED_IN = "2.1.63";

interface Circumstances {
  /** How many tools the search says are deferred. */
  total: unknown;
  isMain: boolean;
  /** Every search of this conversation was seen. */
  fromStart: boolean;
}

/**
 * Works out which tools are deferred, since the stream lists all of them alike. MCP tools are, unless the options or
 * their use say otherwise. A search tells how many are, which settles the built-in tools or casts doubt on the rest.
 */
export class Deferral {
  inventory: Inventory = NOTHING_KNOWN;
  readonly #alwaysLoaded: (name: string) => boolean;
  /** Claude Code then defers only above a certain size, and lists its search tool either way. */
  readonly #automatic: boolean;
  #tools: string[] = [];
  #total: number | undefined;
  /** The search tool that has answered, whether or not it is listed. */
  #searcher: string | undefined;
  /** A search has shown tools that the list lacks, as when a server connects late. */
  #outgrown = false;
  readonly #found = new Set<string>();
  /** Ran, though no search had found them. */
  readonly #direct = new Set<string>();

  /** Takes the options of `query()`. */
  constructor({ mcpServers, env }: Json) {
    this.#alwaysLoaded = alwaysLoadedBy(object(mcpServers));
    this.#automatic = string(object(env).ENABLE_TOOL_SEARCH)?.startsWith("auto") === true;
  }

  /** Reads an `init` message, which comes before each turn. */
  list({ tools, claude_code_version: version }: Json): void {
    if (!Array.isArray(tools)) return;
    const renamed = (string(version) ?? "0").localeCompare(RENAMED_IN, "en", { numeric: true }) >= 0;
    const names = namesIn(tools).map((name) => (name === "Task" && renamed ? "Agent" : name));
    if (names.join() === this.#tools.join() && this.inventory !== NOTHING_KNOWN) return;
    const present = new Set(names);
    const gone = [...(this.inventory.gone ?? []), ...this.#tools].filter((name) => !present.has(name));
    this.#tools = names;
    this.#total = undefined;
    this.#outgrown = false;
    if (gone.some((name) => name === this.#searcher)) this.#searcher = undefined;
    this.inventory = { ...this.#sort(), gone };
  }

  learn(results: ResultStep[], { total, isMain, fromStart }: Circumstances): void {
    const before = this.#evidence;
    // A subagent may have tools of its own.
    for (const { tool, found } of isMain ? results : []) {
      if (!found || !isSearch(tool)) continue;
      this.#searcher = tool?.name;
      if (typeof total === "number") this.#total = total;
      this.#outgrown ||=
        (this.#total ?? 0) > this.#tools.length || found.some(({ name }) => !this.#tools.includes(name));
    }
    for (const { tool, found, error } of results) {
      for (const { name } of found ?? []) this.#found.add(name);
      if (fromStart && tool && !found && error === undefined && !this.#found.has(tool.name))
        this.#direct.add(tool.name);
    }
    if (before === this.#evidence || (this.inventory === NOTHING_KNOWN && !this.#searcher)) return;
    this.inventory = { ...this.#sort(), gone: this.inventory.gone };
  }

  get #evidence(): string {
    return [this.#total, this.#searcher, this.#outgrown, this.#direct.size, this.#found.size > 0].join();
  }

  #sort(): Inventory {
    if (this.#searcher && this.#tools.length === 0) return SEARCHING;
    const tools = [...new Set(this.#tools.concat(this.#searcher ?? []))];
    if (!tools.some((name) => SEARCH_TOOLS.includes(name))) return { atHand: tools, deferred: [], listing: "complete" };
    const total = this.#total;
    const presumed = tools.filter((name) => name.startsWith("mcp__") && !this.#alwaysLoaded(name));
    const confirmed = total !== undefined && total >= presumed.length;
    const mcp = confirmed ? presumed : presumed.filter((name) => !this.#direct.has(name));
    const builtIn = tools.filter((name) => !name.startsWith("mcp__") && !SEARCH_TOOLS.includes(name));
    const minor = builtIn.filter((name) => !CORE_TOOLS.includes(name));

    const left = total === undefined || this.#outgrown ? undefined : total - mcp.length;
    const suspects = left === 0 ? [] : left !== undefined && left > minor.length ? builtIn : minor;
    const [deferred, unsure] = left === suspects.length ? [[...suspects, ...mcp], []] : [mcp, suspects];
    const maybeOff = this.#found.size === 0 && (this.#automatic || mcp.length < presumed.length);
    const placed = new Set([...deferred, ...unsure]);
    return {
      atHand: tools.filter((name) => !placed.has(name)),
      deferred,
      unsure,
      listing: this.#outgrown ? undefined : unsure.length > 0 ? "partial" : "complete",
      doubtful: left === undefined ? maybeOff : left < 0,
    };
  }
}

function alwaysLoadedBy(servers: Json): (name: string) => boolean {
  const plain = (name: string): string => name.replace(/[^\w-]/g, "_");
  const prefixes: string[] = [];
  const own = new Map<string, boolean>();
  for (const [server, config] of Object.entries(servers)) {
    const prefix = `mcp__${plain(server)}__`;
    const { alwaysLoad, instance } = object(config);
    if (alwaysLoad === true) prefixes.push(prefix);
    // An in-process server shows its tools nowhere else, short of being asked.
    for (const [name, tool] of Object.entries(object(object(instance)["_registeredTools"]))) {
      const flag = object(object(tool)["_meta"])[ALWAYS_LOAD];
      if (typeof flag === "boolean") own.set(prefix + plain(name), flag);
    }
  }
  return (name) => own.get(name) ?? prefixes.some((prefix) => name.startsWith(prefix));
}
