import type { PanelBuilder as Table } from "@grafana/grafana-foundation-sdk/table";
import { TOOL_LINK } from "./links.js";
import { NOT_MEASURED } from "./panel.js";
import { inWindow, onBasis, wilson } from "./promql.js";
import { type Rate, RECALL, SELECTION } from "./rates.js";
import { type Column, PERCENT, table } from "./table.js";

const NAMES = { tool: "Tool", server: "Server", model: "Model", mode: "Search mode", catalogue: "Catalogue version" };
type Dimension = keyof typeof NAMES;

const EXTRA = "Extra misses";
const EXTRA_MEANING =
  "Extra misses are those beyond its own rate in the week before the window, always on the assumed basis: " +
  "what got worse comes first, not what was always hard.";

function extraMisses(by: Dimension, stage: string, total: string): Column {
  return {
    name: EXTRA,
    expr: `${inWindow(`${by}_extra_misses`, { by, where: `stage="${stage}"` })} and ${total}`,
    unit: "none",
    decimals: 1,
    width: 125,
  };
}

function breakdown(by: Dimension, rate: Rate, stage: string, height: number): Table {
  const part = (suffix: string, basis?: string): string =>
    onBasis(`${by}_rate_${suffix}`, { by, where: `rate="${rate.metric}"` }, basis);
  const [hits, total] = [part("numerator"), part("denominator")];
  const ranked = by === "tool" || by === "server";
  return table(
    {
      title: `${rate.title} by ${NAMES[by].toLowerCase()} ($basis, $window)`,
      description: [
        rate.meaning,
        ...(ranked ? [EXTRA_MEANING] : []),
        "Low and High are the 95% Wilson interval on n needs, and Labelled is how many of those have a label.",
        "`other` adds up those past the cap on series.",
      ].join(" "),
      unit: "locale",
      size: [12, height],
      empty: NOT_MEASURED,
    },
    [
      { name: NAMES[by], label: by, more: by === "tool" ? TOOL_LINK : [] },
      ...(ranked ? [extraMisses(by, stage, total)] : []),
      { name: "Rate", expr: `${hits} / ${total}`, ...PERCENT, width: 70 },
      { name: "Low", expr: wilson(hits, total, "-"), ...PERCENT, decimals: 0, width: 60 },
      { name: "High", expr: wilson(hits, total, "+"), ...PERCENT, decimals: 0, width: 60 },
      { name: "n", expr: total, width: 65 },
      { name: "Labelled", expr: `${part("denominator", "labelled")} or 0 * ${total}`, width: 80 },
    ],
    ranked ? EXTRA : "n",
  );
}

/** The search on the left, and the pick on the right. */
export function breakdowns(by: Dimension, height: number): Table[] {
  return [breakdown(by, RECALL, "search", height), breakdown(by, SELECTION, "pick", height)];
}
