import type { Context, MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import type { CollectorCounts } from "../support/collector-counts.js";

/** Of estimated memory, for all requests together. It is some seconds of what a store can commit. */
const BUDGET = 32 * 1024 * 1024;
/** Its socket, headers and promises. So the budget also holds the requests to 2,048. */
const BYTES_PER_REQUEST = 16 * 1024;

type Take = (bytes: number) => void;

/** By the request, which stays the same through mounted apps. */
const takers = new WeakMap<Request, Take>();

/** Too much is in flight. Nothing of the request was stored. */
export class BusyError extends HTTPException {
  constructor() {
    super(503, { message: "the collector is busy; try again" });
  }
}

/** Counts memory against a request that `admission` let in, before it is spent. Throws if there is no room. */
export function hold(c: Context, bytes: number): void {
  takers.get(c.req.raw)?.(bytes);
}

/**
 * Back-pressure: refuses what does not fit the budget. One request at a time is let past it, and is then not counted
 * in it, so that the largest body is not shut out by a stream of small ones, nor they by it.
 */
export function admission(inFlight: CollectorCounts["inFlight"]): MiddlewareHandler {
  let exempt: { bytes: number } | undefined;
  return async (c, next) => {
    const own = { bytes: 0 };
    const take: Take = (bytes) => {
      if (exempt !== own && inFlight.bytes - (exempt?.bytes ?? 0) + bytes > BUDGET) {
        if (exempt) throw new BusyError();
        exempt = own;
      }
      own.bytes += bytes;
      inFlight.bytes += bytes;
    };
    const { raw } = c.req;
    take(BYTES_PER_REQUEST);
    takers.set(raw, take);
    inFlight.requests++;
    try {
      await next();
    } finally {
      takers.delete(raw);
      inFlight.requests--;
      inFlight.bytes -= own.bytes;
      if (exempt === own) exempt = undefined;
    }
  };
}
