import type { Figures, Ranks, Rates } from "../measure/figures.js";
import type { Rate } from "../measure/rate.js";
import { LAST_RANK } from "../measure/scoring.js";
import { RATE_TITLES, RATES, type RateName } from "../measure/tally.js";
import type { AgentOverview, WindowOverview } from "../watch/overview.js";
import { BASES, each, type Metric, type Sample, samples, snake } from "./metric.js";

export function agentGauge(
  name: string,
  help: string,
  labels: string[],
  read: (agent: AgentOverview) => Sample[],
): Metric {
  return {
    name: `toolsight_${name}`,
    type: "gauge",
    help,
    labels: ["agent", ...labels],
    combine: "max",
    read: ({ overview }) => each(overview?.agents ?? [], ({ agent }) => ({ agent }), read),
  };
}

export function windowGauge(
  name: string,
  help: string,
  labels: string[],
  read: (window: WindowOverview) => Sample[],
): Metric {
  return agentGauge(name, help, ["window", ...labels], ({ windows }) =>
    each(windows, ({ window }) => ({ window }), read),
  );
}

/** `measured` is false for the assumed basis of a window with no label. */
export function basisGauge(
  name: string,
  help: string,
  labels: string[],
  read: (figures: Figures, measured: boolean) => Sample[],
): Metric {
  return windowGauge(name, help, ["basis", ...labels], (window) =>
    each(
      BASES,
      (basis) => ({ basis }),
      (basis) => read(window[basis], basis === "labelled" || window.measured),
    ),
  );
}

/** With no label, only first-search recall can be anything but 100%, and a false 100% reads as healthy. */
function shown(rates: Rates, name: RateName, measured: boolean): Rate | undefined {
  return measured || name === "firstSearchRecall" ? rates[name] : undefined;
}

const RATE_HELP: Record<RateName, [hits: string, total: string]> = {
  retrievalRecall: ["Searchable needs that a search returned", "Needs that a search had to find"],
  firstSearchRecall: [
    "Turns whose first ranked search returned a searchable need",
    "Turns with a searchable need and a ranked search",
  ],
  selectionAccuracy: ["Offered needs that were called", "Needs that the model was offered"],
  firstPickAccuracy: ["Turns whose first call was an expected tool", "Turns with an offered need"],
  turnAccuracy: ["Turns with the outcome correct", "Turns with any outcome but unknown"],
};

function rateGauges(name: RateName): Metric[] {
  const title = RATE_TITLES[name];
  const [hits, total] = RATE_HELP[name];
  const gauge = (suffix: string, help: string, part: keyof Rate): Metric =>
    windowGauge(`${snake(name)}_${suffix}`, help, ["basis"], ({ labelled, assumed, estimated, probe, measured }) => [
      ...samples(labelled[name][part], { basis: "labelled" }),
      ...samples(shown(assumed, name, measured)?.[part], { basis: "assumed" }),
      ...samples(estimated?.[name][part], { basis: "estimated" }),
      ...samples(probe[name].total > 0 ? probe[name][part] : undefined, { basis: "probe" }),
    ]);
  return [
    gauge("ratio", `${title}. Absent until it is measured.`, "value"),
    gauge("low_ratio", `${title}: the low end of its 95% interval.`, "low"),
    gauge("high_ratio", `${title}: the high end of its 95% interval.`, "high"),
    gauge("numerator", `${hits}.`, "hits"),
    gauge("denominator", `${total}.`, "total"),
  ];
}

function breakdownGauges(by: Exclude<keyof Figures["by"], "agent">, of: string): Metric[] {
  const gauge = (suffix: string, part: "hits" | "total"): Metric =>
    basisGauge(`${by}_rate_${suffix}`, `The ${suffix} of each rate, by ${of}.`, [by, "rate"], (figures, measured) =>
      figures.by[by].flatMap((row) =>
        RATES.flatMap((name) => {
          const rate = shown(row, name, measured);
          return samples(rate?.total ? rate[part] : undefined, { [by]: row.name, rate: snake(name) });
        }),
      ),
    );
  return [gauge("numerator", "hits"), gauge("denominator", "total")];
}

function extraMisses(by: "tool" | "server"): Metric {
  const help = `Misses of a ${by} beyond its rate in the week before the window, on the assumed basis.`;
  return windowGauge(`${by}_extra_misses`, help, [by, "stage"], (window) =>
    (window.measured ? window.extraMisses[by] : []).flatMap((row) =>
      (["search", "pick"] as const).flatMap((stage) => samples(row[stage], { [by]: row.name, stage })),
    ),
  );
}

function rankSamples(ranks: Ranks): Sample[] {
  return ranks.map((value, index) => ({
    labels: { rank: index < LAST_RANK ? `${index + 1}` : `${index + 1}+` },
    value,
  }));
}

export const RATE_GAUGES: Metric[] = RATES.flatMap(rateGauges);

export const BREAKDOWNS: Metric[] = [
  ...breakdownGauges("model", "model"),
  ...breakdownGauges("mode", "search mode"),
  ...breakdownGauges("catalogue", "catalogue version"),
  ...breakdownGauges("tool", "expected tool"),
  ...breakdownGauges("server", "the expected tool's server"),
  extraMisses("tool"),
  extraMisses("server"),
  basisGauge(
    "window_lookalike_pairs",
    "Turns in which `got` was ranked first in place of `wanted`.",
    ["wanted", "got"],
    (figures) =>
      figures.lookalikeRankedFirst.pairs.map(({ wanted, got, count }) => ({ labels: { wanted, got }, value: count })),
  ),
  basisGauge(
    "window_confusion",
    "Needs by the tool called for them. `(nothing)` is no tool.",
    ["wanted", "called"],
    (figures, measured) =>
      (measured ? figures.confusion : []).map(({ wanted, called, count }) => ({
        labels: { wanted: wanted ?? "(nothing)", called: called ?? "(nothing)" },
        value: count,
      })),
  ),
  basisGauge("window_need_ranks", "Searchable needs by their rank.", ["rank"], ({ ranks }) => rankSamples(ranks)),
  windowGauge("window_called_ranks", "Called tools by their rank.", ["rank"], ({ signals }) =>
    rankSamples(signals.calledRanks),
  ),
];

export const CATALOGUE_GAUGES: Metric[] = [
  agentGauge("catalogue_tools", "Tools at the agent's latest turn.", [], ({ catalogue }) => samples(catalogue?.tools)),
  agentGauge("catalogue_deferred_tools", "Those that are deferred.", [], ({ catalogue }) =>
    samples(catalogue?.deferred),
  ),
  agentGauge(
    "catalogue_server_tools",
    "The same tools by server. `other` includes those with no server.",
    ["server"],
    ({ catalogue }) =>
      (catalogue?.servers ?? []).map(({ name, tools }) => ({ labels: { server: name }, value: tools })),
  ),
  agentGauge(
    "catalogue_change_timestamp_seconds",
    "When a catalogue version of the last week first appeared, to 5 minutes.",
    ["catalogue"],
    ({ versions }) => versions.map(({ version, since }) => ({ labels: { catalogue: version }, value: since / 1000 })),
  ),
];
