import { EventEmitter } from "node:events";
import type { Recording } from "./recorder.js";

/** A copy keeps these, which the `Response` constructor cannot set. */
const CARRIED_OVER = ["url", "redirected", "type", "headers"] as const;

/** Returns a response that reads exactly like `response`, and shows each chunk to `recording` as the app takes it. */
export function observe(response: Response, recording: Recording, causeOf: () => string): Response {
  const decoder = new TextDecoder();
  const see = (chunk: unknown): void => {
    if (typeof chunk === "string") recording.data(chunk);
    else if (chunk instanceof Uint8Array) recording.data(decoder.decode(chunk, { stream: true }));
  };
  const body: unknown = response.body;
  if (body instanceof EventEmitter) {
    observeNodeStream(body, see, recording, causeOf);
    return response;
  }
  if (!(body instanceof ReadableStream) || body.locked) {
    recording.end();
    return response;
  }
  const { status, statusText, headers } = response;
  return resemble(new Response(relay(response, see, recording, causeOf), { status, statusText, headers }), response);
}

function resemble(copy: Response, original: Response): Response {
  for (const key of CARRIED_OVER) Object.defineProperty(copy, key, { value: original[key], configurable: true });
  const clone = (): Response => resemble(Response.prototype.clone.call(copy), original);
  return Object.defineProperty(copy, "clone", { value: clone, configurable: true, writable: true });
}

/** A byte stream reads only when asked, so nothing is read ahead of the app. `tee()` would buffer without limit. */
function relay(
  response: Response,
  see: (chunk: unknown) => void,
  recording: Recording,
  causeOf: () => string,
): ReadableStream<Uint8Array> {
  // Locked late, so that a response which the app drops unread still frees its connection when it is collected.
  let reader: ReadableStreamDefaultReader<unknown> | undefined;
  let cancelled = false;
  const open = (): ReadableStreamDefaultReader<unknown> | undefined => {
    reader = response.body?.getReader();
    // Also tells of an abort that comes while the app is not reading.
    reader?.closed.catch(() => recording.end(causeOf()));
    return reader;
  };

  return new ReadableStream({
    type: "bytes",
    async pull(controller) {
      for (;;) {
        const next = await (reader ?? open())?.read();
        if (cancelled) return;
        if (!next || next.done) {
          recording.end();
          controller.close();
          controller.byobRequest?.respond(0);
          return;
        }
        const bytes = copyOf(next.value);
        if (bytes.length === 0) continue;
        see(bytes);
        controller.enqueue(bytes);
        return;
      }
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
function observeNodeStream(
  stream: EventEmitter,
  see: (chunk: unknown) => void,
  recording: Recording,
  causeOf: () => string,
): void {
  const emit = stream.emit.bind(stream);
  stream.emit = (event: string | symbol, ...args: unknown[]): boolean => {
    if (event === "data") see(args[0]);
    else if (event === "end") recording.end();
    else if (event === "error") recording.end(causeOf());
    else if (event === "close") recording.end("aborted");
    return emit(event, ...args);
  };
}
