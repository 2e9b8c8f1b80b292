/** What a sender and a collector agree on. Either may be the newer, so all of it may be added to but never changed. */

/** Under a name of their own, since the proxy serves them beside a provider's routes, and OpenAI has /v1/batches. */
export const ROUTES = {
  batches: "/v1/collector/batches",
  catalogues: "/v1/collector/catalogues",
  revisions: "/v1/collector/revisions",
  overview: "/v1/collector/overview",
  judge: "/v1/collector/judge",
} as const;

export type Route = keyof typeof ROUTES;

/** Prunes, erases or rebuilds. */
export const UPKEEP_ROUTE = "/v1/collector/upkeep";

/** Until it is done, send the same request again with this `id`. */
export type UpkeepReply<T> = { id: string; done: false } | { id: string; done: true; result: T };

export interface BatchReply {
  /** How many exchanges were new. */
  stored: number;
  /** Exchanges that will never be taken, and what is wrong with the first. */
  refused?: Refused;
  /** With status 409: catalogues to send first. Nothing was stored. */
  missing?: string[];
  /** The batch's own, if it had one. */
  nonce?: string;
}

export interface Refused {
  count: number;
  cause: string;
  /** The reason to count them under, if not `refused`. */
  reason?: string;
}

/** From an index, and up to another. */
export type Range = [from: number, to: number];

export interface CatalogueReply {
  /** Tools whose definitions are to be sent first, counted through all the request's catalogues. */
  missing: Range[];
}

export function addRefused(a: Refused | undefined, b: Refused | undefined): Refused | undefined {
  if (!a || !b) return a ?? b;
  return { count: a.count + b.count, cause: a.cause, ...(a.reason === b.reason && { reason: a.reason }) };
}
