import { LineInterpolation, StackingConfigBuilder, StackingMode } from "@grafana/grafana-foundation-sdk/common";
import type { PanelBuilder as Stat } from "@grafana/grafana-foundation-sdk/stat";
import { breakdowns } from "./breakdowns.js";
import { bars, stat, timeSeries } from "./charts.js";
import type { Page } from "./frame.js";
import { TOOL_LINK } from "./links.js";
import { COLOURS, NOT_MEASURED, type Query } from "./panel.js";
import { inWindow, ofAgent, onBasis, type Selection } from "./promql.js";
import { RECALL, rateStat, SELECTION } from "./rates.js";
import { table } from "./table.js";

const PLACES = { First: "1", Second: "2", Third: "3", "4–5": "4|5", "6–10": "6|7|8|9|10", Lower: "11." };

/** A query for each bar, since Prometheus would not give the ranks in order. */
function ranks(read: (selection: Selection) => string): Query[] {
  const any = `sum(${read({ by: "rank" })}) > 0`;
  return Object.entries(PLACES).map(([legend, pattern]) => ({
    expr: `sum(${read({ by: "rank", where: `rank=~"${pattern}"` })}) and ${any}`,
    legend,
  }));
}

/** PromQL cannot compare two labels, so the right picks are built and taken away. */
function mistakes(): string {
  const rightPicks = `label_replace(${onBasis("window_confusion", { by: "wanted" })}, "called", "$1", "wanted", "(.*)")`;
  return `${onBasis("window_confusion", { by: "wanted, called" })}\nunless ${rightPicks}`;
}

function count(title: string, expr: string, description: string): Stat {
  return stat({ title, description, unit: "locale", size: [6, 3] }, { expr });
}

export const TOOLS: Page = {
  uid: "toolsight-tools",
  title: "toolsight: Tools",
  description: "Which tools and servers are missed or passed over, and what takes their place?",
  byBasis: true,
  sections: [
    {
      panels: [
        rateStat(RECALL, [12, 3]),
        rateStat(SELECTION, [12, 3]),
        ...breakdowns("tool", 9),
        ...breakdowns("server", 7),
      ],
    },
    {
      title: "What takes their place",
      panels: [
        table(
          {
            title: "Look-alikes ranked first ($basis, $window)",
            description:
              "Turns in which a search put one tool above the one that was wanted. Make their descriptions differ. " +
              "Pairs past the cap on series are left out.",
            unit: "locale",
            size: [12, 9],
            empty: "No look-alike is known",
          },
          [
            { name: "Wanted", label: "wanted", more: TOOL_LINK },
            { name: "Ranked first", label: "got", more: TOOL_LINK },
            {
              name: "Turns",
              expr: onBasis("window_lookalike_pairs", { by: "wanted, got", where: 'wanted!="other"' }),
              bar: COLOURS.search,
              width: 150,
            },
          ],
          "Turns",
        ),
        table(
          {
            title: "Wanted against called ($basis, $window)",
            description:
              "The commonest mistakes, whether the search or the pick caused them. `(nothing)` is no tool. " +
              "Right picks, and pairs past the cap on series, are left out.",
            unit: "locale",
            size: [12, 9],
            empty: "No mistake is known",
          },
          [
            { name: "Wanted", label: "wanted", more: TOOL_LINK },
            { name: "Called", label: "called", more: TOOL_LINK },
            { name: "Times", expr: mistakes(), bar: COLOURS.neutral, width: 150 },
          ],
          "Times",
        ),
        bars(
          {
            title: "Rank of the needed tool ($basis, $window)",
            description:
              "Needed tools by their place in the first ranking that held them. Many in the last place that your " +
              "search returns suggest that it should return more.",
            unit: "locale",
            size: [12, 7],
            empty: NOT_MEASURED,
          },
          ranks((selection) => onBasis("window_need_ranks", selection)),
          COLOURS.search,
        ),
        bars(
          {
            title: "Rank of the called tool ($window)",
            description: "Called tools by their place in the first ranking that held them. It needs no label.",
            unit: "locale",
            size: [12, 7],
          },
          ranks((selection) => inWindow("window_called_ranks", selection)),
          COLOURS.pick,
        ),
      ],
    },
    {
      title: "Catalogue",
      panels: [
        count("Tools", ofAgent("catalogue_tools"), "Tools at the agent's latest turn."),
        count("Deferred tools", ofAgent("catalogue_deferred_tools"), "Those that only a search can load."),
        count("Changes ($window)", inWindow("window_catalogue_changes"), "Catalogue versions seen, less one."),
        count(
          "Reorderings ($window)",
          inWindow("window_catalogue_reorderings"),
          "Other orders of the same tools. Each voids the prompt cache.",
        ),
        timeSeries(
          {
            title: "Tools by server",
            description: "A server that fails to connect drops out here. `other` includes tools with no server.",
            unit: "short",
            size: [24, 7],
          },
          [{ expr: ofAgent("catalogue_server_tools", { by: "server" }), legend: "{{server}}" }],
        )
          .stacking(new StackingConfigBuilder().mode(StackingMode.Normal))
          .lineInterpolation(LineInterpolation.StepAfter)
          .lineWidth(1)
          .fillOpacity(30),
      ],
    },
    {
      title: "By model, search mode and catalogue version",
      collapsed: true,
      panels: [...breakdowns("model", 6), ...breakdowns("mode", 6), ...breakdowns("catalogue", 6)],
    },
  ],
};
