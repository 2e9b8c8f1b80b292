import type { Exchange, Usage } from "../measure/exchange.js";
import { mark } from "../measure/lineage.js";
import { digest, isUnique, nameOf, referenceOf } from "./identity.js";
import { type Json, stringify } from "./json.js";
import { exactMarks, itemMarks, marksResumedBy, replyMarks } from "./marks.js";
import type { Memory } from "./memory.js";
import { type CallItem, type Item, isAction, NO_USAGE, type WireResponse } from "./reader.js";
import { type Asked, offersOf } from "./request.js";
import { stepsOf } from "./steps.js";
import type { ToolList } from "./tool-list.js";
import { mentionsIn } from "./wording/mentions.js";
import { withReply } from "./wording/talk.js";

export interface Observation {
  exchange: Exchange;
  /** The catalogues that the exchange names. */
  lists: ToolList[];
  /** The calls that the app is now to run, with their arguments. They are not stored. */
  pending?: CallItem[];
}

/** It keeps its minted id, so that every attempt counts and none takes the place of a retry that succeeds. */
export function failed({ exchange, dangling }: Asked, failure: string, usage: Usage = NO_USAGE): Observation {
  return failedCall(exchange, { failure, dangling: failure === "http_400" ? dangling : undefined, usage });
}

/** Of a call that failed, only who made it and the cause are kept. */
export function failedCall(
  { id, position, api, model, agent, probe }: Pick<Exchange, "id" | "position" | "api" | "model" | "agent" | "probe">,
  cause: Pick<Exchange, "failure" | "dangling" | "usage">,
): Observation {
  const nothing = { opens: false, follows: [], marks: [], catalogues: [], results: [], steps: [] };
  return { exchange: { ...nothing, id, position, api, model, agent, probe, ...cause }, lists: [] };
}

/** The output of a background response continues the exchange that queued it. A poll with no news is nothing. */
export function polled(memory: Memory, asked: Asked, body: Json, response: WireResponse): Observation | undefined {
  const id = referenceOf(response.id);
  if (!response.background || id === undefined) return undefined;
  const askedWith = (changes: Partial<Exchange>): Asked => ({ ...asked, exchange: { ...asked.exchange, ...changes } });
  // Every poll of a failed response is the same failure.
  if (response.state === "failed") return failed(askedWith({ id: `${id}:failed` }), "provider_error", response.usage);
  if (response.state !== "done") return undefined;
  const continued = askedWith({ opens: false, follows: [mark("id", queuedId(id))] });
  return answered(memory, { ...continued, talk: memory.talks?.get(queuedId(id)) }, body, response);
}

export function answered(memory: Memory, asked: Asked, body: Json, response: WireResponse): Observation {
  const { exchange: request, thread, talk } = asked;
  const { state, items, usage } = response;
  const context = memory.contextWith([...asked.lists, ...memory.parser.listings(asked.lists[0], items)]);
  const lists = [...new Set(context.lists)].filter(({ catalogue }) => catalogue.tools.length > 0 || catalogue.server);
  const responseId = referenceOf(response.id);
  const resumed = request.opens ? marksResumedBy(items) : [];

  if (thread !== undefined) memory.emptyThreads.delete(thread);
  if (state === "paused") for (const each of replyMarks(items, asked.history)) memory.pausedReplies.add(each);

  const exchange: Exchange = {
    ...request,
    id: responseId === undefined ? request.id : idOf(responseId, asked, body, response),
    model: nameOf(response.model) ?? request.model,
    responseId,
    marks: marksOf(responseId, asked, response),
    catalogues: lists.map(({ catalogue }) => catalogue.id),
    steps: stepsOf(items, context),
    mentions: talk && mentionsIn(talk, items, context),
    awaiting: state !== "done" || leavesWorkForApp(items) || undefined,
    queued: state === "queued" || undefined,
    usage,
    skipped: items.filter((item) => item.type === "unknown").length || undefined,
  };
  if (resumed.length > 0) Object.assign(exchange, { opens: false, follows: resumed });
  // A server that the provider lists only now may be a gateway.
  if (context.lists.length > asked.lists.length) Object.assign(exchange, offersOf(context));
  const chained = response.chainable && responseId && (state === "queued" ? queuedId(responseId) : responseId);
  for (const key of [thread, chained]) if (talk && key) memory.talks?.set(key, withReply(talk, items, context));
  const pending = items.filter((item) => item.type === "call").filter(({ hosted }) => !hosted);
  return { exchange, lists, pending };
}

function queuedId(responseId: string): string {
  return `${responseId}:queued`;
}

/** Some hosts reuse a few response ids, and then the content has to tell a repeat from a new exchange. */
function idOf(responseId: string, asked: Asked, body: Json, response: WireResponse): string {
  if (response.state === "queued") return queuedId(responseId);
  if (isUnique(responseId) || response.background) return responseId;
  const { history, lead, exchange } = asked;
  const request = [history(), lead(), exchange.follows, exchange.key, exchange.model, exchange.version];
  const content = [request, body.created ?? body.created_at, response.items, response.usage];
  return `${responseId}~${digest(stringify(content) ?? exchange.id)}`;
}

function marksOf(responseId: string | undefined, asked: Asked, { state, items, chainable }: WireResponse): string[] {
  const { history, thread } = asked;
  const marks = [...itemMarks(items, history), ...exactMarks(items, asked)];
  if (!leavesWorkForApp(items)) marks.push(...replyMarks(items, history));
  if (thread !== undefined) marks.push(mark("thread", thread));
  if (chainable && responseId) marks.push(mark("id", state === "queued" ? queuedId(responseId) : responseId));
  return [...new Set(marks)];
}

function leavesWorkForApp(items: Item[]): boolean {
  const done = new Set(items.filter((item) => item.type === "result").map(({ id }) => id));
  return items.some((item) => isAction(item) && !item.hosted && !done.has(item.id));
}
