import { randomUUID } from "node:crypto";
import type { Exchange, Origin } from "../measure/exchange.js";
import { isShared, mark } from "../measure/lineage.js";
import { isOpening, lastTurns, loadedBy, marksOf, marksToFollow, replaysSearchAlone, replyMarks } from "./history.js";
import { digest, isUnique, nameOf, referenceOf } from "./identity.js";
import { array, type Json } from "./json.js";
import { SearchTools } from "./own-search.js";
import { type Item, NO_USAGE, type Reader, type WireRequest, type WireResponse } from "./reader.js";
import type { Route } from "./readers.js";
import { latestResults, learnSearchTools, revealedBy, type StepContext, scoped, stepsOf } from "./steps.js";
import { ToolCache } from "./tool-cache.js";
import { declaredList, ToolList } from "./tool-list.js";

const MAX_NEW_THREADS = 10_000;
const NO_TOOLS = new ToolList([], "request");

export interface InterpreterOptions {
  searchTools: readonly string[];
  catalogue?: readonly unknown[];
  keep: StepContext["keep"];
}

/** All that is kept of a request while its response is awaited. It holds no part of the body. */
export interface Asked {
  exchange: Exchange;
  lists: StepContext["lists"];
  /** A hash of the latest human messages; absent when the request could not be seen. */
  history?: string;
  thread?: string;
  startsEmpty?: boolean;
}

/** How a call ended. */
export interface Ending {
  /** Absent when there was none, or none that could be read. */
  body: Json | undefined;
  streamed: boolean;
  /** Why the transport ended early, if it did. */
  failure?: string;
}

export interface Observation {
  exchange: Exchange;
  lists: ToolList[];
}

/** Turns requests and responses of any format into exchanges. It does no I/O, and remembers only to save work. */
export class Interpreter {
  readonly #cache = new ToolCache();
  readonly #newThreads = new Set<string>();
  readonly #searchTools: SearchTools;
  readonly #declared: ToolList[];
  readonly #keep: StepContext["keep"];

  constructor({ searchTools, catalogue, keep }: InterpreterOptions) {
    this.#searchTools = new SearchTools(searchTools);
    this.#declared = catalogue ? [declaredList(catalogue)] : [];
    this.#keep = keep;
  }

