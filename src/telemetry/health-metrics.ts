import { sum } from "../measure/collections.js";
import { DROP_REASONS, type DropReason } from "../support/health.js";
import { type Metric, type Sample, type Snapshot, samples } from "./metric.js";
import { agentGauge } from "./store-metrics.js";

export function own(
  name: string,
  help: string,
  read: (snapshot: Snapshot) => number | Sample[],
  labels: string[] = [],
): Metric {
  return {
    name: `toolsight_${name}`,
    type: name.endsWith("_total") ? "counter" : "gauge",
    help,
    labels,
    combine: "sum",
    read(snapshot) {
      const value = read(snapshot);
      return typeof value === "number" ? samples(value) : value;
    },
  };
}

function ofStore(metric: Metric): Metric {
  return { ...metric, combine: "max" };
}

/** These never come to the queue. */
const LOST_EARLY: DropReason[] = ["expired", "too_large", "internal_error"];

/** None of the counters has a label that the traffic names, so each is there from the first scrape. */
export const HEALTH: Metric[] = [
  own("seen_calls_total", "Model calls that this process began to follow.", ({ calls }) => calls.seen),
  own(
    "offered_exchanges_total",
    "Model calls that this process had to store. Each is delivered, dropped, in the queue or spooled.",
    ({ health }) => health.flow.queued + sum(LOST_EARLY.map((reason) => health.dropped.get(reason) ?? 0)),
  ),
  own(
    "delivered_exchanges_total",
    "Exchanges that the store acknowledged: as `stored`, or as a `duplicate` of one that it had.",
    ({ health }) => (["stored", "duplicate"] as const).flatMap((result) => samples(health.flow[result], { result })),
    ["result"],
  ),
  own(
    "dropped_exchanges_total",
    "Model calls that were lost before they reached the store.",
    ({ health }) => DROP_REASONS.map((reason) => ({ labels: { reason }, value: health.dropped.get(reason) ?? 0 })),
    ["reason"],
  ),
  own(
    "unreadable_responses_total",
    "Successful responses that were not in the format of their endpoint.",
    ({ counters }) => sum(counters.sources.map((source) => source.bySubject("failures").get("unreadable") ?? 0)),
  ),
  own("store_errors_total", "Failed attempts to use the store.", ({ health }) => health.storeErrors),
  own("callback_errors_total", "Errors thrown by the app's callbacks.", ({ health }) => health.callbackErrors),
  own("queue_exchanges", "Exchanges waiting for the store.", ({ queue }) => queue.exchanges),
  own("queue_bytes", "The size of what is waiting for the store.", ({ queue }) => queue.bytes),
  own("spooled_exchanges_total", "Exchanges that this process put in the spool.", ({ health }) => health.flow.spooled),
  own(
    "unspooled_exchanges_total",
    "Exchanges that this process took out of the spool, as delivered or dropped.",
    ({ health }) => health.flow.unspooled,
  ),
  own(
    "spool_errors_total",
    "Failed attempts to use the spool, or to find room in it.",
    ({ health }) => health.spoolErrors,
  ),
  ofStore(own("spool_exchanges", "Exchanges waiting in the spool's folder.", ({ health }) => health.spool.exchanges)),
  ofStore(own("spool_bytes", "The size of the spool's files.", ({ health }) => health.spool.bytes)),
  ofStore(
    own("clock_skew_seconds", "How far this host's clock is from the collector's, at least.", ({ health }) =>
      samples(health.skew === undefined ? undefined : Math.abs(health.skew) / 1000),
    ),
  ),
  own("open_calls", "Model calls whose response has not been read to its end.", ({ calls }) => calls.open),
  ofStore(
    own("store_up", "1 if this scrape has the store's figures.", ({ overview }) => Number(overview !== undefined)),
  ),
  ofStore(
    own(
      "unjoined_labels",
      "Labels whose reference names no turn yet, or several.",
      ({ overview }) =>
        Object.entries(overview?.unjoinedLabels ?? {}).map(([status, value]) => ({ labels: { status }, value })),
      ["status"],
    ),
  ),
  agentGauge("last_turn_timestamp_seconds", "When the agent's latest stored turn began.", [], ({ lastTurnAt }) =>
    samples(lastTurnAt === undefined ? undefined : lastTurnAt / 1000),
  ),
];
