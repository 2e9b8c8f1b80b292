export const REFUSAL_REASONS = ["invalid", "too_large", "denied", "rate_limited", "busy", "store_error"] as const;
export type RefusalReason = (typeof REFUSAL_REASONS)[number];

/** What a process that serves the HTTP API has done for its senders. */
export class CollectorCounts {
  /** Until it is set, the process shows none of these. */
  isServing = false;
  batches = 0;
  readonly exchanges = { stored: 0, duplicate: 0, refused: 0 };
  commits = 0;
  commitSeconds = 0;
  readonly refusals = new Map<RefusalReason, number>();
  readonly inFlight = { requests: 0, bytes: 0 };

  refuse(reason: RefusalReason): void {
    this.refusals.set(reason, (this.refusals.get(reason) ?? 0) + 1);
  }
}
