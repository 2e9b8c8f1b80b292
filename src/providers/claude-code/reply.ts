import type { Exchange, Origin, ResultStep, Step, Usage } from "../../measure/exchange.js";
import { mark } from "../../measure/lineage.js";
import type { Tool } from "../../measure/tool.js";
import { anthropicMessages } from "../anthropic.js";
import { isUnique } from "../identity.js";
import { type CallItem, type Item, NO_USAGE } from "../reader.js";
import type { Said } from "../wording/talk.js";
import { type Inventory, listed, SEARCH_TOOLS } from "./inventory.js";

/** What a request's history would show. It never changes, so that a transcript can return to it. */
export interface Past {
  /** The last reply, and its last call. */
  readonly previous?: { id: string; call?: string };
  readonly inventory: Inventory;
  /** Each tool whose definition is in context, with the uuid of the message that put it there. */
  readonly loaded: ReadonlyMap<string, string>;
  /** `held`: it resumes a session that may have been recorded. `hidden`: its beginning cannot be known. */
  readonly context?: Exchange["context"];
  /** The session that it resumes, and the one by which a later query can resume it. */
  readonly resumes?: string;
  readonly session?: string;
  /** Compacted since the turn began. */
  readonly compacted?: boolean;
}

export interface Prompt {
  text: string | undefined;
  /** Absent with inference off. */
  said?: Said;
  /** A slash command, which may never reach the model. */
  command: boolean;
}

/** One model call, as far as it has come. */
export interface Reply {
  id: string;
  responseId: string;
  model: string;
  origin: Origin;
  position: number;
  ended: number;
  /** Present if it opens a turn. */
  prompt: Prompt | undefined;
  past: Past;
  /** The results that its request carried. */
  carried: ResultStep[];
  /** Those not yet emitted. */
  items: Item[];
  calls: Map<string, CallItem>;
  /** The calls that Claude Code would not run, and what it found fault with. */
  refused: Map<string, "tool" | "arguments">;
  /** The results of its own calls. */
  results: ResultStep[];
  resultsSent: number;
  /** How many exchanges have been made of it. */
  parts: number;
  usage: Usage;
  awaiting: boolean;
  aborted: boolean;
}

/** `proven` are unlisted tools that this reply showed to be at hand. */
export function exchangeOf(reply: Reply, steps: Step[], proven: string[]): Omit<Exchange, "catalogues"> {
  const { id, past, parts, refused } = reply;
  const { list, version } = listed(past.inventory);
  const lastCall = steps.findLast((step) => step.type !== "result")?.id;
  const shared = {
    ...reply.origin,
    api: anthropicMessages.api,
    model: reply.model,
    responseId: reply.responseId,
    version,
    ownSearch: SEARCH_TOOLS.some((name) => list.find({ name })) || undefined,
    listing: past.inventory.listing,
    steps: steps.map((step) =>
      step.type === "call" && refused.get(step.id) === "arguments"
        ? { ...step, invalidArguments: true as const }
        : step,
    ),
    awaiting: reply.awaiting || undefined,
    skipped: reply.items.filter((item) => item.type === "unknown").length || undefined,
  };
  if (parts > 0) {
    const rest = { opens: false, follows: marksOf({ id }), marks: [], results: [], usage: NO_USAGE };
    return { ...shared, ...rest, id: `${id}+${parts}`, position: reply.ended + parts, loaded: toolsOf(proven) };
  }
  return {
    ...shared,
    ...requestOf(reply, proven),
    id,
    position: reply.position,
    marks: [...marksOf({ id, call: lastCall }), ...sessionMarks(past.session)],
    usage: reply.usage,
  };
}

function requestOf(
  { prompt, past, carried, calls, refused }: Reply,
  proven: string[],
): Pick<Exchange, "opens" | "follows" | "results" | "text" | "context" | "loaded" | "removed"> {
  const { inventory, loaded, previous } = past;
  const follows = previous ? marksOf(previous) : sessionMarks(past.resumes);
  if (!prompt) {
    // A later query inherits what this turn loaded, less this.
    const forgotten = past.compacted && past.session ? inventory.deferred.filter((name) => !loaded.has(name)) : [];
    return { opens: false, follows, results: carried, loaded: toolsOf(proven), removed: toolsOf(forgotten) };
  }
  const unknown = [...calls.values()].flatMap(({ id, tool }) => (refused.get(id) === "tool" ? tool.name : []));
  const missing = [...(inventory.gone ?? []), ...unknown].filter((name) => !listed(inventory).list.find({ name }));
  return {
    opens: true,
    follows,
    results: [],
    text: prompt.text,
    context: inventory.doubtful ? "hidden" : past.context,
    loaded: toolsOf([...loaded.keys(), ...proven]),
    removed: toolsOf(missing),
  };
}

/** The call's id links it to an exchange that was recorded on the wire, as by the proxy. */
function marksOf({ id, call }: NonNullable<Past["previous"]>): string[] {
  return [mark("id", id), ...(call !== undefined && isUnique(call) ? [mark("id", call)] : [])];
}

function sessionMarks(session: string | undefined): string[] {
  return session === undefined ? [] : [mark("thread", session)];
}

function toolsOf(names: string[]): Tool[] | undefined {
  return names.length > 0 ? [...new Set(names)].map((name) => ({ name })) : undefined;
}
