import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { MiddlewareHandler } from "hono";
import { heldBy } from "../server/admission.js";

const LARGE_BYTES = 16 * 1024 * 1024;

/**
 * Collects garbage after a large request. One of 32 MiB leaves ten times that behind, and V8 would let the next one's
 * pile on top, past a small container's limit. It changes a flag of the process, so it is not for a host's app.
 */
export function sweepAfterLarge(): MiddlewareHandler {
  let collect: (() => void) | undefined;
  return async (c, next) => {
    await next();
    if (heldBy(c) < LARGE_BYTES) return;
    if (!collect) setFlagsFromString("--expose-gc");
    collect ??= runInNewContext("gc");
    setImmediate(() => collect?.());
  };
}
