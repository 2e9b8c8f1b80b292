import type { SearchMode, StepId, Usage } from "../measure/exchange.js";
import type { Tool } from "../measure/tool.js";
import type { Json } from "./json.js";

/** A tool as a request or a server lists it. */
export interface Offer extends Tool {
  deferred: boolean;
  kind?: "search" | "builtin";
  /** A search that the app runs. */
  ownSearch?: boolean;
  /** A member of an MCP server that is switched off. */
  disabled?: boolean;
  description?: unknown;
  schema?: unknown;
}

export interface CallItem extends StepId {
  type: "call";
  tool: Tool;
  /** `undefined` where the arguments are broken JSON. */
  input: unknown;
  /** The provider runs it, so the app need not answer. */
  hosted: boolean;
  builtin?: boolean;
  /** The id of the program that made the call. */
  caller?: string;
}

export interface SearchItem extends StepId {
  type: "search";
  mode: SearchMode;
  input: unknown;
  hosted: boolean;
}

export interface ResultItem extends StepId {
  type: "result";
  hosted: boolean;
  /** Present where the format itself says that these tools were found. */
  found?: Tool[];
  unordered?: boolean;
  error?: string;
  content?: unknown;
}

/** A server's own list of its tools. */
interface ListingItem {
  type: "listing";
  server: string;
  tools: Json[];
}

/** One piece of a conversation, the same for every wire format and for histories and responses alike. */
export type Item =
  | { type: "human"; text: string }
  | { type: "reply"; text: string; id?: string }
  | { type: "compaction"; text: string; id?: string }
  | CallItem
  | SearchItem
  | ResultItem
  | ListingItem
  | { type: "load"; tools: Tool[] }
  | { type: "unload"; tools: Tool[] }
  /** Stands for an item that the provider holds. */
  | { type: "reference"; id: string }
  /** The app's answer to a request for approval. */
  | { type: "approval"; id: string }
  | { type: "unknown" };

export function isAction(item: Item): item is CallItem | SearchItem {
  return item.type === "call" || item.type === "search";
}

export interface WireRequest {
  items: Item[];
  /** The system prompt, or `""`. */
  prompt?: string;
  /** The one tool that `tool_choice` demands. */
  forced?: string;
  previousResponse?: string;
  /** A conversation that the provider holds. */
  thread?: string;
  /** Its tools are in a prompt that the provider stores. */
  storedTools?: boolean;
  /** The provider refuses a history that refers to a tool which the request does not list. */
  strictReferences?: boolean;
  /** The endpoint also serves models of other formats, and this request is for one of those. */
  foreign?: boolean;
}

export interface WireResponse {
  id: unknown;
  model: unknown;
  /** `queued` goes on in the background; `unfinished` is a stream that stopped early. */
  state: "done" | "paused" | "queued" | "failed" | "unfinished";
  background?: boolean;
  /** A later request may name it by its id, in place of sending the history. */
  chainable?: boolean;
  items: Item[];
  usage: Usage;
}

/** Rebuilds, from a stream's events, the body that the same call would have had without streaming. */
export interface Assembler {
  /** Returns true at the stream's last event. */
  add(event: string | undefined, data: string): boolean;
  body(): Json;
}

/** `call` asks the model. `poll` fetches a background response. `thread` starts a conversation at the provider. */
export type Endpoint = "call" | "poll" | "thread";

/** One wire format. */
export interface Reader {
  api: string;
  endpoint(method: string, path: string): Endpoint | undefined;
  /** For a format that names the model in the path, and not in the body. */
  modelIn?(path: string): string | undefined;
  /** A response header with an id that the client hands the app. It stands in where the body has none. */
  idHeader?: string;
  /** Where a request keeps its `tools`, if not at the top. */
  toolsAt?: string;
  /** Where it keeps the conversation. */
  historyAt: string;
  readTools(tools: Json[]): Offer[];
  readRequest(body: Json): WireRequest;
  /** For a format whose JSON has a large part that need not be parsed. It is given text, or pieces of UTF-8. */
  parseResponse?: (body: string | Buffer[]) => unknown;
  /** `undefined` for a body that is not of this format. */
  readResponse(body: Json): WireResponse | undefined;
  assemble(): Assembler;
  /** Shortens a piece of a stream of events, cut anywhere, to one that assembles the same. */
  joinDeltas?: (events: string) => string;
}

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
