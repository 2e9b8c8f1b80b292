import type { Retention } from "../../support/retention.js";

export interface PruneRequest {
  /** Absent only for a collector, which then goes by its own. */
  retention?: Retention;
  compact: boolean;
  /** A position. A collector goes by its own clock. */
  now: number;
}

export interface EraseRequest {
  reference: string;
  compact: boolean;
  /** A position. A collector goes by its own clock. */
  now: number;
}

/** What one run deleted, and how far back the store now goes. Times are ISO 8601, and `null` where nothing ever went. */
export interface Pruned {
  /** Exchanges and labels that stay, without their text. */
  texts: number;
  turns: number;
  exchanges: number;
  labels: number;
  rollups: number;
  catalogues: number;
  before: Record<keyof Retention, string | null>;
  /** The SQLite file was written anew and its log emptied, so neither holds what was deleted. */
  wiped: boolean;
}

/** The receipt of an erasure. It holds nothing of the conversation. */
export interface Erased {
  at: string;
  turns: number;
  exchanges: number;
  labels: number;
  /** Turns that were left, since they may as well be another conversation's with the same words. Each can be erased. */
  doubtful: string[];
  /** The SQLite file was written anew and its log emptied, so neither holds what was erased. Never on PostgreSQL. */
  wiped: boolean;
}

/** The facts that all was derived from again. */
export interface Rebuilt {
  exchanges: number;
  labels: number;
}

/** Each may take minutes. */
export interface Upkeep {
  prune(request: PruneRequest): Promise<Pruned>;
  erase(request: EraseRequest): Promise<Erased>;
  /** Throws away all that is derived, and derives it again from the facts. */
  rebuild(): Promise<Rebuilt>;
}
