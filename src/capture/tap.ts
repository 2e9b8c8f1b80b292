import { setImmediate } from "node:timers";
import { isArrayBuffer, isArrayBufferView } from "node:util/types";
import { routeOf } from "../providers/readers.js";
import { isEvalCall } from "../support/eval-mark.js";
import type { Health } from "../support/health.js";
import { hiddenField } from "./hidden-field.js";
import type { Recorder, Recording } from "./recorder.js";
import { observe } from "./response.js";
import { noteUnrecognised } from "./unrecognised.js";
import { causeOf } from "./viewer.js";

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** A request, as much of it as we look at. Its headers are never read, so no key can be kept. */
interface Outgoing {
  url: string;
  method?: string;
  /** Text, bytes, a `Blob`, a `Request`, or a promise of text. */
  body?: unknown;
  signal?: AbortSignal | null;
}

type Middleware = (request: Outgoing, next: (request: Outgoing) => Promise<Response>) => Promise<Response>;

/** Sits between a client and its transport. The app gets the same bytes and the same errors as without it. */
export class Tap {
  readonly #recorder: Recorder;
  readonly #health: Health;
  /** Responses already recorded, in case one tap is inside another. */
  readonly #recorded = hiddenField<true>();
  /** For each error of this tick, the latest call to begin that it failed. */
  readonly #failures = new Map<unknown, number>();
  #count = 0;

  constructor(recorder: Recorder, health: Health) {
    this.#recorder = recorder;
    this.#health = health;
  }

  fetch(inner: Fetch): Fetch {
    return (...args) =>
      this.#send(
        () => describe(...args),
        () => inner(...args),
      );
  }

  readonly middleware: Middleware = (request, next) =>
    this.#send(
      () => request,
      () => next(request),
    );

  #send(request: () => Outgoing, transport: () => Promise<Response>): Promise<Response> {
    const started = this.#guard(() => this.#begin(request()));
    if (!started) return transport();
    let pending: Promise<Response>;
    try {
      pending = transport();
    } catch (error) {
      this.#failed(started, error);
      throw error;
    }
    return this.#follow(started, pending);
  }

  /** For a transport that is no `fetch`, which then tells the recording of the response itself. Never throws. */
  open(request: Outgoing): Recording | undefined {
    return this.#guard(() => this.#begin(request))?.recording;
  }

  #begin({ url, method = "GET", body, signal }: Outgoing): Started | undefined {
    if (isEvalCall()) return undefined;
    const route = routeOf(method, url);
    if (!route) {
      if (method.toUpperCase() === "POST") noteUnrecognised(url, body, this.#health);
      return undefined;
    }
    const text = textOf(body);
    const recording = this.#recorder.begin(route);
    if (text instanceof Promise) {
      void text.catch(() => undefined).then((copy) => recording.request(copy));
    } else recording.request(text);
    return { number: this.#count++, recording, signal };
  }

  /** Apart from `#send`, so that no closure here keeps the request's body alive while the response streams. */
  async #follow(started: Started, pending: Promise<Response>): Promise<Response> {
    let response: Response;
    try {
      response = await pending;
    } catch (error) {
      this.#failed(started, error);
      throw error;
    }
    return this.#guard(() => this.#received(started, response), started) ?? response;
  }

  #received(started: Started, response: Response): Response {
    const { recording } = started;
    if (this.#recorded.get(response)) {
      recording.discard();
      return response;
    }
    // A client that retries never reads the body, so the status has to do.
    if (!response.ok) recording.end(`http_${response.status}`);
    const observed = response.ok ? observe(response, recording, started.signal) : response;
    this.#recorded.set(observed, true);
    return observed;
  }

  /** An inner tap begins later and fails sooner. Calls that merely share an abort reason fail in the order begun. */
  #failed(started: Started, error: unknown): void {
    if (started.number < (this.#failures.get(error) ?? 0)) return started.recording.discard();
    started.recording.end(causeOf(error, started.signal));
    if (this.#failures.size === 0) setImmediate(() => this.#failures.clear());
    this.#failures.set(error, started.number);
  }

  #guard<T>(work: () => T, started?: Started): T | undefined {
    try {
      return work();
    } catch (error) {
      started?.recording.discard();
      this.#health.drop("internal_error", 1, error);
      return undefined;
    }
  }
}

interface Started {
  number: number;
  recording: Recording;
  signal?: AbortSignal | null;
}

function describe(input: string | URL | Request, init?: RequestInit): Outgoing {
  if (typeof input !== "object" || input === null || !("url" in input)) {
    return { url: String(input), method: init?.method, body: init?.body, signal: init?.signal };
  }
  const { url, method, signal } = input;
  return { url, method: init?.method ?? method, body: init?.body ?? input, signal: init?.signal ?? signal };
}

/** A body that is a stream can be read only once, and that once is the app's. */
function textOf(body: unknown): string | Promise<string | undefined> | undefined {
  if (typeof body === "string" || body instanceof Promise) return body;
  if (isArrayBufferView(body) || isArrayBuffer(body)) return new TextDecoder().decode(body);
  if (body instanceof Blob) return body.text();
  return body instanceof Request && body.body && !body.bodyUsed ? body.clone().text() : undefined;
}
