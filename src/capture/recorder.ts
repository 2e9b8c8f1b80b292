import { setImmediate as nextTick } from "node:timers/promises";
import type { Context } from "@opentelemetry/api";
import { timeAt } from "../measure/order.js";
import { BodyReader } from "../providers/body.js";
import type { Asked, Interpreter, Observation } from "../providers/interpreter.js";
import type { Route } from "../providers/readers.js";
import type { ParsedRequest } from "../providers/request-parser.js";
import type { Work } from "../providers/work.js";
import type { DropReason, Health } from "../support/health.js";
import { isJudgeCall } from "../support/judge-mark.js";
import { Backlog } from "./backlog.js";
import { Block } from "./block.js";
import { type ActiveTrace, activeTrace, isTracing, type Scope, type Scopes } from "./context.js";
import type { Reports } from "./reports.js";

const MAX_OPEN = 5000;
const MAX_AGE_MS = 2 * 60 * 60 * 1000;
const MAX_RESPONSE_CHARACTERS = 64_000_000;
/** A body that is not streamed is held whole until it ends. This bounds all of them together. */
const MAX_HELD_CHARACTERS = 128_000_000;

export interface RecorderParts {
  interpreter: Interpreter;
  backlog: Backlog;
  scopes: Scopes;
  reports: Reports;
  /** Each emits what an adapter holds back in case more of it comes. */
  unsettled: Set<() => void>;
  health: Health;
  clock: () => number;
  emit: (observation: Observation, call: CallDetails) => void;
}

/** What spans need of a call, and the store does not keep. */
export interface CallDetails {
  context: Context;
  requestModel: string;
  milliseconds: number;
}

/** What a tap tells of one call, in this order. No method throws, and none does its work at once. */
export interface Recording {
  request(text: string | undefined): void;
  /** Given a way to read the response's headers, it reads at most the one that holds the response's id. */
  headers(get: (name: string) => string | null | undefined): void;
  /** A piece of the response's body, without content encoding. Bytes are copied. */
  data(chunk: string | Uint8Array): void;
  /** `failure` is why the response ended early, if it did. */
  end(failure?: string): void;
  /** Forgets the call, because it is accounted for elsewhere. */
  discard(): void;
}

/** What is known of a call as it begins. */
interface Start {
  route: Route;
  scope: Scope;
  trace: ActiveTrace;
  position: number;
  times: Times;
}

/** A call that has begun and not ended. */
interface Open extends Start {
  body: BodyReader;
  characters: number;
  held: number;
  /** Those whose bytes the body holds. */
  blocks: Block[];
  asked?: Asked;
  id?: string;
  ending?: { failure?: string };
}

/** By the monotonic clock. Only spans need them. */
interface Times {
  began: number;
  /** A stream's last event may be read long after it came. */
  lastChunk?: number;
}

/** A request on its way from text to an exchange. */
interface Arriving {
  /** Until it is done. */
  parsing?: Work<void>;
  parsed?: ParsedRequest;
  fromJudge?: boolean;
  failure?: { cause: unknown };
}

/** Follows calls from request to last byte, and emits an exchange for each. */
export class Recorder {
  readonly #parts: RecorderParts;
  readonly #backlog: Backlog;
  /** Runs ahead of the backlog, so that the text of a request is let go at once. */
  readonly #parsing = new Backlog();
  /** Oldest first. A recording holds only its number, so that what expires is freed though the app keeps the stream. */
  readonly #open = new Map<number, Open>();
  #count = 0;
  #seen = 0;
  #held = 0;

  constructor(parts: RecorderParts) {
    this.#parts = parts;
    this.#backlog = parts.backlog;
  }

  get calls(): { seen: number; open: number } {
    return { seen: this.#seen, open: this.#open.size };
  }

  begin(route: Route): Recording {
    const { scopes, clock } = this.#parts;
    const number = this.#count++;
    const times: Times = { began: performance.now() };
    const start: Start = { route, scope: scopes.current, trace: activeTrace(), position: clock(), times };
    // A span that waited might miss the host's last export.
    const unhurried = !isTracing();
    const later = (step: (call: Open) => unknown): void =>
      this.#backlog.add(() => this.#advance(number, step), 0, unhurried);
    this.#backlog.add(() => this.#start(number, start), 0, unhurried);
    return {
      request: (text) => this.#backlog.add(this.#ask(number, this.#parseAhead(route, text)), 0, unhurried),
      headers: (get) => {
        const id = route.reader.idHeader && get(route.reader.idHeader);
        if (id) later((call) => (call.id = id));
      },
      data: this.#gatherer(number, start.scope, unhurried ? undefined : times),
      end: (failure) => {
        later((call) => (call.ending ??= { failure }));
        // A reply that came at once leaves us the last to hold the request. V8 collects when the loop turns, and a
        // large text that it finds alive then stays until a full collection.
        this.#parsing.rush();
      },
      discard: () => later(() => this.#forget(number)),
    };
  }

  /** Does now all that was put off. */
  async settle(): Promise<void> {
    // Lets the copy of a `Request` object's body arrive.
    await nextTick();
    await this.#backlog.drain();
    for (const release of this.#parts.unsettled) release();
    this.#expire(timeAt(this.#parts.clock()));
  }

  #start(number: number, { route, scope, trace, position, times }: Start): void {
    const body = new BodyReader(route.reader);
    this.#open.set(number, { route, scope, trace, position, times, body, characters: 0, held: 0, blocks: [] });
    this.#expire(timeAt(position));
  }

  /** For speed, chunks are read many at a time, along with the next other work, such as the response's end. */
  #gatherer(number: number, scope: Scope, times: Times | undefined): Recording["data"] {
    let block: Block | undefined;
    let { inners } = scope;
    return (chunk) => {
      const bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
      if (times) times.lastChunk = performance.now();
      // A block is read in the place of its first chunk, and a scope begun since must not find the reply complete.
      if (inners !== scope.inners) [block, inners] = [undefined, scope.inners];
      if (bytes.length > 0 && !block?.add(bytes)) block = this.#readLater(number, new Block(bytes, block));
    };
  }

  #readLater(number: number, block: Block): Block {
    const read = (): void => {
      const bytes = block.take();
      this.#advance(number, (call) => this.#read(number, call, bytes, block));
    };
    this.#backlog.add(read, block.capacity, true);
    return block;
  }

