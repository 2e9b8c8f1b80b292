import { PanelBuilder as BarGauge } from "@grafana/grafana-foundation-sdk/bargauge";
import * as common from "@grafana/grafana-foundation-sdk/common";
import { FieldColorBuilder, FieldColorModeId } from "@grafana/grafana-foundation-sdk/dashboard";
import { PanelBuilder as Stat } from "@grafana/grafana-foundation-sdk/stat";
import { PanelBuilder as TimeSeries } from "@grafana/grafana-foundation-sdk/timeseries";
import {
  type About,
  COLOURS,
  colourProperty,
  described,
  fixedColour,
  instant,
  type Query,
  refId,
  steps,
  target,
} from "./panel.js";

function latest(): common.ReduceDataOptionsBuilder {
  return new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]).values(false);
}

/** One figure, under its legend if it has one. */
export function stat(about: About, query: Query): Stat {
  const panel = described(new Stat(), about)
    .targets(instant([query]))
    .reduceOptions(latest())
    .graphMode(common.BigValueGraphMode.None)
    .justifyMode(common.BigValueJustifyMode.Center)
    .wideLayout(false)
    .textMode(query.legend ? common.BigValueTextMode.ValueAndName : common.BigValueTextMode.Value)
    .text(new common.VizTextDisplayOptionsBuilder().titleSize(13).valueSize(about.size[1] > 3 ? 34 : 24))
    .colorScheme(fixedColour(query.colour ?? COLOURS.plain));
  return about.unit === "percentunit" ? panel.decimals(1) : panel;
}

/** A figure that should stay at zero. */
export function warningStat(about: About, query: Query): Stat {
  return stat(about, query)
    .colorScheme(new FieldColorBuilder().mode(FieldColorModeId.Thresholds))
    .thresholds(steps(COLOURS.plain, [1, "orange"]));
}

/** A fixed list of counts, in the order given. */
export function bars(about: About, queries: Query[], colour: string = COLOURS.neutral): BarGauge {
  return described(new BarGauge(), about)
    .targets(instant(queries))
    .reduceOptions(latest())
    .orientation(common.VizOrientation.Horizontal)
    .displayMode(common.BarGaugeDisplayMode.Basic)
    .valueMode(common.BarGaugeValueMode.Text)
    .namePlacement(common.BarGaugeNamePlacement.Left)
    .text(new common.VizTextDisplayOptionsBuilder().titleSize(13).valueSize(16))
    .min(0)
    .colorScheme(fixedColour(colour));
}

function lines(about: About, queries: Query[]): TimeSeries {
  const panel = described(new TimeSeries(), about)
    .targets(queries.map((query, index) => target(query, index).range()))
    .legend(new common.VizLegendOptionsBuilder().showLegend(true))
    .tooltip(
      new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending),
    )
    .colorScheme(new FieldColorBuilder().mode(FieldColorModeId.PaletteClassic))
    .lineWidth(2);
  for (const [index, { colour }] of queries.entries()) {
    if (colour) panel.overrideByQuery(refId(index), [colourProperty(colour)]);
  }
  return panel;
}

export function timeSeries(about: About, queries: Query[]): TimeSeries {
  // A flat zero would otherwise get an axis up to 100, which as a share reads 10000%.
  const leastTop = about.unit === "percentunit" ? 0.05 : 1;
  return lines(about, queries).min(0).axisSoftMax(leastTop);
}

/** A share inside its interval. The axis does not start at zero, where a fall of five points would not show. */
export function band(about: About, line: Query, low: string, high: string): TimeSeries {
  const [lowName, highName] = ["95% interval, low", "95% interval, high"];
  const edge = [
    { id: "custom.lineWidth", value: 0 },
    { id: "custom.showPoints", value: common.VisibilityMode.Never },
    { id: "custom.hideFrom", value: { legend: true, tooltip: false, viz: false } },
  ];
  const { colour } = line;
  return lines(about, [line, { expr: high, legend: highName, colour }, { expr: low, legend: lowName, colour }])
    .max(1)
    .axisSoftMin(0.8)
    .overrideByName(lowName, edge)
    .overrideByName(highName, [
      ...edge,
      { id: "custom.fillBelowTo", value: lowName },
      { id: "custom.fillOpacity", value: 20 },
    ]);
}
