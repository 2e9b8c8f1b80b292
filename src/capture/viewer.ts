import { isAnyArrayBuffer } from "node:util/types";
import { isObject } from "../providers/json.js";
import type { Recording } from "./recorder.js";

/** A client's time-out may abort by a signal that we never see. */
export function causeOf(error: unknown, signal?: AbortSignal | null): string {
  return signal?.aborted || (isObject(error) && error.name === "AbortError") ? "aborted" : "network";
}

/** The same memory, as bytes. */
export function bytesOf(chunk: unknown): Uint8Array | undefined {
  if (chunk instanceof Uint8Array) return chunk;
  if (ArrayBuffer.isView(chunk)) return new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  return isAnyArrayBuffer(chunk) ? new Uint8Array(chunk) : undefined;
}

/** Tells a recording what the app takes from a body. Several things can report the end, and the first counts. */
export class Viewer {
  #recording: Recording | undefined;
  readonly #signal: AbortSignal | null | undefined;

  constructor(recording: Recording, signal?: AbortSignal | null) {
    this.#recording = recording;
    this.#signal = signal;
  }

  get ended(): boolean {
    return this.#recording === undefined;
  }

  show(chunk: unknown): void {
    const data = typeof chunk === "string" ? chunk : bytesOf(chunk);
    if (data === undefined) this.end("network");
    else this.#recording?.data(data);
  }

  fail(error: unknown): void {
    this.end(causeOf(error, this.#signal));
  }

  end(failure?: string): void {
    this.#recording?.end(failure);
    this.#recording = undefined;
  }
}
