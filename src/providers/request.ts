import { randomUUID } from "node:crypto";
import type { Exchange, Origin } from "../measure/exchange.js";
import { type HumanTurn, isAnswer, lastTurns, loadedBy, replaysSearchAlone, runsOf, wasActedOn } from "./history.js";
import { nameOf } from "./identity.js";
import { array } from "./json.js";
import { leadOf, marksToFollow, replyMarks, type Setting } from "./marks.js";
import type { Memory } from "./memory.js";
import { type Item, NO_USAGE, type Reader, type WireRequest } from "./reader.js";
import type { Route } from "./readers.js";
import { latestResults, learnSearchTools, revealedBy, type StepContext, scoped } from "./steps.js";
import { ToolList } from "./tool-list.js";

const NO_TOOLS = new ToolList([], "request");

/** All that is kept of a request while its response is awaited. It holds no part of the body. */
export interface Asked extends Setting {
  /** The request's half of the exchange. */
  exchange: Exchange;
  lists: StepContext["lists"];
  thread?: string;
  /** It starts a conversation at the provider with items already in it. */
  seedsThread?: boolean;
  foreign?: boolean;
}

/** What a request that cannot be seen comes to. */
export function blankExchange({ reader, model = "unknown" }: Route, origin: Origin, position: number): Exchange {
  return {
    ...origin,
    id: randomUUID(),
    position,
    api: reader.api,
    model,
    opens: true,
    follows: [],
    marks: [],
    context: "hidden",
    catalogues: [],
    results: [],
    steps: [],
    usage: NO_USAGE,
  };
}

export function ask(memory: Memory, reader: Reader, text: string | undefined, blank: Exchange): Asked {
  const parsed = text === undefined ? undefined : memory.tools.readRequest(reader, text);
  if (!parsed) return { exchange: blank, lists: [NO_TOOLS, ...memory.declared], history: "", lead: "" };

  const { body, list } = parsed;
  const request = reader.readRequest(body);
  const { items, thread, foreign } = request;
  const context = memory.contextWith([list, ...memory.tools.listings(list, items), ...memory.declared]);
  learnSearchTools(items, context);

  const turns = lastTurns(items, JSON.stringify([blank.agent, blank.conversation]));
  const { current } = turns;
  const opens = opensTurn(memory, request, current);
  const exchange: Exchange = {
    ...blank,
    model: nameOf(body.model) ?? blank.model,
    opens,
    follows: marksToFollow(request, turns, opens),
    context: contextOf(memory, request, opens),
    ...versionOf(memory, items, context),
    // In mid-turn the app's answers go in `results`, to be paired with their calls.
    ...changesIn(opens ? items : current.items.filter((item) => !isAnswer(item)), context),
    ownSearch: memory.searchTools.anyIn(list) || undefined,
    forced: forcesCall(request, context) || undefined,
    text: opens ? memory.keep(() => current.text) : undefined,
    results: opens ? [] : latestResults(current.items, context),
  };
  const setting = { history: current.hash, lead: leadOf(runsOf(items)) };
  return { exchange, lists: context.lists, ...setting, thread, foreign, seedsThread: array(body.items).length > 0 };
}

function opensTurn(memory: Memory, { previousResponse, thread }: WireRequest, current: HumanTurn): boolean {
  if (wasActedOn(current)) return false;
  if (replyMarks(current.items, current.hash).some((each) => memory.pausedReplies.has(each))) return false;
  // With no human message it goes on from what the provider holds, or else the system prompt is the whole task.
  return current.text !== undefined || (previousResponse === undefined && !holdsHistory(memory, thread));
}

function holdsHistory(memory: Memory, thread: string | undefined): boolean {
  return thread !== undefined && !memory.emptyThreads.has(thread);
}

function contextOf(memory: Memory, request: WireRequest, opens: boolean): Exchange["context"] {
  const { items, previousResponse, thread, storedTools } = request;
  if (storedTools || (opens && replaysSearchAlone(items))) return "hidden";
  const refersBack = previousResponse !== undefined || items.some((item) => item.type === "reference");
  return refersBack || holdsHistory(memory, thread) ? "held" : undefined;
}

function versionOf(memory: Memory, items: Item[], context: StepContext): Pick<Exchange, "version" | "order"> {
  const [declared] = memory.declared;
  if (declared) return { version: declared.version(), order: declared.order };
  return memory.versions.of(context.lists[0], revealedBy(items, context));
}

function changesIn(items: Item[], context: StepContext): Pick<Exchange, "loaded" | "removed"> {
  const { loaded, removed } = loadedBy(items, (tool) => scoped(context, tool));
  return { ...(loaded.length > 0 && { loaded }), ...(removed.length > 0 && { removed }) };
}

/** A forced search still leaves the model to choose among its results. */
function forcesCall({ forced: name }: WireRequest, { lists: [list], searchTools }: StepContext): boolean {
  return name !== undefined && list.find({ name })?.kind !== "search" && !searchTools.has({ name }, list);
}
