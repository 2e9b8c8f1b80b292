import { EventEmitter } from "node:events";
import { finished } from "node:stream";
import { setImmediate } from "node:timers";
import type { Recording } from "./recorder.js";
import { relayed } from "./relay.js";
import { Viewer } from "./viewer.js";
import { watchInPlace } from "./watch-body.js";

/** Returns a response that reads exactly like `response`, and shows each chunk to `recording` as the app takes it. */
export function observe(response: Response, recording: Recording, signal?: AbortSignal | null): Response {
  recording.headers((name) => response.headers.get(name));
  const body: unknown = response.body;
  if (body instanceof EventEmitter) {
    observeNodeStream(body, recording, signal);
    return response;
  }
  if (!(body instanceof ReadableStream) || body.locked) {
    recording.end();
    return response;
  }
  const viewer = new Viewer(recording, signal);
  const observed = watchInPlace(response, body, viewer) ? response : relayed(response, viewer);
  // For speed: most bodies have been read by then.
  setImmediate(watchForEnd, body, viewer);
  return observed;
}

/**
 * Tells of an abort that comes while the app is not reading, and of a body that was read by a way that we do not see.
 * It takes no lock and holds no response, so one that the app drops unread is still collected, which frees its
 * connection. It calls back after the promises of the last read have settled.
 */
function watchForEnd(body: unknown, viewer: Viewer): void {
  if (viewer.ended) return;
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- it takes web streams too, which its types omit
  finished(body as NodeJS.ReadableStream, (error) => (error ? viewer.fail(error) : viewer.end()));
}

/** `node-fetch` gives a Node stream. A `data` listener would set it flowing, so its events are watched instead. */
export function observeNodeStream(stream: EventEmitter, recording: Recording, signal?: AbortSignal | null): void {
  const viewer = new Viewer(recording, signal);
  const emit = stream.emit.bind(stream);
  stream.emit = (event: string | symbol, ...args: unknown[]): boolean => {
    if (event === "data") viewer.show(args[0]);
    else if (event === "end") viewer.end();
    else if (event === "error") viewer.fail(args[0]);
    else if (event === "close") viewer.end("aborted");
    return emit(event, ...args);
  };
}
