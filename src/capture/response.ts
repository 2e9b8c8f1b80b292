import { EventEmitter } from "node:events";
import { finished } from "node:stream";
import { isObject } from "../providers/json.js";
import type { Recording } from "./recorder.js";

/** A copy keeps these, which the `Response` constructor cannot set, or not to every value. */
const CARRIED_OVER = ["url", "redirected", "type", "headers", "statusText"] as const;

type CauseOf = (error: unknown) => string;

/** A client's time-out may abort by a signal that we never see. */
export function causeOf(error: unknown, signal?: AbortSignal | null): string {
  return signal?.aborted || (isObject(error) && error.name === "AbortError") ? "aborted" : "network";
}

/** Returns a response that reads exactly like `response`, and shows each chunk to `recording` as the app takes it. */
export function observe(response: Response, recording: Recording, causeOf: CauseOf): Response {
  recording.headers((name) => response.headers.get(name));
  const body: unknown = response.body;
  if (body instanceof EventEmitter) {
    observeNodeStream(body, recording, causeOf);
    return response;
  }
  if (!(body instanceof ReadableStream) || body.locked) {
    recording.end();
    return response;
  }
  const { status, headers } = response;
  const copy = resemble(new Response(relay(response, recording, causeOf), { status, headers }), response);
  watchForFailure(body, recording, causeOf);
  return copy;
}

/**
 * Tells of an abort that comes while the app is not reading. It takes no lock and holds no response, so one that the
 * app drops unread is still collected, which frees its connection.
 */
function watchForFailure(body: unknown, recording: Recording, causeOf: CauseOf): void {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- it takes web streams too, which its types omit
  finished(body as NodeJS.ReadableStream, (error) => error && recording.end(causeOf(error)));
}

/** Bytes are copied, since they are read later and the app may by then have reused their memory. */
function show(chunk: unknown, recording: Recording): void {
  if (typeof chunk === "string") recording.data(chunk);
  else if (chunk instanceof Uint8Array) recording.data(Buffer.from(chunk));
}

function resemble(copy: Response, original: Response): Response {
  for (const [key, value] of Object.entries(original)) if (!(key in copy)) Reflect.set(copy, key, value);
  for (const key of CARRIED_OVER) Object.defineProperty(copy, key, { value: original[key], configurable: true });
  const clone = (): Response => resemble(Response.prototype.clone.call(copy), original);
  return Object.defineProperty(copy, "clone", { value: clone, configurable: true, writable: true });
}

/** A byte stream reads only when asked, so nothing is read ahead of the app. `tee()` would buffer without limit. */
function relay(response: Response, recording: Recording, causeOf: CauseOf): ReadableStream<Uint8Array> {
  let reader: ReadableStreamDefaultReader<unknown> | undefined;
  let cancelled = false;
  const read = async (): Promise<Uint8Array<ArrayBuffer> | undefined> => {
    try {
      // Locked late, since a locked body is not cancelled when its response is collected.
      const next = await (reader ??= response.body?.getReader())?.read();
      return !next || next.done ? undefined : copyOf(next.value);
    } catch (error) {
      recording.end(causeOf(error));
      throw error;
    }
  };

  return new ReadableStream({
    type: "bytes",
    async pull(controller) {
      let bytes = await read();
      while (bytes?.length === 0) bytes = await read();
      if (cancelled) return;
      if (bytes) {
        show(bytes, recording);
        controller.enqueue(bytes);
        return;
      }
      recording.end();
      controller.close();
      controller.byobRequest?.respond(0);
    },
    cancel(reason) {
      cancelled = true;
      recording.end("aborted");
      return (reader ?? response.body)?.cancel(reason);
    },
  });
}

/** A byte stream takes over the memory that it is given, and a chunk may share its memory with others. */
function copyOf(chunk: unknown): Uint8Array<ArrayBuffer> {
  if (typeof chunk === "string") return new TextEncoder().encode(chunk);
  if (ArrayBuffer.isView(chunk)) return new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength).slice();
  if (chunk instanceof ArrayBuffer) return new Uint8Array(chunk).slice();
  throw new TypeError("Received non-Uint8Array chunk");
}

/** `node-fetch` gives a Node stream. A `data` listener would set it flowing, so its events are watched instead. */
export function observeNodeStream(stream: EventEmitter, recording: Recording, causeOf: CauseOf): void {
  const emit = stream.emit.bind(stream);
  stream.emit = (event: string | symbol, ...args: unknown[]): boolean => {
    if (event === "data") show(args[0], recording);
    else if (event === "end") recording.end();
    else if (event === "error") recording.end(causeOf(args[0]));
    else if (event === "close") recording.end("aborted");
    return emit(event, ...args);
  };
}
