import type { PanelBuilder as Stat } from "@grafana/grafana-foundation-sdk/stat";
import type { PanelBuilder as Table } from "@grafana/grafana-foundation-sdk/table";
import type { Outcome } from "../../src/measure/verdict.js";
import { stat } from "./charts.js";
import { type About, COLOURS, NOT_MEASURED, worded } from "./panel.js";
import { onBasis, onceMeasured, quoting, turnsEnding } from "./promql.js";
import { table } from "./table.js";

type Side = "search" | "pick";

const FAILURES: Record<Exclude<Outcome, "correct">, { text: string; side?: Side }> = {
  not_retrieved: { text: "Search: missed the tool", side: "search" },
  search_failed: { text: "Search: only errors", side: "search" },
  not_in_catalogue: { text: "Search: not in the catalogue", side: "search" },
  wrong_pick: { text: "Pick: another tool", side: "pick" },
  no_pick: { text: "Pick: no call", side: "pick" },
  never_searched: { text: "Pick: never searched", side: "pick" },
  needless_call: { text: "Pick: no tool was needed", side: "pick" },
  extra_call: { text: "Right tools, and one more" },
  wrong_arguments: { text: "Right tools, wrong arguments" },
  unexplained: { text: "Marked wrong, with no reason" },
  unknown: { text: "Cannot tell from the record" },
};

function failedIn(side: Side): string {
  return turnsEnding(Object.entries(FAILURES).flatMap(([outcome, failure]) => (failure.side === side ? outcome : [])));
}

export function verdict(size: About["size"]): Stat {
  const [search, pick] = [failedIn("search"), failedIn("pick")];
  // A sign test at about 95%, so that three failures against one name no culprit.
  const lead = `(${search} - ${pick}) / (2 * sqrt(${search} + ${pick} > 0))`;
  const answer = `(${lead} > bool 1) - (${lead} < bool -1) or vector(2)`;
  return stat(
    {
      title: "Is it the search or the pick? ($window)",
      description:
        "Where most failed turns went wrong. The search: it missed the tool, failed, or the catalogue lacks the tool. " +
        "The pick: the model called another tool or none, never searched, or called one for no reason. " +
        "A side is named only if its lead is more than chance. It takes labels: see sight.correct().",
      unit: "none",
      size,
      empty: NOT_MEASURED,
    },
    {
      expr: onceMeasured(quoting(answer, { search, pick })),
      legend: "Failed turns: {{search}} in the search, {{pick}} in the pick",
    },
  ).mappings(
    worded({
      1: { text: "The search", color: COLOURS.search },
      "-1": { text: "The pick", color: COLOURS.pick },
      0: { text: "No clear lead" },
      2: { text: "Neither" },
    }),
  );
}

export function outcomesTable(size: About["size"]): Table {
  const wording = Object.fromEntries(Object.entries(FAILURES).map(([outcome, { text }]) => [outcome, { text }]));
  const failures = onBasis("window_outcomes", { by: "outcome", where: 'outcome!="correct"' });
  return table(
    {
      title: "Failed turns by outcome ($basis, $window)",
      description:
        "Each turn counts once. For the search, mend the catalogue or the search back end; for the pick, the prompt or model.",
      unit: "locale",
      size,
      empty: NOT_MEASURED,
    },
    [
      { name: "Outcome", label: "outcome", wording, width: 230 },
      { name: "Turns", expr: onceMeasured(failures), bar: COLOURS.neutral },
    ],
    "Turns",
  );
}
