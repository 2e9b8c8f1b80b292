import type { Exchange, Origin } from "../measure/exchange.js";
import { type Tool, ToolSet, WHOLE_SERVER } from "../measure/tool.js";
import { nodeCrypto } from "../support/crypto.js";
import { rereadClaudeCode } from "./claude-code/wire.js";
import { type StepContext, scoped } from "./context.js";
import {
  type HumanTurn,
  isAnswer,
  lastTurns,
  loadedBy,
  replaysSearchAlone,
  sinceCompaction,
  wasActedOn,
} from "./history.js";
import { nameOf } from "./identity.js";
import { array } from "./json.js";
import { leadOf, marksToFollow, replyMarks, type Setting } from "./marks.js";
import type { Memory } from "./memory.js";
import { promptHash } from "./prompt.js";
import { type Item, NO_USAGE, type Reader, type WireRequest } from "./reader.js";
import type { Route } from "./readers.js";
import { noTools, type ParsedRequest } from "./request-parser.js";
import { latestResults, namedInResults, revealedBy } from "./steps.js";
import type { ToolList } from "./tool-list.js";
import type { Revealed } from "./versions.js";
import { type Talk, TURNS_KEPT, UNSEEN, withHistory } from "./wording/talk.js";

const MAX_DANGLING = 20;

/** All that is kept of a request while its response is awaited. Of the body it holds only a few short copies. */
export interface Asked extends Setting {
  /** The request's half of the exchange. */
  exchange: Exchange;
  lists: StepContext["lists"];
  thread?: string;
  /** It starts a conversation at the provider with items already in it. */
  seedsThread?: boolean;
  foreign?: boolean;
  /** Tools that its history refers to and that it does not list, should it be refused. */
  dangling?: Tool[];
  /** Absent with inference off. */
  talk?: Talk;
}

/** What a request that cannot be seen comes to. For speed it has every field, so that all exchanges have one shape. */
export function blankExchange({ reader, model = "unknown" }: Route, origin: Origin, position: number): Exchange {
  return {
    id: nodeCrypto().randomUUID(),
    position,
    api: reader.api,
    model,
    agent: origin.agent,
    conversation: origin.conversation,
    key: origin.key,
    traceId: origin.traceId,
    spanId: origin.spanId,
    traceFlags: origin.traceFlags,
    parent: origin.parent,
    probe: origin.probe,
    responseId: undefined,
    requestId: undefined,
    opens: true,
    follows: [],
    marks: [],
    context: "hidden",
    catalogues: [],
    version: undefined,
    order: undefined,
    prompt: undefined,
    ownSearch: undefined,
    indirect: undefined,
    loaded: undefined,
    removed: undefined,
    forced: undefined,
    text: undefined,
    results: [],
    steps: [],
    mentions: undefined,
    awaiting: undefined,
    queued: undefined,
    usage: NO_USAGE,
    skipped: undefined,
  };
}

const unseen = (): string => "";

export function ask(memory: Memory, reader: Reader, parsed: ParsedRequest | undefined, blank: Exchange): Asked {
  if (!parsed) return { exchange: blank, lists: [noTools(), ...memory.declared], history: unseen, lead: unseen };

  const { body } = parsed;
  const { request, lists, facts } = rereadClaudeCode(body, reader.readRequest(body), memory.parser.meet(parsed.list));
  const [list] = lists;
  const { items, thread, foreign } = request;
  memory.catalogue.learnSpelling(list);
  const context = memory.contextWith([...lists, ...memory.parser.listings(list, items), ...memory.declared]);
  const revealed = revealedBy(items, context);

  const turns = lastTurns(items, JSON.stringify([blank.agent, blank.conversation]));
  const { current } = turns;
  const opens = opensTurn(memory, request, current);
  const offers = offersOf(context);
  // In mid-turn the app's answers go in `results`, to be paired with their calls.
  const loading = opens ? items : current.items.filter((item) => !isAnswer(item));
  const foundEarlier = opens && offers.indirect ? namedInResults(sinceCompaction(items), context) : [];
  const exchange: Exchange = {
    ...blank,
    model: nameOf(body.model) ?? blank.model,
    opens,
    follows: marksToFollow(request, turns, opens),
    context: contextOf(memory, request, opens),
    prompt: opens ? promptOf(request) : undefined,
    forced: forcesCall(request, context) || undefined,
    text: opens ? memory.keep(() => current.text) : undefined,
    results: opens ? [] : latestResults(current.items, context),
  };
  const changes = changesIn(
    foundEarlier.length > 0 ? [...loading, { type: "load", tools: foundEarlier }] : loading,
    context,
  );
  Object.assign(exchange, versionOf(memory, list, revealed), changes, offers, facts);
  const dangling = request.strictReferences ? unlisted(revealed.referenced, list) : undefined;
  const seedsThread = array(body.items).length > 0;
  const talk = memory.talks && withHistory(heldTalk(memory, request), turns.all.slice(-TURNS_KEPT), context);
  return {
    exchange,
    lists: context.lists,
    history: current.hash,
    lead: leadOf(items),
    thread,
    foreign,
    dangling,
    seedsThread,
    talk,
  };
}

function heldTalk(memory: Memory, { previousResponse, thread }: WireRequest): Talk {
  const held = previousResponse ?? (holdsHistory(memory, thread) ? thread : undefined);
  return held === undefined ? [] : (memory.talks?.get(held) ?? UNSEEN);
}

/** What the wire's lists offer besides tools: a search that the app runs, or a way to call tools that they lack. */
export function offersOf({
  lists,
  searchTools,
  gateways,
  codeTools,
}: StepContext): Pick<Exchange, "ownSearch" | "indirect"> {
  const sent = lists.filter(({ catalogue }, index) => index === 0 || catalogue.server !== undefined);
  return {
    ownSearch: sent.some((list) => list.ownSearch || searchTools.anyIn(list)) || undefined,
    indirect: sent.some((list) => gateways.anyIn(list) || codeTools.anyIn(list)) || undefined,
  };
}

/** A request that goes on from what the provider holds need not repeat its prompt. */
function promptOf({ prompt = "", previousResponse, thread, storedTools }: WireRequest): string | undefined {
  return prompt === "" && (previousResponse ?? thread ?? storedTools) ? undefined : promptHash(prompt);
}

function unlisted(tools: Tool[], list: ToolList): Tool[] | undefined {
  const missing = tools.filter((tool) => !list.find(tool) && !list.find({ ...tool, name: WHOLE_SERVER }));
  return missing.length > 0 ? [...new ToolSet(missing)].slice(0, MAX_DANGLING) : undefined;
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

function versionOf(memory: Memory, list: ToolList, revealed: Revealed): Pick<Exchange, "version" | "order"> {
  const [declared] = memory.declared;
  if (declared) return { version: declared.version(), order: declared.order };
  return memory.versions.of(list, revealed);
}

function changesIn(items: Item[], context: StepContext): Pick<Exchange, "loaded" | "removed"> {
  const { loaded, removed } = loadedBy(items, (tool) => scoped(context, tool));
  return { loaded: loaded.length > 0 ? loaded : undefined, removed: removed.length > 0 ? removed : undefined };
}

/** A forced search, gateway or program still leaves the model to choose a tool. */
function forcesCall({ forced: name }: WireRequest, context: StepContext): boolean {
  const {
    lists: [list],
    searchTools,
    gateways,
    codeTools,
  } = context;
  if (name === undefined || list.find({ name })?.kind === "search") return false;
  return ![searchTools, gateways, codeTools].some((role) => role.has({ name }, list));
}
