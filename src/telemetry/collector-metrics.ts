import { type CollectorCounts, REFUSAL_REASONS } from "../support/collector-counts.js";
import { own } from "./health-metrics.js";
import type { Metric, Sample } from "./metric.js";

function served(
  name: string,
  help: string,
  read: (counts: CollectorCounts) => number | Sample[],
  labels?: string[],
): Metric {
  return own(`collector_${name}`, help, ({ collector }) => (collector?.isServing ? read(collector) : []), labels);
}

/** Only a process that serves the HTTP API has these, and it has each from the first scrape. */
export const COLLECTOR: Metric[] = [
  served("batches_total", "Batches of exchanges that were acknowledged.", ({ batches }) => batches),
  served(
    "exchanges_total",
    "Exchanges in those batches: `stored`, a `duplicate` of a stored one, or `refused` for good.",
    ({ exchanges }) => Object.entries(exchanges).map(([result, value]) => ({ labels: { result }, value })),
    ["result"],
  ),
  served(
    "refused_requests_total",
    "Requests that were answered with an error.",
    ({ refusals }) => REFUSAL_REASONS.map((reason) => ({ labels: { reason }, value: refusals.get(reason) ?? 0 })),
    ["reason"],
  ),
  served("commits_total", "Transactions that stored one batch, or several together.", ({ commits }) => commits),
  served(
    "commit_seconds_total",
    "The time that those took, with the wait for the store's lock.",
    ({ commitSeconds }) => commitSeconds,
  ),
  served("in_flight_requests", "Requests that are being read or answered.", ({ inFlight }) => inFlight.requests),
  served("in_flight_bytes", "An estimate of the memory that they hold.", ({ inFlight }) => inFlight.bytes),
];
