import { timeAt } from "../measure/order.js";
import { MessageStream } from "../providers/claude-code/stream.js";
import { isObject, type Json, object } from "../providers/json.js";
import { isJudgeCall } from "../support/judge-mark.js";
import { type Watcher, watchIterable } from "./agent-sdk-watch.js";
import { activeTrace, type Scope } from "./context.js";
import type { RecorderParts } from "./recorder.js";

/** So many queries may hold a reply back. Only those that the app left unread stay for long. */
const MAX_UNSETTLED = 1000;
const READ = new Set<unknown>(["assistant", "user", "system", "result", "conversation_reset"]);

/** What is recorded already, and for whom. */
const recorded = new WeakMap<object, RecorderParts>();

/** The Agent SDK's `query` function, or what it returns. The function has no mark, so other functions pass too. */
export function isAgentQuery(value: unknown): boolean {
  if (typeof value === "function") {
    return value.name !== "fetch" && !/^class\b/.test(Function.prototype.toString.call(value));
  }
  return isObject(value) && typeof value.next === "function" && Symbol.asyncIterator in value;
}

export function wrapAgentQuery<Q>(value: Q, parts: RecorderParts): Q {
  if (!isObject(value) && typeof value !== "function") return value;
  if (recorded.get(value) === parts) return value;
  const wrapped =
    typeof value === "function"
      ? new Proxy(value, { apply: (query, self, given: unknown[]) => start(query, self, given, parts) })
      : watchIterable(value, new QueryRecording(parts, {}));
  recorded.set(wrapped, parts);
  return wrapped;
}

// oxlint-disable-next-line typescript/no-unsafe-function-type -- it is called with whatever the app gave
function start(query: Function, self: unknown, given: unknown[], parts: RecorderParts): unknown {
  if (isJudgeCall(object(given[0]).prompt)) return Reflect.apply(query, self, given);
  let recording: QueryRecording | undefined;
  let sent = given;
  try {
    const [parameters, ...rest] = given;
    const { prompt, options } = object(parameters);
    const { prompted } = (recording = new QueryRecording(parts, object(options)));
    if (typeof prompt === "string") prompted({ message: { content: prompt } });
    else if (isObject(prompt) && Symbol.asyncIterator in prompt) {
      sent = [{ ...object(parameters), prompt: watchIterable(prompt, { value: prompted }) }, ...rest];
    }
  } catch (error) {
    parts.health.drop("internal_error", 1, error);
  }
  const result: unknown = Reflect.apply(query, self, sent);
  if (!isObject(result) || !(Symbol.asyncIterator in result)) {
    parts.health.warn("wrap", "a wrapped function returned no Agent SDK query, so its calls are not recorded");
    return result;
  }
  if (!recording || recorded.get(result) === parts) return result;
  const watched = watchIterable(result, recording);
  recorded.set(watched, parts);
  return watched;
}

/** Follows one query. As with any call, the work is put off until the app has had the message. */
class QueryRecording implements Watcher {
  readonly #parts: RecorderParts;
  readonly #stream: MessageStream;
  #scope: Scope;

  constructor(parts: RecorderParts, options: Json) {
    const trace = activeTrace();
    this.#parts = parts;
    this.#scope = parts.scopes.current;
    this.#stream = new MessageStream({
      memory: parts.interpreter.memory,
      // The SDK gives its process this one's environment, unless the options have another.
      options: { ...options, env: options.env ?? { ENABLE_TOOL_SEARCH: process.env.ENABLE_TOOL_SEARCH } },
      origin: () => ({ ...this.#scope.origin, ...trace.ids }),
      emit(observation, ended) {
        const { model, position } = observation.exchange;
        const milliseconds = Math.max(0, timeAt(ended) - timeAt(position));
        parts.emit(observation, { context: trace.context, requestModel: model, milliseconds });
      },
    });
  }

  readonly prompted = (message: unknown): void => {
    const copy = copyOf(message);
    this.#later(() => this.#stream.prompt(copy));
  };

  value(message: unknown): void {
    const { type, event } = object(message);
    if (!READ.has(type) && object(event).type !== "message_delta") return;
    const [copy, position] = [copyOf(message), this.#parts.clock()];
    const { current } = this.#parts.scopes;
    this.#later(() => {
      // A query of many turns is read in a context for each, and one that is read outside any keeps its own.
      if (!current.isRoot) this.#scope = current;
      this.#stream.add(copy, position);
    });
  }

  end(): void {
    this.#later(() => this.#stream.end());
  }

  readonly #release = (): void => {
    this.#parts.unsettled.delete(this.#release);
    this.#guarded(() => this.#stream.release());
  };

  #later(step: () => void): void {
    const { backlog, unsettled } = this.#parts;
    backlog.add(() => {
      this.#guarded(step);
      if (this.#stream.holding) unsettled.add(this.#release);
      else unsettled.delete(this.#release);
      if (unsettled.size > MAX_UNSETTLED) unsettled.values().next().value?.();
    });
  }

  #guarded(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.#parts.health.drop("internal_error", 1, error);
    }
  }
}

/** The app may reuse or edit a message before it is read. */
function copyOf(value: unknown): Json {
  const entry = object(value);
  const message = object(entry.message);
  const content: unknown = Array.isArray(message.content)
    ? message.content.map((it) => ({ ...object(it) }))
    : message.content;
  return { ...entry, message: { ...message, content } };
}