  ask(reader: Reader, text: string | undefined, origin: Origin, position: number): Asked {
    const blank: Exchange = {
      ...origin,
      id: randomUUID(),
      position,
      api: reader.api,
      model: "unknown",
      opens: true,
      follows: [],
      marks: [],
      context: "hidden",
      catalogues: [],
      results: [],
      steps: [],
      usage: NO_USAGE,
    };
    const parsed = text === undefined ? undefined : this.#cache.readRequest(reader, text);
    if (!parsed) return { exchange: blank, lists: [NO_TOOLS, ...this.#declared] };

    const { body, list } = parsed;
    const request = reader.readRequest(body);
    const { items, thread, forced } = request;
    const lists: Asked["lists"] = [list, ...this.#listings(list, items), ...this.#declared];
    const context = this.#context(lists);
    learnSearchTools(items, context);

    const turns = lastTurns(items, JSON.stringify([origin.agent, origin.conversation]));
    const { current } = turns;
    const opens = isOpening(current);
    const changes = current.items.filter((item) => item.type === "load" || item.type === "unload");
    const { loaded, removed } = loadedBy(opens ? items : changes, (tool) => scoped(context, tool));
    const forcesCall = forced !== undefined && list.find({ name: forced })?.kind !== "search";
    const exchange: Exchange = {
      ...blank,
      model: nameOf(body.model) ?? blank.model,
      opens,
      follows: marksBefore(request, turns),
      context: this.#contextOf(request, opens),
      ...this.#versionOf(list, items, context),
      ownSearch: this.#searchTools.anyIn(list) || undefined,
      loaded: loaded.length > 0 ? loaded : undefined,
      removed: removed.length > 0 ? removed : undefined,
      forced: (forcesCall && !this.#searchTools.has({ name: forced }, list)) || undefined,
      text: opens ? this.#keep(() => current.text) : undefined,
      results: opens ? [] : latestResults(current.items, context),
    };
    return { exchange, lists, history: current.hash, thread, startsEmpty: array(body.items).length === 0 };
  }

  /** Nothing comes of a call that is no model call, or of a poll that brings no news. */
  conclude(asked: Asked, { reader, endpoint }: Route, { body, streamed, failure }: Ending): Observation | undefined {
    if (endpoint === "thread") {
      if (body) this.#threadStarted(asked, body);
      return undefined;
    }
    const response = body && reader.readResponse(body);
    if (endpoint === "poll") {
      if (!body || !response?.background) return undefined;
      if (response.state === "done") return this.#answer(asked, body, response, true);
      // Every poll of a failed response is the same failure.
      const id = `${referenceOf(body.id)}:failed`;
      return response.state === "failed" ? this.#fail(asked, "provider_error", response.usage, id) : undefined;
    }
    if (!body || !response) return this.#fail(asked, failure ?? "unreadable");
    if (response.state === "failed")
      return this.#fail(asked, streamed ? "stream_error" : "provider_error", response.usage);
    if (response.state === "unfinished") return this.#fail(asked, failure ?? "truncated", response.usage);
    return this.#answer(asked, body, response, false);
  }

  /** A conversation that was seen to start empty hides nothing from its first turn. */
  #threadStarted({ startsEmpty }: Asked, body: Json): void {
    const id = referenceOf(body.id);
    if (id === undefined || startsEmpty === false) return;
    if (this.#newThreads.size >= MAX_NEW_THREADS) this.#newThreads.clear();
    this.#newThreads.add(id);
  }

  /** It keeps its minted id, so that every attempt counts and none takes the place of a retry that succeeds. */
  #fail({ exchange }: Asked, failure: string, usage = NO_USAGE, id = exchange.id): Observation {
    const { position, api, model, agent, probe } = exchange;
    const nothing = { opens: false, follows: [], marks: [], catalogues: [], results: [], steps: [] };
    return { exchange: { ...nothing, id, position, api, model, agent, probe, failure, usage }, lists: [] };
  }

  /** `polled` is the output of a background response, which continues the exchange that queued it. */
  #answer(asked: Asked, body: Json, { state, items, usage }: WireResponse, polled: boolean): Observation {
    const { history = "", thread, exchange: request } = asked;
    const lists: Asked["lists"] = [...asked.lists, ...this.#listings(asked.lists[0], items)];
    const observed = [...new Set(lists)].filter((list) => list.catalogue.tools.length > 0 || list.catalogue.server);
    const responseId = referenceOf(body.id);
    const queued = state === "queued";
    const awaiting = state !== "done" || leavesWorkForApp(items);

    const own = responseId === undefined ? [] : [mark("id", queued ? `${responseId}:queued` : responseId)];
    const marks = [
      ...(request.api === "openai.responses" ? own : []),
      ...marksOf(items, history),
      ...(awaiting ? [] : replyMarks(items, history)),
      ...(thread === undefined ? [] : [mark("thread", thread)]),
    ];
    const resumed = polled ? [mark("id", `${responseId ?? ""}:queued`)] : request.opens ? resumedBy(items) : [];
    const skipped = items.filter((item) => item.type === "unknown").length;
    const exchange: Exchange = {
      ...request,
      ...(resumed.length > 0 && { opens: false, follows: resumed }),
      id: idOf(request, responseId, JSON.stringify([history, request.follows, marks])) + (queued ? ":queued" : ""),
      model: nameOf(body.model) ?? request.model,
      responseId,
      marks: [...new Set(marks)],
      catalogues: observed.map((list) => list.catalogue.id),
      steps: stepsOf(items, this.#context(lists)),
      awaiting: awaiting || undefined,
      queued: queued || undefined,
      usage,
      skipped: skipped || undefined,
    };
    if (thread !== undefined) this.#newThreads.delete(thread);
    return { exchange, lists: observed };
  }

  #context(lists: Asked["lists"]): StepContext {
    return { lists, searchTools: this.#searchTools, keep: this.#keep };
  }

  #listings(request: ToolList, items: Item[]): ToolList[] {
    const latest = new Map(items.filter((item) => item.type === "listing").map((item) => [item.server, item]));
    return [...latest.values()].map((listing) => this.#cache.listing(request, listing));
  }

  #contextOf({ items, previousResponse, thread }: WireRequest, opens: boolean): Exchange["context"] {
    if (opens && replaysSearchAlone(items)) return "hidden";
    const inOldThread = thread !== undefined && !this.#newThreads.has(thread);
    const held = inOldThread || previousResponse !== undefined || items.some((item) => item.type === "reference");
    return held ? "held" : undefined;
  }

  #versionOf(list: ToolList, items: Item[], context: StepContext): Pick<Exchange, "version" | "order"> {
    const [declared] = this.#declared;
    if (declared) return { version: declared.version(), order: declared.order };
    if (list.catalogue.tools.length === 0) return {};
    const revealed = revealedBy(items, context);
    return { version: list.version(revealed), order: revealed.size > 0 ? undefined : list.order };
  }
}

/** Some hosts reuse a few response ids, and then the content has to tell a repeat from a new exchange. */
function idOf(request: Exchange, responseId: string | undefined, content: string): string {
  if (responseId === undefined) return request.id;
  return isUnique(responseId) || request.api === "openai.responses" ? responseId : `${responseId}~${digest(content)}`;
}

function marksBefore({ previousResponse, thread }: WireRequest, turns: ReturnType<typeof lastTurns>): string[] {
  if (previousResponse !== undefined) return [mark("id", previousResponse)];
  const { current, earlier } = turns;
  let marks = marksToFollow(current);
  if (isOpening(current)) {
    const ofEarlier = earlier ? [...marksToFollow(earlier), ...replyMarks(earlier.items, earlier.hash)] : [];
    marks = [...ofEarlier.filter((each) => !isShared(each)), ...ofEarlier.filter(isShared).reverse()];
  }
  return thread !== undefined && marks.every(isShared) ? [mark("thread", thread)] : marks;
}

function leavesWorkForApp(items: Item[]): boolean {
  const answered = new Set(items.flatMap((item) => (item.type === "result" ? [item.id] : [])));
  return items.some(
    (item) => (item.type === "call" || item.type === "search") && !item.hosted && !answered.has(item.id),
  );
}

/** A response that finishes a search or a program begun in another continues that one, whatever its request says. */
function resumedBy(items: Item[]): string[] {
  const begun = new Set(items.flatMap((item) => (item.type === "call" || item.type === "search" ? [item.id] : [])));
  const finished = items.flatMap((item) =>
    item.type === "result" ? [item.id] : item.type === "call" ? [item.caller] : [],
  );
  return [...new Set(finished)].flatMap((id) => (isUnique(id) && !begun.has(id) ? [mark("id", id)] : []));
}
