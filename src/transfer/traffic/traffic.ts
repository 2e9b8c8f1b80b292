import type { Origin } from "../../measure/exchange.js";
import { END_OF_TIME } from "../../measure/order.js";
import { digest, nameOf, referenceOf } from "../../providers/identity.js";
import type { Interpreter, Observation } from "../../providers/interpreter.js";
import { type Json, string, stringify } from "../../providers/json.js";
import { InvalidInputError } from "../../support/errors.js";
import { isJudgeCall } from "../../support/judge-mark.js";
import { redactKeys } from "../../support/redact.js";
import type { Summary } from "../summary.js";
import { type TimeSettings, timeOf } from "../time.js";
import type { Call } from "./call.js";
import { endingOf, requestText } from "./ending.js";
import { routeFor } from "./format.js";
import { Timeline } from "./timeline.js";

/** No model answered before this, so an earlier `created` is a placeholder. */
const EARLIEST_CREATED = Date.UTC(2020, 0, 1);

export interface TrafficParts {
  agent: string;
  times: TimeSettings;
  summary: Summary;
}

/** Turns the logged calls of one file into exchanges. */
export class Traffic {
  readonly #parts: TrafficParts;
  readonly #timeline: Timeline;
  /** How often each call with no id has come, with no time and at the latest time. Retries can be alike to the byte. */
  readonly #untimed = new Map<string, number>();
  #latest = { time: 0, seen: new Map<string, number>() };

  constructor(parts: TrafficParts, modified: number) {
    this.#parts = parts;
    this.#timeline = new Timeline(modified);
  }

  /** `context` is what the log says beside the call. Throws the reason for a call that has to be skipped. */
  add(call: Call, context: Json, interpreter: Interpreter): Observation[] {
    const { summary, times } = this.#parts;
    const { status = 200 } = call;
    // A client follows a redirect, and the log has that request too.
    const route = status >= 300 && status < 400 ? undefined : routeFor(call, context);
    const request = route && requestText(call.request);
    if (!route || isJudgeCall(request)) {
      summary.calls.other++;
      return [];
    }
    const logged = call.time === undefined ? undefined : timeOf(call.time, times);
    const ending = endingOf(call, route.reader);
    const origin = this.#originOf(context);
    const asked = interpreter.ask(route, request, origin, 0);
    const observation = interpreter.conclude(asked, route, ending);
    if (!observation) {
      summary.calls.other++;
      return [];
    }

    const { exchange } = observation;
    // Here the log is more likely at fault than the provider, so it is not counted as a failed call.
    if (exchange.failure === "unreadable") {
      throw new InvalidInputError(
        call.response === undefined
          ? "the body of the response was not saved"
          : `the response is cut off, or is not one of ${route.reader.api}`,
      );
    }
    const time = logged ?? createdAt(ending.body, call);
    if (exchange.id === asked.exchange.id) {
      exchange.id = this.#idOf([origin.conversation, origin.key, exchange.model, request, ending], time);
    }
    if (time === undefined) summary.note("untimed");
    if (request === undefined && route.endpoint === "call") summary.note("noRequest");
    return this.#timeline.add(observation, time);
  }

  end(): Observation[] {
    return this.#timeline.end();
  }

  #originOf(context: Json): Origin {
    const reference = (value: unknown): string | undefined => {
      const text = typeof value === "number" ? String(value) : string(value);
      // In a gateway's log, `key` may well be the caller's API key.
      return text !== undefined && redactKeys(text) === text ? referenceOf(text) : undefined;
    };
    return {
      agent: nameOf(context.agent) ?? this.#parts.agent,
      conversation: reference(context.conversation ?? context.conversation_id ?? context.conversationId),
      key: reference(context.key),
      traceId: reference(context.traceId ?? context.trace_id),
      probe: context.probe === true || undefined,
    };
  }

  /** The same for the same call in any file under any name, so that importing it again adds nothing. */
  #idOf(content: unknown[], time: number | undefined): string {
    if (time !== undefined && time !== this.#latest.time) this.#latest = { time, seen: new Map() };
    const seen = time === undefined ? this.#untimed : this.#latest.seen;
    const hash = digest([time, ...content].map(stringify).join());
    const repeats = seen.get(hash) ?? 0;
    seen.set(hash, repeats + 1);
    return `imported_${hash}_${repeats}`;
  }
}

/** The provider's own time for a response. */
function createdAt(body: Json | undefined, call: Call): number | undefined {
  const created = body?.created ?? body?.created_at ?? body?.createTime;
  return [
    typeof created === "number" ? Math.floor(created * 1000) : Date.parse(string(created) ?? ""),
    Date.parse(call.header("date") ?? ""),
  ].find((time) => time >= EARLIEST_CREATED && time < END_OF_TIME);
}
