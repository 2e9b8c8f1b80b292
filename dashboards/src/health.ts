import type { PanelBuilder as TimeSeries } from "@grafana/grafana-foundation-sdk/timeseries";
import { stat, timeSeries, warningStat } from "./charts.js";
import type { Page } from "./frame.js";
import { type About, type Query, worded } from "./panel.js";
import { COVERAGE, inWindow, ofAgent, perMinute, series, share, TURNS } from "./promql.js";

const STORE_UP = series("store_up");

function figure(title: string, unit: About["unit"], description: string): About {
  return { title, unit, description, size: [4, 3] };
}

function chart(title: string, unit: About["unit"], description: string, queries: Query[]): TimeSeries {
  const panel = timeSeries({ title, unit, description, size: [8, 7] }, queries);
  return unit === "short" ? panel.decimals(0) : panel;
}

function byProcess(gauge: string): Query[] {
  return [{ expr: `max by (job, instance) (${series(gauge)})`, legend: "{{instance}}" }];
}

function unjoined(status: string): string {
  return `max(${series("unjoined_labels", `status="${status}"`)})`;
}

export const HEALTH: Page = {
  uid: "toolsight-health",
  title: "toolsight: Health",
  description: "Can the other dashboards be believed: is everything recorded, stored and joined?",
  byBasis: false,
  sections: [
    {
      panels: [
        stat(figure("Processes", "locale", "Processes whose metrics are arriving."), { expr: `count(${STORE_UP})` }),
        stat(figure("Store", "none", "Whether every process could read the store at its last scrape."), {
          expr: `min(${STORE_UP})`,
        }).mappings(worded({ 1: { text: "Up", color: "green" }, 0: { text: "Down", color: "red" } })),
        stat(figure("Since the last turn", "s", "If the agent is busy and this grows, nothing is being recorded."), {
          expr: `clamp_min(time() - ${ofAgent("last_turn_timestamp_seconds")}, 0)`,
        }).decimals(0),
        stat(figure("Turns labelled ($window)", "percentunit", "The share of the agent's turns with a known label."), {
          expr: COVERAGE,
        }),
        warningStat(figure("Pending labels", "locale", "Labels whose reference names no turn yet."), {
          expr: unjoined("pending"),
        }),
        warningStat(figure("Ambiguous labels", "locale", "Labels whose reference names several turns."), {
          expr: unjoined("ambiguous"),
        }),
      ],
    },
    {
      title: "Capture, for all agents",
      panels: [
        chart(
          "Model calls seen and stored",
          "cpm",
          "The lines should agree. `toolsight serve` makes no model calls: scrape the app's own processes too.",
          [
            { expr: perMinute("seen_calls_total"), legend: "Seen" },
            { expr: perMinute("exchanges_total"), legend: "Stored" },
          ],
        ).overrideByName("Seen", [{ id: "custom.fillOpacity", value: 25 }]),
        chart("Model calls dropped", "cpm", "Lost before they reached the store, and so missing from every figure.", [
          { expr: perMinute("dropped_exchanges_total", { by: "reason" }), legend: "{{reason}}" },
        ]),
        chart(
          "Errors",
          "cpm",
          "Unreadable responses and skipped blocks suggest that a provider's format has changed.",
          [
            { expr: perMinute("store_errors_total"), legend: "Store" },
            { expr: perMinute("callback_errors_total"), legend: "App's callbacks" },
            { expr: perMinute("unreadable_responses_total"), legend: "Unreadable responses" },
            { expr: perMinute("skipped_blocks_total"), legend: "Skipped blocks" },
          ],
        ),
        chart("Queue length", "short", "Model calls waiting for the store.", byProcess("queue_exchanges")),
        chart("Queue size", "bytes", "What is waiting for the store. A full queue drops.", byProcess("queue_bytes")),
        chart("Spool length", "short", "Model calls waiting on disk for the store.", byProcess("spool_exchanges")),
        chart("Spool size", "bytes", "At its limit, model calls wait in the queue instead.", byProcess("spool_bytes")),
        chart("Model calls delivered", "cpm", "A duplicate was sent again after a lost reply, and counts once.", [
          { expr: perMinute("delivered_exchanges_total", { by: "result" }), legend: "{{result}}" },
        ]),
        chart(
          "Open model calls",
          "short",
          "Responses not yet read to their end. Steady growth means that the app leaves streams unread.",
          byProcess("open_calls"),
        ),
        chart("Store reachable", "short", "1 where the scrape had the store's figures.", byProcess("store_up")),
        chart("Failed model calls", "cpm", "The provider's errors and broken responses. They make no turn.", [
          { expr: perMinute("failed_exchanges_total", { by: "cause" }), legend: "{{cause}}" },
        ]),
        chart(
          "Labels not joined",
          "short",
          "Growth means that corrections carry a reference that was never recorded.",
          [{ expr: `max by (status) (${series("unjoined_labels")})`, legend: "{{status}}" }],
        ),
      ],
    },
    {
      title: "What the rates of $agent rest on",
      panels: [
        chart(
          "Turns labelled (trailing $window)",
          "percentunit",
          "If this falls, the assumed rates rise, though the agent is no better.",
          [{ expr: COVERAGE, legend: "Labelled" }],
        ),
        chart(
          "Turns in no rate (trailing $window)",
          "percentunit",
          "Partial: the turn's beginning was not recorded. Forced: tool_choice named the tool.",
          [
            { expr: share(inWindow("window_partial_turns"), TURNS), legend: "Partial" },
            { expr: share(inWindow("window_forced_turns"), TURNS), legend: "Forced" },
          ],
        ),
        chart(
          "Searches with no result seen (trailing $window)",
          "percentunit",
          "The result of the app's own search comes with its next model call. Many mean that this call is not recorded.",
          [{ expr: share(inWindow("window_unanswered_searches"), inWindow("window_searches")), legend: "Unanswered" }],
        ),
      ],
    },
  ],
};
