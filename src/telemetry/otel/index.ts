import { clearTimeout, setTimeout } from "node:timers";
import { type Context, ProxyTracer, type Tracer, trace } from "@opentelemetry/api";
import { timeAt } from "../../measure/order.js";
import type { Tool } from "../../measure/tool.js";
import type { Observation } from "../../providers/interpreter.js";
import { Recent } from "../../providers/recent.js";
import type { ChangedVerdict } from "../../store/store.js";
import type { Health } from "../../support/health.js";
import { Member, type Snapshots } from "./member.js";
import { Meters } from "./meters.js";
import { OpenTurns } from "./open-turns.js";
import { processWide, SCOPE } from "./scope.js";
import { traceChoice, traceSearch, traceVerdict } from "./spans.js";
import { type Finished, isChoice } from "./steps.js";

const SWEEP_MS = 60_000;
const MAX_REMEMBERED = 10_000;

interface CallDetails {
  context: Context;
  requestModel: string;
  milliseconds: number;
}

/** One toolsight's metrics, spans and events, for whichever providers the host registers. No method throws. */
export class OpenTelemetry {
  readonly #meters = processWide("meters", () => new Meters());
  /** Steps that have their span, in case two toolsights wrap one client. */
  readonly #traced = processWide("traced", () => new Recent<string>(MAX_REMEMBERED));
  readonly #turns = new OpenTurns();
  readonly #member: Member;
  readonly #health: Health;
  #sweep: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(snapshots: Snapshots, health: Health) {
    this.#health = health;
    this.#member = new Member(snapshots, health);
    this.#meters.join(this.#member);
  }

  observed({ exchange, lists }: Observation, { context, requestModel, milliseconds }: CallDetails): void {
    if (this.#closed) return;
    this.#meters.connect();
    this.#trace(() => {
      const start = timeAt(exchange.position);
      // A search of the app's that nobody named gives itself away by returning references to deferred tools.
      const mayBeSearch = (tool: Tool): boolean =>
        exchange.api === "anthropic.messages" && lists.some((list) => list.defers && !list.find(tool)?.deferred);
      return this.#turns.add({ exchange, context, requestModel, start, end: start + milliseconds }, mayBeSearch);
    });
  }

  judged(verdicts: ChangedVerdict[]): void {
    for (const verdict of verdicts) this.#withTracer((tracer) => traceVerdict(tracer, verdict));
  }

  /** A search goes on waiting, since its turn may still be under way. */
  flush(): void {
    this.#meters.connect();
    this.#trace(() => this.#turns.releaseChoices());
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#sweep);
    this.#trace(() => this.#turns.expire(0));
    this.#meters.leave(this.#member);
  }

  #trace(take: () => Finished[]): void {
    this.#withTracer(() => {
      for (const finished of take()) this.#withTracer((tracer) => this.#traceOnce(tracer, finished));
      if (this.#turns.size === 0 || this.#sweep) return;
      this.#sweep = setTimeout(() => {
        this.#sweep = undefined;
        this.#trace(() => this.#turns.expire());
      }, SWEEP_MS).unref();
    });
  }

  #traceOnce(tracer: Tracer, finished: Finished): void {
    const { id, traceId, steps } = finished.call.exchange;
    const { step } = finished;
    // By place where it has one, since a host may give all the calls of a reply the same id.
    const key = JSON.stringify([traceId, id, step.id, isChoice(finished) ? steps.indexOf(step) : step.itemId]);
    if (this.#traced.has(key)) return;
    this.#traced.add(key);
    if (isChoice(finished)) traceChoice(tracer, finished);
    else traceSearch(tracer, finished);
  }

  #withTracer(work: (tracer: Tracer) => void): void {
    try {
      const tracer = trace.getTracer(SCOPE);
      // The API gives a stand-in only while no provider is registered.
      if (!(tracer instanceof ProxyTracer)) work(tracer);
    } catch (error) {
      this.#health.warn("otel spans", "the OpenTelemetry tracer provider threw, so spans are being lost", error);
    }
  }
}
