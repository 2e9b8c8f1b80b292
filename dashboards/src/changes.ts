import { GraphThresholdsStyleConfigBuilder, GraphThresholdsStyleMode } from "@grafana/grafana-foundation-sdk/common";
import type { PanelBuilder as Table } from "@grafana/grafana-foundation-sdk/table";
import type { PanelBuilder as TimeSeries } from "@grafana/grafana-foundation-sdk/timeseries";
import type { CheckName } from "../../src/watch/checks.js";
import { timeSeries } from "./charts.js";
import { cellLink } from "./links.js";
import { type About, steps } from "./panel.js";
import { ofAgent } from "./promql.js";
import { PERCENT, table } from "./table.js";

const CHECKS: Record<CheckName, { text: string }> = {
  retrieval_recall: { text: "Retrieval recall fell" },
  selection_accuracy: { text: "Selection accuracy fell" },
  tool_recall: { text: "One tool's recall fell" },
  tool_selection: { text: "One tool is picked less" },
  lookalikes: { text: "Look-alikes rank first more often" },
  no_tool_requests: { text: "Tools in no-tool requests rose" },
  abandoned_turns: { text: "Abandoned turns rose" },
  empty_searches: { text: "Empty searches rose" },
  failed_searches: { text: "Failed searches rose" },
  searching: { text: "The agent stopped searching" },
  server_tools: { text: "A server's tools vanished" },
};

const EVIDENCE = "Evidence is 1 where a change is sure enough to alert on, and stops at 10.";

function ofCheck(part: string): string {
  return ofAgent(`change_${part}`, { by: "check" });
}

export function changesTable(size: About["size"]): Table {
  // Replicas are scraped at different moments, and may briefly name different suspects.
  const info = `topk by (check) (1, ${ofAgent("change_info", { by: "check, basis, kind, suspect" })})`;
  const evidence = `${info} * on (check) group_left () ${ofCheck("evidence_ratio")}`;
  return table(
    {
      title: "What changed",
      description: `The findings that alerts fire on, whatever the window and basis above. ${EVIDENCE} From 0.5 a change is listed as possible, and may be chance. The suspect is the tool, server or model that changed most.`,
      unit: "locale",
      size,
      empty: "No check reports a change",
    },
    [
      {
        name: "Check",
        label: "check",
        wording: CHECKS,
        width: 250,
        more: cellLink("What changed", "/changes", "check"),
      },
      { name: "Suspect", label: "suspect", width: 280 },
      { name: "Kind", label: "kind" },
      { name: "Evidence", expr: evidence, unit: "none", decimals: 2 },
      {
        name: "Status",
        expr: `${evidence} >= bool 1`,
        wording: { 0: { text: "Possible", color: "text" }, 1: { text: "Confirmed", color: "red" } },
        more: [
          { id: "custom.cellOptions", value: { type: "color-text" } },
          { id: "custom.align", value: "left" },
        ],
      },
      { name: "Before", expr: ofCheck("before_ratio"), ...PERCENT },
      { name: "After", expr: ofCheck("after_ratio"), ...PERCENT },
      { name: "n", expr: ofCheck("trials") },
      { name: "Basis", label: "basis", wording: { all_turns: { text: "all turns" } } },
      {
        name: "Since",
        expr: `${ofCheck("start_timestamp_seconds")} * 1000`,
        unit: "time:YYYY-MM-DD HH:mm",
        width: 150,
      },
    ],
    "Evidence",
  );
}

export function evidenceTrend(size: About["size"]): TimeSeries {
  return timeSeries(
    {
      title: "Evidence of a change",
      description: `Each check over time. ${EVIDENCE} The dashed line is at 1.`,
      unit: "none",
      size,
    },
    [{ expr: ofCheck("evidence_ratio"), legend: "{{check}}" }],
  )
    .axisSoftMax(1.2)
    .thresholds(steps("transparent", [1, "red"]))
    .thresholdsStyle(new GraphThresholdsStyleConfigBuilder().mode(GraphThresholdsStyleMode.Dashed));
}
