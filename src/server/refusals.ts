import type { RefusalReason } from "../support/collector-counts.js";
import { BusyError } from "./admission.js";

const REASONS: Record<number, RefusalReason> = {
  401: "denied",
  403: "denied",
  413: "too_large",
  429: "rate_limited",
};

/** Names an error's answer for the metrics and the log, which may show nothing that a sender wrote. */
export function refusalOf(status: number, error: Error | undefined): RefusalReason {
  if (error instanceof BusyError) return "busy";
  return REASONS[status] ?? (status >= 500 ? "store_error" : "invalid");
}
