import { RATES } from "../measure/tally.js";
import { type Metric, samples, snake } from "./metric.js";
import { windowGauge } from "./store-metrics.js";

export const AUDIT_GAUGES: Metric[] = [
  windowGauge(
    "audit_turns",
    "Turns that audits count in full (`known`), drew from the rest (`drawn`), and have an answer for (`answered`).",
    ["state"],
    ({ audit }) => (["known", "drawn", "answered"] as const).flatMap((state) => samples(audit[state], { state })),
  ),
  windowGauge(
    "audit_sample",
    "The n of each rate on the `estimated` basis, whose numerator and denominator are weighted.",
    ["rate"],
    ({ estimated }) => RATES.flatMap((rate) => samples(estimated?.[rate].sample, { rate: snake(rate) })),
  ),
  windowGauge(
    "audit_reviews_needed",
    "About how many more reviews bring each estimate within 5 points. Absent if the window has too few turns.",
    ["rate"],
    ({ audit }) => RATES.flatMap((rate) => samples(audit.reviewsNeeded[rate], { rate: snake(rate) })),
  ),
];
