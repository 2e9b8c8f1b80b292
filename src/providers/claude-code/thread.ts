import type { Origin, ResultStep, Step, Usage } from "../../measure/exchange.js";
import { toolId } from "../../measure/tool.js";
import { anthropicMessages } from "../anthropic.js";
import type { StepContext } from "../context.js";
import { digest, isUnique, nameOf, referenceOf } from "../identity.js";
import { type Json, object, string, textOf } from "../json.js";
import type { Memory } from "../memory.js";
import { type CallItem, type Item, isAction, NO_USAGE, type ResultItem } from "../reader.js";
import { offersOf } from "../request.js";
import type { Observation } from "../response.js";
import { failedCall } from "../response.js";
import { latestResults, stepsOf } from "../steps.js";
import { mentionsIn } from "../wording/mentions.js";
import { saidIn, type Talk, UNSEEN, withMessage, withReply } from "../wording/talk.js";
import { failureOf, isSynthetic } from "./failure.js";
import { type Inventory, isSearch, listed, namesIn, SEARCH_TOOLS } from "./inventory.js";
import { exchangeOf, type Past, type Prompt, type Reply } from "./reply.js";

const REFUSAL = /^(?:<tool_use_error>)?(?:Error: )?(No such tool available|InputValidationError|MCP error -32602)/;

export interface ThreadOptions {
  memory: Memory;
  past: Past;
  /** Stands for its last reply before it has one. By default, its session. */
  name?: string;
  origin: () => Origin;
  /** `ended` is the position of the reply's last block. */
  emit: (observation: Observation, ended: number) => void;
}

/**
 * One agent's side of a session, from the stream or from a transcript. A reply comes a block at a time, with results
 * in between and no end mark, so it is held until the next begins. Nothing older is kept.
 */
export class Thread {
  past: Past;
  /** What opens the next turn, if the model answers it. */
  prompt: Prompt | undefined;
  readonly #options: ThreadOptions;
  #reply: Reply | undefined;
  /** When the model was last given something to answer. */
  #asked: number | undefined;
  #talk: Talk | undefined;
  #position = 0;
  #failures = 0;

  constructor(options: ThreadOptions) {
    this.#options = options;
    this.past = options.past;
    for (const name of SEARCH_TOOLS) options.memory.searchTools.learn({ name });
  }

  /** The reply whose calls are running. */
  get responseId(): string | undefined {
    return this.#reply?.responseId;
  }

  get holding(): boolean {
    return this.#reply !== undefined && (this.#reply.parts === 0 || this.#reply.items.length > 0);
  }

  /** The model is to be asked again, with the results of its calls. */
  get awaiting(): boolean {
    return this.#reply?.awaiting === true;
  }

  /** The reply is known to make a call, and none has come yet. */
  get unfinished(): boolean {
    return this.#reply?.awaiting === true && this.#reply.calls.size === 0 && this.#reply.items.length === 0;
  }

  made(callId: string): boolean {
    return this.#reply?.calls.has(callId) === true;
  }

  hear(text: string | undefined, position: number, command = false): void {
    const { keep, talks } = this.#options.memory;
    this.prompt = { text: keep(() => text), said: talks && saidIn(text), command };
    this.#asked = position;
  }

