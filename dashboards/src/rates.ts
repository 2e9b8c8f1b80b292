import type { PanelBuilder as Stat } from "@grafana/grafana-foundation-sdk/stat";
import type { PanelBuilder as Table } from "@grafana/grafana-foundation-sdk/table";
import type { PanelBuilder as TimeSeries } from "@grafana/grafana-foundation-sdk/timeseries";
import { band, stat } from "./charts.js";
import { type About, COLOURS, NOT_MEASURED } from "./panel.js";
import { COVERAGE, inWindow, LABELLED_TURNS, onBasis, quoting, TURNS, withLabel } from "./promql.js";
import { PERCENT, table } from "./table.js";

export interface Rate {
  metric: string;
  title: string;
  meaning: string;
  colour: string;
}

export const RECALL: Rate = {
  metric: "retrieval_recall",
  title: "Retrieval recall",
  meaning: "Of the tools that a search had to find, the share that it returned. If low, mend names and descriptions.",
  colour: COLOURS.search,
};

export const SELECTION: Rate = {
  metric: "selection_accuracy",
  title: "Selection accuracy",
  meaning:
    "Of the needed tools that the model was offered, the share that it called. If low, mend the prompt or model.",
  colour: COLOURS.pick,
};

export const FIRST_SEARCH: Rate = {
  metric: "first_search_recall",
  title: "First-search recall",
  meaning:
    "Turns whose first search returned the needed tool. On the assumed basis it moves with no label at all: " +
    "it falls when the model has to search again for the tool that it goes on to call.",
  colour: COLOURS.search,
};

const ALL_RATES: Pick<Rate, "metric" | "title">[] = [
  RECALL,
  FIRST_SEARCH,
  SELECTION,
  { metric: "first_pick_accuracy", title: "First-pick accuracy" },
  { metric: "turn_accuracy", title: "Turn accuracy" },
];

const BIAS = "The interval covers chance, not bias: the assumed basis reads high, and the labelled one often low.";

const ESTIMATED =
  "The best estimate of the truth: known labels in full, and a reviewed random sample of the rest, weighted.";

/** The n of an estimate, whose denominator is weighted. */
function auditSample(metric: string): string {
  return inWindow("audit_sample", { where: `rate="${metric}"` });
}

/** The rate, captioned with all that is needed to judge it. */
export function rateStat({ metric, title, meaning, colour }: Rate, size: About["size"], basis = "$basis"): Stat {
  const part = (suffix: string): string => onBasis(`${metric}_${suffix}`, {}, basis);
  return stat(
    {
      title: `${title} (${basis}, $window)`,
      description: `${meaning} ${basis === "estimated" ? ESTIMATED : BIAS}`,
      unit: "percentunit",
      size,
      empty: NOT_MEASURED,
    },
    {
      expr: quoting(part("ratio"), {
        low: `round(100 * ${part("low_ratio")}, 0.1)`,
        high: `round(100 * ${part("high_ratio")}, 0.1)`,
        n: basis === "estimated" ? auditSample(metric) : part("denominator"),
        labelled: LABELLED_TURNS,
        turns: TURNS,
      }),
      legend: "95% CI {{low}}–{{high}}% · n = {{n}} · {{labelled}}/{{turns}} turns labelled",
      colour,
    },
  );
}

export function rateTrend({ metric, title, meaning, colour }: Rate, size: About["size"], basis = "$basis"): TimeSeries {
  const part = (suffix: string): string => onBasis(`${metric}_${suffix}`, {}, basis);
  return band(
    {
      title: `${title} over time (${basis})`,
      description: `${meaning} Each point covers the window before it, with the labels known by then. The band is the 95% interval.`,
      unit: "percentunit",
      size,
      empty: NOT_MEASURED,
    },
    { expr: part("ratio"), legend: `${title}, trailing $window, with its 95% interval`, colour },
    part("low_ratio"),
    part("high_ratio"),
  );
}

export function ratesTable(size: About["size"]): Table {
  const part = (suffix: string, where?: string): string =>
    ALL_RATES.map(({ metric, title }) =>
      withLabel(inWindow(`${metric}_${suffix}`, { by: "basis", where }), "rate", title),
    ).join("\nor ");
  const sampleOf = ({ metric, title }: (typeof ALL_RATES)[number]): string =>
    withLabel(withLabel(auditSample(metric), "rate", title), "basis", "estimated");
  const samples = ALL_RATES.map(sampleOf).join("\nor ");
  const ofTraffic = `group by (rate, basis) (${part("ratio", 'basis=~"labelled|assumed"')})`;
  return table(
    {
      title: "Every rate, on every basis ($window)",
      description: `The truth usually lies between the labelled and the assumed figure, and the estimated one is the best guess at it. Probes are in none of them. Coverage is the share of turns with a label. ${BIAS}`,
      unit: "locale",
      size,
      empty: NOT_MEASURED,
    },
    [
      { name: "Rate", label: "rate", width: 160 },
      { name: "Basis", label: "basis" },
      { name: "Value", expr: part("ratio"), ...PERCENT },
      { name: "95% low", expr: part("low_ratio"), ...PERCENT },
      { name: "95% high", expr: part("high_ratio"), ...PERCENT },
      { name: "n", expr: `(${part("denominator", 'basis!="estimated"')}\nor ${samples}) > 0` },
      {
        name: "Coverage",
        expr: `${ofTraffic} * on () group_left () (${COVERAGE})`,
        ...PERCENT,
      },
    ],
    "Rate",
    true,
  );
}
