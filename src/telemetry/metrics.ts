import { AUDIT_GAUGES } from "./audit-metrics.js";
import { CHANGE_GAUGES } from "./change-metrics.js";
import { COLLECTOR } from "./collector-metrics.js";
import { COUNTERS, WINDOW_COUNTS } from "./count-metrics.js";
import { HEALTH } from "./health-metrics.js";
import type { Metric } from "./metric.js";
import { BREAKDOWNS, CATALOGUE_GAUGES, RATE_GAUGES } from "./store-metrics.js";

/** Every metric, under its heading on the reference page. The names and labels are a public contract. */
export const METRIC_GROUPS: Record<string, Metric[]> = {
  Rates: RATE_GAUGES,
  "Counts in a window": WINDOW_COUNTS,
  Audits: AUDIT_GAUGES,
  Breakdowns: BREAKDOWNS,
  Catalogue: CATALOGUE_GAUGES,
  Changes: CHANGE_GAUGES,
  Counters: COUNTERS,
  Health: HEALTH,
  Collector: COLLECTOR,
};

/** The one list that feeds prom-client and OpenTelemetry. */
export const METRICS: Metric[] = Object.values(METRIC_GROUPS).flat();
