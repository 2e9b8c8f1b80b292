import type { PanelBuilder as Stat } from "@grafana/grafana-foundation-sdk/stat";
import { stat } from "./charts.js";
import type { Section } from "./frame.js";
import { pageLink } from "./links.js";
import { inWindow } from "./promql.js";
import { RECALL, rateStat, rateTrend, SELECTION } from "./rates.js";

const REVIEW = [pageLink("Review turns", "/review")];

function count(title: string, description: string, expr: string, empty?: string): Stat {
  return stat({ title, description, unit: "locale", size: [4, 4], empty }, { expr }).links(REVIEW);
}

function audited(state: string): string {
  return inWindow("audit_turns", { where: `state="${state}"` });
}

export const ESTIMATES: Section = {
  title: "Estimated from audits",
  panels: [
    ...[RECALL, SELECTION].map((rate) => rateStat(rate, [8, 4], "estimated").links(REVIEW)),
    count(
      "Draws to review ($window)",
      "Each one widens the intervals until it is answered.",
      `${audited("drawn")} - ${audited("answered")}`,
    ),
    count(
      "Reviews for ±5 points ($window)",
      "About how many more reviews of this window's turns bring the estimate of recall within 5 points.",
      inWindow("audit_reviews_needed", { where: `rate="${RECALL.metric}"` }),
      "Too few turns",
    ),
    ...[RECALL, SELECTION].map((rate) => rateTrend(rate, [12, 7], "estimated")),
  ],
};
