import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { MiddlewareHandler } from "hono";
import { heldBy } from "../server/admission.js";

const LARGE_BYTES = 16 * 1024 * 1024;

/**
 * Collects garbage after a large request. One of 32 MiB leaves ten times that behind, and V8 would let the next one's
 * pile on top, past a small container's limit. It changes flags of the process, so it is not for a host's app.
 */
export function sweepAfterLarge(): MiddlewareHandler {
  let collect: (() => void) | undefined;
  return async (c, next) => {
    await next();
    if (heldBy(c) < LARGE_BYTES) return;
    // The second flag reaches the store's thread too, and keeps its garbage small.
    if (!collect) setFlagsFromString("--expose-gc --heap-growing-percent=10");
    collect ??= runInNewContext("gc");
    setImmediate(() => collect?.());
  };
}
