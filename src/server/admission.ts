import type { Context, MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import type { CollectorCounts } from "../support/collector-counts.js";

/** Of estimated memory, for all requests together. It is some seconds of what a store can commit. */
const BUDGET = 32 * 1024 * 1024;
/** The most of it for one request. The library's own need a third of this, but for a huge exchange or catalogue. */
const SHARE = BUDGET / 4;
/** Its socket, headers and promises. So the budget also holds the requests to 2,048. */
const BYTES_PER_REQUEST = 16 * 1024;

interface Holding {
  bytes: number;
  /** Absent once the request has been answered. */
  take?: (bytes: number) => void;
}

/** By the request, which stays the same through mounted apps. */
const holdings = new WeakMap<Request, Holding>();

/** Too much is in flight. Nothing of the request was stored. */
export class BusyError extends HTTPException {
  constructor() {
    super(503, { message: "the collector is busy; try again" });
  }
}

/** Counts memory against a request that `admission` let in, before it is spent. Throws if there is no room. */
export function hold(c: Context, bytes: number): void {
  holdings.get(c.req.raw)?.take?.(bytes);
}

export function heldBy(c: Context): number {
  return holdings.get(c.req.raw)?.bytes ?? 0;
}

/**
 * Back-pressure: refuses what does not fit the budget or its share. One request at a time is let past it, and is then not counted
 * in it, so that the largest body is not shut out by a stream of small ones, nor they by it.
 */
export function admission(inFlight: CollectorCounts["inFlight"]): MiddlewareHandler {
  let exempt: Holding | undefined;
  return async (c, next) => {
    const own: Holding = { bytes: 0 };
    own.take = (bytes) => {
      const fits = own.bytes + bytes <= SHARE && inFlight.bytes - (exempt?.bytes ?? 0) + bytes <= BUDGET;
      if (!fits && exempt !== own) {
        if (exempt) throw new BusyError();
        exempt = own;
      }
      own.bytes += bytes;
      inFlight.bytes += bytes;
    };
    own.take(BYTES_PER_REQUEST);
    holdings.set(c.req.raw, own);
    inFlight.requests++;
    try {
      await next();
    } finally {
      own.take = undefined;
      inFlight.requests--;
      inFlight.bytes -= own.bytes;
      if (exempt === own) exempt = undefined;
    }
  };
}
