import type { PanelBuilder as Stat } from "@grafana/grafana-foundation-sdk/stat";
import type { PanelBuilder as TimeSeries } from "@grafana/grafana-foundation-sdk/timeseries";
import { stat, timeSeries } from "./charts.js";
import type { About } from "./panel.js";
import { inWindow, quoting, share } from "./promql.js";

/** A share of two of the store's counts, which needs no label. */
interface Signal {
  title: string;
  meaning: string;
  part: string;
  whole: keyof typeof WHOLES;
}

const WHOLES = { turns: "turns", turns_with_search: "that searched", searches: "searches", calls: "calls" };

function signal(title: string, part: string, whole: Signal["whole"], meaning: string): Signal {
  return { title, part, whole, meaning };
}

export const SEARCHING = signal("Turns that searched", "turns_with_search", "turns", "The agent looked for a tool.");
export const ABANDONED = signal(
  "Abandoned turns",
  "abandoned_turns",
  "turns_with_search",
  "The agent searched and called nothing, and the turn has no label.",
);
export const EMPTY = signal("Empty searches", "empty_searches", "searches", "The search found nothing.");
export const FAILED = signal("Failed searches", "failed_searches", "searches", "The search returned an error.");
export const REPEATED = signal(
  "Repeated searches",
  "repeated_searches",
  "searches",
  "A later search found nothing new.",
);

export const BAD_CALLS: Signal[] = [
  signal("Not offered", "calls_not_offered", "calls", "A deferred tool that was never loaded."),
  signal("Unknown tool", "calls_to_unknown_tools", "calls", "A tool that is not in the catalogue."),
  signal("Invalid arguments", "calls_with_invalid_arguments", "calls", "They break the tool's schema."),
  signal("Tool error", "tool_errors", "calls", "The tool's result was an error."),
];

function counts({ part, whole }: Signal): [part: string, whole: string] {
  return [inWindow(`window_${part}`), inWindow(`window_${whole}`)];
}

export function signalStat(shown: Signal, size: About["size"]): Stat {
  const [part, whole] = counts(shown);
  return stat(
    {
      title: shown.title,
      description: `${shown.meaning} Counted over the window, and needs no label.`,
      unit: "percentunit",
      size,
    },
    { expr: quoting(share(part, whole), { part, whole }), legend: `{{part}} of {{whole}} ${WHOLES[shown.whole]}` },
  );
}

export function signalTrend(title: string, signals: Signal[], size: About["size"]): TimeSeries {
  const description = signals.map((each) => `${each.title}: ${each.meaning}`).join("\n\n");
  return timeSeries(
    { title, description, unit: "percentunit", size },
    signals.map((each) => ({ expr: share(...counts(each)), legend: each.title })),
  );
}