  /** `now` also applies it to the reply that is held, for what was true already and is only now known. */
  offer(inventory: Inventory, now = false): void {
    const gone = new Set(inventory.gone);
    const { loaded } = this.past;
    const left = gone.size > 0 ? new Map([...loaded].filter(([name]) => !gone.has(name))) : loaded;
    this.past = { ...this.past, inventory, loaded: left };
    if (now && this.#reply) this.#reply.past = { ...this.#reply.past, inventory };
  }

  /** A summary leaves no definition in context, except those in the messages that are kept whole. */
  compact(kept: readonly string[]): void {
    const loaded = new Map([...this.past.loaded].filter(([, uuid]) => kept.includes(uuid)));
    this.past = { ...this.past, loaded, context: undefined, compacted: true };
  }

  /** Goes back to an earlier point, as after a rewind. */
  restore(past: Past): void {
    this.finish();
    if (past.previous?.id !== this.past.previous?.id) this.#talk = undefined;
    this.past = past;
  }

  assistant(entry: Json, position: number, model?: string): void {
    const uuid = this.#uuidOf(entry, position);
    const message = object(entry.message);
    const failure = failureOf(entry);
    if (failure !== undefined) this.fail(failure, position, uuid, model);
    if (isSynthetic(entry)) return;
    const content = typeof message.content === "string" ? [] : message.content;
    const response = anthropicMessages.readResponse({ ...message, content });
    if (!response) return;

    const id = referenceOf(message.id);
    const held = this.prompt ? undefined : this.#reply;
    const goesOn = id === undefined ? held?.results.length === 0 : held?.responseId === id;
    const reply = held && goesOn ? held : this.#begin(id ?? referenceOf(entry.uuid) ?? uuid, uuid, message, position);
    reply.ended = Math.max(position, reply.ended);
    reply.usage = response.usage.output >= reply.usage.output ? response.usage : reply.usage;
    reply.awaiting ||= response.state === "paused" || message.stop_reason === "tool_use";
    reply.aborted ||= entry.aborted === true || entry.isAbortedMidStream === true;
    for (const item of response.items) this.#take(reply, item);
    if (!this.#talk) return;
    this.#talk = withReply(this.#talk, response.items, this.#context(reply.past));
    if (this.past.session !== undefined) this.#options.memory.talks?.set(this.past.session, this.#talk);
  }

  /** The stream gives a reply's output tokens apart from its blocks. */
  countOutput(tokens: (soFar: Usage) => number): void {
    const reply = this.#reply;
    if (reply) reply.usage = { ...reply.usage, output: Math.max(tokens(reply.usage), reply.usage.output) };
  }

  /** Reads a message of tool results. `details` is Claude Code's structured copy of the result. */
  results(entry: Json, details: unknown, position: number): ResultStep[] {
    const { items } = anthropicMessages.readRequest({ messages: [{ ...object(entry.message), role: "user" }] });
    const results = items.filter((item) => item.type === "result");
    const steps = results.flatMap((result) => this.#answer(result, results.length === 1 ? object(details) : {}));
    // What another search finds is callable only through a gateway.
    const loads = (step: ResultStep): boolean =>
      !step.tool || isSearch(step.tool) || offersOf(this.#context(this.past)).indirect === true;
    const found = steps.flatMap((step) => (step.found && loads(step) ? step.found : []));
    this.#load(found.map(toolId), string(entry.uuid));
    this.#reply?.results.push(...steps);
    this.#asked = position;
    return steps;
  }

  /** Without an id of its own, an attempt is numbered from the last reply, alike in the stream and the transcript. */
  fail(failure: string, position: number, id?: string, model = this.#reply?.model): void {
    const { name, origin, emit } = this.#options;
    id ??= `${this.past.previous?.id ?? name ?? this.past.session}:retry:${this.#failures++}`;
    const call = { ...origin(), id, position, api: anthropicMessages.api, model: model ?? "unknown" };
    emit(failedCall(call, { failure, usage: NO_USAGE }), position);
  }

  /** Emits what is held, with the results so far. Calls that the reply makes later go in an exchange of their own. */
  release(): void {
    if (this.holding) this.#emit(true);
  }

  /** No request follows that would carry the last results. `done` says that a last reply came, and was not shown. */
  finish(done = false): void {
    const reply = this.#reply;
    if (!reply) return;
    const unsent = reply.results.length > reply.resultsSent || (done && reply.awaiting);
    reply.awaiting &&= !done;
    if (this.holding || unsent) this.#emit(true);
  }

  /** An id that only counts comes again in other sessions. */
  #uuidOf(entry: Json, position: number): string {
    const uuid = referenceOf(entry.uuid);
    if (uuid !== undefined && isUnique(uuid)) return uuid;
    const { origin, name } = this.#options;
    return digest(JSON.stringify([this.past.session ?? origin().conversation, name, uuid ?? position]));
  }

  #begin(responseId: string, uuid: string, message: Json, position: number): Reply {
    if (this.prompt) this.finish();
    else if (this.holding) this.#emit(false);
    const { prompt, past } = this;
    if (prompt?.said) this.#talk = withMessage(this.#talk ?? this.#talkBefore(past), prompt.said);
    this.#position = Math.max(Math.min(this.#asked ?? position, position), this.#position + 1);
    // Some gateways number their replies.
    const id = isUnique(responseId) ? responseId : `${responseId}~${uuid}`;
    this.#reply = {
      id,
      responseId,
      model: nameOf(message.model) ?? "unknown",
      origin: this.#options.origin(),
      position: this.#position,
      ended: this.#position,
      prompt,
      past,
      carried: prompt ? [] : (this.#reply?.results ?? []),
      items: [],
      calls: new Map(),
      refused: new Map(),
      results: [],
      resultsSent: 0,
      parts: 0,
      usage: NO_USAGE,
      awaiting: false,
      aborted: false,
    };
    this.past = { ...past, previous: { id }, compacted: past.compacted && !prompt };
    this.prompt = this.#asked = undefined;
    this.#failures = 0;
    return this.#reply;
  }

  #talkBefore({ previous, resumes }: Past): Talk {
    if (resumes !== undefined && !previous) return this.#options.memory.talks?.get(resumes) ?? UNSEEN;
    return previous ? UNSEEN : [];
  }

  #take(reply: Reply, item: Item): void {
    if (!isAction(item) && item.type !== "result" && item.type !== "unknown") return;
    if (item.type === "call") {
      // Some versions write a reply's earlier blocks again with each new one.
      if (reply.calls.has(item.id)) return;
      reply.calls.set(item.id, item);
      reply.awaiting ||= !item.hosted;
      this.past = { ...this.past, previous: { id: reply.id, call: item.id } };
    }
    reply.items.push(item);
  }

