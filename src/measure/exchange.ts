import type { Tool } from "./tool.js";

/**
 * `custom` is the app's own search tool, and `prefilter` its choice of tools before a call. `name` loads by name or
 * namespace, so no ranker is involved.
 */
export const SEARCH_MODES = ["bm25", "regex", "custom", "prefilter", "name", "unknown"] as const;
export type SearchMode = (typeof SEARCH_MODES)[number];

export const USAGE_KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

export interface Usage {
  /** Includes cached tokens, whichever way the provider reports them. */
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** Some hosts number their calls `call_0`, `call_1`; the item id then tells them apart. */
export interface StepId {
  id: string;
  itemId?: string;
}

/** What a search asked for. */
export interface SearchInput {
  mode: SearchMode;
  query?: string;
  /** All its arguments as JSON, where there is more to them than the query. Kept only with `captureText`. */
  arguments?: string;
  /** Tools whose exact name the query holds, in the catalogue or not. */
  named?: Tool[];
  /** The MCP server or namespace of the search tool, where it has one. */
  server?: string;
}

export interface SearchStep extends StepId, SearchInput {
  type: "search";
}

export interface CallStep extends StepId {
  type: "call";
  tool: Tool;
  /** One of the provider's own tools, such as web search. */
  builtin?: true;
  fromCode?: true;
  /** The app's own tool that runs the model's program, and whether the calls which that makes are reported. */
  program?: "reported" | "unseen";
  invalidArguments?: true;
  arguments?: string;
}

/** What came back for a search or a call. */
export interface ResultStep extends StepId {
  type: "result";
  /** The tool that the history says was called. */
  tool?: Tool;
  /** Present when this answers a search. */
  found?: Tool[];
  /** They are only named in it. Unlike a reference, that does not keep a tool loaded. */
  inText?: true;
  /** The order of `found` is not a ranking. */
  unordered?: true;
  /** For a search that looked like a call until its result came. */
  search?: SearchInput;
  error?: string;
  empty?: true;
}

export type Step = SearchStep | CallStep | ResultStep;

/**
 * How a turn's message bears on a tool that the agent then called, and that the turn before did not. Its only words are
 * those that the tools go by.
 */
export interface Mention {
  tool: Tool;
  /** Words for this tool that the message has, and that fit no tool of the turn before. */
  named: string[];
  /** Words for a tool of the turn before that the message turns down. */
  rejected: string[];
  /**
   * In order: "I meant Slack", "on Slack", "Slack", "no, post it to Slack", "sorry, post it to Slack", "post it to
   * Slack", and "Slack too" or whatever else accepts the turn before or takes its request back.
   */
  form: "repair" | "pointer" | "name" | "denial" | "hesitation" | "request" | "addition";
  /** Words that are no filler, and are neither in the request before nor in the tools' names. */
  newWords: number;
  /** Of those, the ones in a clause that names the tool. */
  newBeside: number;
  /** Of those, numbers, dates, and what the agent passed to the tool. */
  newDetails: number;
  /** It is named only by a common verb. */
  verbOnly?: true;
  /** The message answers a question of the agent's. An `offer` names this tool. */
  question?: "offer" | "other";
  /** The call repeats a value from a call of the turn before. */
  sameArguments?: true;
  /** All this is about the message of the turn before, in which the agent called nothing. */
  late?: true;
}

/** What the app said about an exchange, by option or by `context()`. */
export interface Origin {
  agent: string;
  conversation?: string;
  key?: string;
  traceId?: string;
  spanId?: string;
  /** The W3C flags of that span, which say whether its trace is sampled. */
  traceFlags?: number;
  /** The exchange whose tool call started this subagent. */
  parent?: string;
  probe?: true;
}

/** A stored fact: one model call, reduced to what the measures need. Fields may be added, never changed. */
export interface Exchange extends Origin {
  /** The response id where that is unique, so a repeat of the exchange has the same id. */
  id: string;
  position: number;
  api: string;
  model: string;
  responseId?: string;
  /** The host's own id for the call, where that is another. */
  requestId?: string;
  /** Why the exchange failed. One that failed makes no turn. */
  failure?: string;
  /** For one that got HTTP 400: tools that its history refers to and its list of tools lacks. */
  dangling?: Tool[];

  /** The request ends with a human message, rather than with tool results or a paused reply. */
  opens: boolean;
  /** Marks that would identify the exchange before this one, the best first. */
  follows: string[];
  /** Marks by which the next exchange can identify this one. */
  marks: string[];
  /** `held`: the provider keeps earlier history. `hidden`: what is loaded cannot be told. */
  context?: "held" | "hidden";
  /** What the turn before left loaded. The store adds it when it prunes that turn. */
  inherited?: { loaded: Tool[]; hidden: boolean };

  catalogues: string[];
  version?: string;
  /** A hash of the order of the tools, since a new order voids the prompt cache. */
  order?: string;
  /** A hash of the system prompt, on an exchange that opens a turn. */
  prompt?: string;
  /** The request offers a search that the app runs, so some tools may never reach the wire. */
  ownSearch?: true;
  /** It offers a gateway or a code tool, so the model can call tools that are not on the wire. */
  indirect?: true;
  /** `complete`: the lists name every tool, though the app runs the search. `partial`: one that they lack may be at hand. */
  listing?: "complete" | "partial";
  /** Deferred tools that the history makes callable. When continuing: those the app added. */
  loaded?: Tool[];
  removed?: Tool[];
  forced?: true;
  /** The human message, with `captureText` on. */
  text?: string;
  /** The latest results that the request carries. */
  results: ResultStep[];
  /** What the app says happened just before the request: a pre-filter's search, or what programs searched and called. */
  reported?: Step[];
  /** The tools that ran those programs. `unseen`: some of their calls could not be told from another turn's. */
  programs?: { tool: Tool; unseen?: true }[];

  steps: Step[];
  /** For inferred labels. */
  mentions?: Mention[];
  /** The reply needs another exchange: it calls a tool that the app runs, or it is paused. */
  awaiting?: true;
  /** Only the request of a background response; the output comes as an exchange of its own. */
  queued?: true;
  usage: Usage;
  /** Blocks of a type that the reader does not know. */
  skipped?: number;
}