  #advance(number: number, step: (call: Open) => unknown): void {
    const call = this.#open.get(number);
    if (!call) return;
    try {
      step(call);
      this.#finishIfOver(number, call);
    } catch (error) {
      this.#drop(number, "internal_error", error);
    }
  }

  #parseAhead(route: Route, text: string | undefined): Arriving {
    const request: Arriving = {};
    if (text === undefined) return request;
    request.parsing = this.#parse(route, text, request);
    this.#parsing.add(request.parsing, text.length);
    return request;
  }

  *#parse(route: Route, text: string, request: Arriving): Work<void> {
    try {
      request.parsed = yield* this.#parts.interpreter.memory.parser.parse(route.reader, text);
      request.fromJudge = !request.parsed?.list.catalogue.tools.length && isJudgeCall(text);
    } catch (error) {
      request.failure = { cause: error };
    }
    request.parsing = undefined;
    // What was parsed counts against the backlog's limits until it has been read.
    this.#backlog.add(() => {}, request.parsed?.characters, true);
  }

  *#ask(number: number, request: Arriving): Work<void> {
    // Not `yield*`, which would enter it again if its last step, run by the other backlog, sets this one going.
    while (request.parsing?.next().done === false) yield;
    if (request.fromJudge) return this.#forget(number);
    this.#seen++;
    this.#advance(number, (call) => {
      if (request.failure) throw request.failure.cause;
      const { interpreter, reports } = this.#parts;
      const origin = Object.assign(call.scope.origin, call.trace.ids);
      const asked = interpreter.askParsed(call.route, request.parsed, origin, call.position);
      call.asked = call.route.endpoint === "call" ? reports.addTo(asked, call.scope) : asked;
    });
  }

  #finishIfOver(number: number, call: Open): void {
    if (!call.asked || !(call.ending || call.body.finished) || !this.#open.has(number)) return;
    this.#finish(call, call.asked);
    this.#forget(number);
  }

  #read(number: number, call: Open, chunk: Uint8Array, block: Block): void {
    call.characters += chunk.length;
    if (call.characters > MAX_RESPONSE_CHARACTERS) return this.#drop(number, "too_large");
    call.body.add(chunk);
    if (call.body.streamed) return block.release();
    call.blocks.push(block);
    call.held += chunk.length;
    this.#held += chunk.length;
    this.#expire(timeAt(call.position));
  }

  #finish(call: Open, asked: Asked): void {
    const { interpreter, reports, emit } = this.#parts;
    const body = call.body.body();
    const observation = interpreter.conclude(asked, call.route, {
      body,
      streamed: call.body.streamed,
      failure: call.ending?.failure,
      id: call.id,
    });
    if (!observation) return;
    const { failure, awaiting, responseId } = observation.exchange;
    if (failure === undefined) {
      call.scope.running = awaiting && responseId;
      reports.answered(asked, observation, call.scope);
    }
    const milliseconds = ((call.body.finished && call.times.lastChunk) || performance.now()) - call.times.began;
    emit(observation, { context: call.trace.context, requestModel: asked.exchange.model, milliseconds });
  }

  #expire(now: number): void {
    for (const [number, { position }] of this.#open) {
      const fits = this.#open.size <= MAX_OPEN && this.#held <= MAX_HELD_CHARACTERS;
      if (fits && now - timeAt(position) <= MAX_AGE_MS) return;
      this.#drop(number, "expired");
    }
  }

  #drop(number: number, reason: DropReason, cause?: unknown): void {
    this.#forget(number);
    this.#parts.health.drop(reason, 1, cause);
  }

  #forget(number: number): void {
    const { held = 0, blocks = [] } = this.#open.get(number) ?? {};
    this.#held -= held;
    for (const block of blocks) block.release();
    this.#open.delete(number);
  }
}