  #answer(result: ResultItem, details: Json): ResultStep[] {
    const call = this.#reply?.calls.get(result.id);
    const refusal = result.error === undefined ? undefined : REFUSAL.exec(textOf(result.content))?.[1];
    if (refusal) this.#reply?.refused.set(result.id, refusal.startsWith("No such") ? "tool" : "arguments");
    const searched = isSearch(call?.tool) && result.error === undefined;
    const found = result.found ?? (searched ? namesIn(details.matches).map((name) => ({ name })) : undefined);
    return latestResults([...(call ? [call] : []), { ...result, found }], this.#context(this.past));
  }

  #load(names: string[], uuid = ""): void {
    if (names.length === 0) return;
    const loaded = new Map(this.past.loaded);
    for (const name of names) loaded.set(name, uuid);
    this.past = { ...this.past, loaded };
  }

  #context({ inventory }: Past): StepContext {
    const { memory } = this.#options;
    const { list } = listed(inventory);
    memory.catalogue.learnSpelling(list);
    return memory.contextWith([list, ...memory.declared]);
  }

  #emit(withResults: boolean): void {
    const reply = this.#reply;
    if (!reply) return;
    if (reply.aborted && reply.parts === 0 && reply.calls.size === 0) {
      this.past = { ...this.past, previous: reply.past.previous };
      this.#reply = undefined;
      return this.fail("aborted", reply.position, reply.id, reply.model);
    }
    const context = this.#context(reply.past);
    const steps: Step[] = stepsOf(reply.items, context);
    if (withResults) {
      steps.push(...reply.results.slice(reply.resultsSent));
      reply.resultsSent = reply.results.length;
    }
    const unlisted = reply.items.flatMap((item) =>
      item.type === "call" && this.#provesAtHand(reply, item) ? item : [],
    );
    const proven = unlisted.map(({ tool }) => tool.name);
    this.#load(proven);
    const lists = context.lists.filter(({ catalogue }) => catalogue.tools.length > 0);
    const catalogues = lists.map(({ catalogue }) => catalogue.id);
    const mentions = this.#talk && mentionsIn(this.#talk, reply.items, context);
    const { indirect } = offersOf(context);
    const exchange = { ...exchangeOf(reply, steps, proven), catalogues, indirect, mentions };
    reply.items = [];
    reply.parts++;
    this.#position = Math.max(this.#position, exchange.position);
    this.#options.emit({ exchange, lists }, reply.ended);
  }

  /** A tool that no list names, and that Claude Code ran with no search for it, was at hand. */
  #provesAtHand({ past, refused, results }: Reply, { id, tool, hosted }: CallItem): boolean {
    if (hosted || isSearch(tool) || past.loaded.has(tool.name) || listed(past.inventory).list.find(tool)) return false;
    return !refused.has(id) && (past.inventory.listing !== "complete" || results.some((result) => result.id === id));
  }
}
