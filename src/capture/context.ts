import { AsyncLocalStorage } from "node:async_hooks";
import { isSpanContextValid, trace } from "@opentelemetry/api";
import type { Origin } from "../measure/exchange.js";
import { nameOf, referenceOf } from "../providers/identity.js";

/** What the app can say about the model calls made inside `sight.context()`. An inner context adds to an outer. */
export interface Context {
  /** Overrides the `agent` option. */
  agent?: string;
  conversation?: string;
  /** The app's own name for the turn, such as a message id. Corrections can use it. */
  key?: string;
  /** Marks test traffic, which stays out of the figures for real traffic. */
  probe?: boolean;
}

export class Scope {
  readonly #context: Omit<Origin, "parent">;
  readonly #outer: Scope | undefined;
  /** The response whose tool calls the app is running. A turn that opens in an inner scope is its subagent. */
  running: string | undefined;

  constructor(context: Omit<Origin, "parent">, outer?: Scope) {
    this.#context = context;
    this.#outer = outer;
  }

  inner({ agent, conversation, key, probe }: Context): Scope {
    const outer = this.#context;
    const text = (value: unknown): unknown => (typeof value === "number" ? String(value) : value);
    const context = {
      agent: nameOf(agent) ?? outer.agent,
      conversation: referenceOf(text(conversation)) ?? outer.conversation,
      key: referenceOf(text(key)) ?? outer.key,
      probe: (probe ?? outer.probe) ? (true as const) : undefined,
    };
    return new Scope(context, this);
  }

  get origin(): Origin {
    return { ...this.#context, parent: this.#parent };
  }

  get #parent(): string | undefined {
    // The outermost scope is shared by every unrelated call, so what runs there says nothing.
    const outer = this.#outer;
    return outer && outer.#outer ? (outer.running ?? outer.#parent) : undefined;
  }
}

export class Scopes {
  readonly #storage = new AsyncLocalStorage<Scope>();
  readonly #root: Scope;

  constructor(agent: string) {
    this.#root = new Scope({ agent });
  }

  get current(): Scope {
    return this.#storage.getStore() ?? this.#root;
  }

  run<T>(context: Context | undefined, work: () => T): T {
    return this.#storage.run(this.current.inner(context ?? {}), work);
  }
}

export function activeTrace(): Pick<Origin, "traceId" | "spanId"> {
  const span = trace.getActiveSpan()?.spanContext();
  return span && isSpanContextValid(span) ? { traceId: span.traceId, spanId: span.spanId } : {};
}
