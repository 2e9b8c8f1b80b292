import { changesTable, evidenceTrend } from "./changes.js";
import { bars, timeSeries } from "./charts.js";
import { ESTIMATES } from "./estimates.js";
import type { Page } from "./frame.js";
import { outcomesTable, verdict } from "./outcomes.js";
import { COLOURS, NOT_MEASURED, type Query } from "./panel.js";
import { inWindow, LABELLED_TURNS, onBasis, onceMeasured, share, TURNS } from "./promql.js";
import { FIRST_SEARCH, RECALL, rateStat, ratesTable, rateTrend, SELECTION } from "./rates.js";
import { ABANDONED, BAD_CALLS, EMPTY, FAILED, REPEATED, SEARCHING, signalStat, signalTrend } from "./signals.js";

function noTool(suffix: string, legend: string): Query {
  return { expr: onceMeasured(onBasis(`window_no_tool_requests${suffix}`)), legend };
}

function lookalikes(server: "same" | "other"): Query {
  const count = onBasis("window_lookalike_ranked_first", { where: `rival_server="${server}"` });
  return {
    expr: `${count} and on () ${onBasis("first_search_recall_denominator")} > 0`,
    legend: server === "same" ? "From the same server" : "From another server",
  };
}

function tokens(kind: string, legend: string): Query {
  return { expr: share(inWindow("window_tokens", { where: `kind="${kind}"` }), TURNS), legend };
}

export const OVERVIEW: Page = {
  uid: "toolsight-overview",
  title: "toolsight: Overview",
  description: "Was it the search that missed, or the model that picked wrong?",
  byBasis: true,
  sections: [
    {
      panels: [
        verdict([8, 4]),
        rateStat(RECALL, [8, 4]),
        rateStat(SELECTION, [8, 4]),
        changesTable([24, 6]),
        // Above the trends, so that the first screen has figures when there are no labels.
        rateStat(FIRST_SEARCH, [8, 3], "assumed"),
        ...[SEARCHING, ABANDONED, EMPTY, FAILED].map((signal) => signalStat(signal, [4, 3])),
        rateTrend(RECALL, [12, 7]),
        rateTrend(SELECTION, [12, 7]),
      ],
    },
    ESTIMATES,
    {
      title: "Trends that need no labels",
      panels: [
        timeSeries(
          {
            title: "Turns in the trailing $window",
            description: "All turns, those that searched, and those with a known label.",
            unit: "short",
            size: [8, 7],
          },
          [
            { expr: TURNS, legend: "All", colour: COLOURS.neutral },
            { expr: inWindow("window_turns_with_search"), legend: "Searched", colour: COLOURS.search },
            { expr: LABELLED_TURNS, legend: "Labelled", colour: "green" },
          ],
        ),
        signalTrend("Searches that led nowhere (trailing $window)", [ABANDONED, EMPTY, FAILED, REPEATED], [8, 7]),
        signalTrend("Calls that went wrong (trailing $window)", BAD_CALLS, [8, 7]),
      ],
    },
    {
      title: "What went wrong",
      panels: [
        outcomesTable([10, 13]),
        ratesTable([14, 13]),
        bars(
          {
            title: "Requests that needed no tool ($basis, $window)",
            description: "Turns that should have called nothing, and how far each was pulled towards a tool.",
            unit: "locale",
            size: [12, 6],
            empty: NOT_MEASURED,
          },
          [
            noTool("", "All"),
            noTool("_searched", "Searched"),
            noTool("_with_candidates", "Were offered a tool"),
            noTool("_with_call", "Called a tool"),
          ],
          COLOURS.pick,
        ),
        timeSeries(
          {
            title: "Look-alikes ranked first ($basis, trailing $window)",
            description:
              "Turns in which a search ranked another tool above the needed one, even if the model then picked well. " +
              "The Tools dashboard names the pairs.",
            unit: "short",
            size: [12, 6],
            empty: NOT_MEASURED,
          },
          [lookalikes("same"), lookalikes("other")],
        ),
        evidenceTrend([24, 7]),
      ],
    },
    {
      title: "Tokens",
      panels: [
        timeSeries(
          {
            title: "Tokens per turn (trailing $window)",
            description: "As the provider counted them. Input includes cached tokens.",
            unit: "short",
            size: [12, 7],
          },
          [
            tokens("input", "Input"),
            tokens("output", "Output"),
            tokens("cache_read", "Cache read"),
            tokens("cache_write", "Cache write"),
          ],
        ),
        timeSeries(
          {
            title: "Tool definitions, estimated tokens per turn (trailing $window)",
            description:
              "What searches loaded, against what deferring kept out of each model call. At four characters a token.",
            unit: "short",
            size: [12, 7],
          },
          [tokens("definitions_spared", "Spared"), tokens("definitions_loaded", "Loaded")],
        ),
      ],
    },
  ],
};
