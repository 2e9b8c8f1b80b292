import type { Dashboard } from "@grafana/grafana-foundation-sdk/dashboard";
import { dashboard } from "./frame.js";
import { HEALTH } from "./health.js";
import { OVERVIEW } from "./overview.js";
import { TOOLS } from "./tools.js";

/** By the name of the JSON file that each is committed as. */
export const DASHBOARDS: Record<string, Dashboard> = {
  overview: dashboard(OVERVIEW),
  tools: dashboard(TOOLS),
  health: dashboard(HEALTH),
};
