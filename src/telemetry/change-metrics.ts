import { CHECK_NAMES } from "../watch/checks.js";
import type { Finding } from "../watch/detect.js";
import { each, type Metric, type Sample, type Snapshot, samples } from "./metric.js";
import { agentGauge } from "./store-metrics.js";

type Change = NonNullable<Finding["change"]>;

function describing(name: string, help: string, read: (change: Change) => Sample[], labels: string[] = []): Metric {
  return agentGauge(`change_${name}`, help, ["check", ...labels], ({ findings }) =>
    each(
      findings,
      ({ check }) => ({ check }),
      ({ change }) => (change ? read(change) : []),
    ),
  );
}

const evidence = agentGauge(
  "change_evidence_ratio",
  "The evidence that a check has found a change for the worse, over what it takes to be sure. Alerts fire at 1.",
  ["check"],
  ({ findings }) => findings.map(({ check, evidence: value }) => ({ labels: { check }, value })),
);

/** Alerts read it, so it is there, at zero, before the agent's first turn. */
function fromZero(snapshot: Snapshot): Sample[] {
  const { agent, overview } = snapshot;
  const unseen = overview?.agents.every((each) => each.agent !== agent) ? CHECK_NAMES : [];
  return [...evidence.read(snapshot), ...unseen.map((check) => ({ labels: { agent, check }, value: 0 }))];
}

export const CHANGE_GAUGES: Metric[] = [
  { ...evidence, read: fromZero },
  describing(
    "before_ratio",
    "The watched share before the change. Like those below, absent while the evidence is under 0.5.",
    ({ before }) => samples(before),
  ),
  describing("after_ratio", "The share since the change, allowing for labels still to come.", ({ after }) =>
    samples(after),
  ),
  describing("trials", "The needs or turns since the change: its n.", ({ trials }) => samples(trials)),
  describing("events", "How many of those went wrong.", ({ events }) => samples(events)),
  describing("start_timestamp_seconds", "When the change most likely began.", ({ since }) => samples(since / 1000)),
  describing(
    "info",
    "Always 1. Names the basis, and the tool, server or model that changed most.",
    ({ basis, suspect }) => samples(1, { basis, kind: suspect.kind, suspect: suspect.name }),
    ["basis", "kind", "suspect"],
  ),
];
