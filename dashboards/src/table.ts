import * as common from "@grafana/grafana-foundation-sdk/common";
import type { DynamicConfigValue } from "@grafana/grafana-foundation-sdk/dashboard";
import { PromQueryFormat } from "@grafana/grafana-foundation-sdk/prometheus";
import { PanelBuilder as Table } from "@grafana/grafana-foundation-sdk/table";
import { type About, colourProperty, described, refId, target, type Wording, worded } from "./panel.js";

/** A column holds a label or a query's values. Rows of different queries meet where their labels agree. */
export type Column = ({ label: string } | { expr: string }) & {
  name: string;
  unit?: string;
  decimals?: number;
  width?: number;
  wording?: Wording;
  /** Draws a bar of this colour behind each value. */
  bar?: string;
  more?: DynamicConfigValue[];
};

export const PERCENT = { unit: "percentunit", decimals: 1 };

function properties({ unit, decimals, width, wording, bar, more = [] }: Column): DynamicConfigValue[] {
  const gauge = { type: "gauge", mode: "basic", valueDisplayMode: "text" };
  return [
    // The panel's own text for no data would also fill each empty cell.
    { id: "noValue", value: "–" },
    { id: "unit", value: unit },
    { id: "decimals", value: decimals },
    { id: "custom.width", value: width },
    { id: "mappings", value: wording && worded(wording) },
    ...(bar
      ? [
          { id: "custom.cellOptions", value: gauge },
          { id: "min", value: 0 },
          { id: "fieldMinMax", value: true },
          colourProperty(bar),
        ]
      : []),
    ...more,
  ].filter(({ value }) => value !== undefined);
}

/** Sorted by the column `sortBy`, highest first unless `ascending`. */
export function table(about: About, columns: Column[], sortBy: string, ascending = false): Table {
  const queries = columns.filter((column) => "expr" in column);
  // Grafana numbers the value fields only where there are several queries.
  const fieldOf = (column: Column): string =>
    "label" in column ? column.label : queries.length > 1 ? `Value #${refId(queries.indexOf(column))}` : "Value";
  const panel = described(new Table(), about)
    .targets(queries.map((query, index) => target(query, index).instant().format(PromQueryFormat.Table)))
    .withTransformation({ id: "merge", options: {} })
    .withTransformation({ id: "filterFieldsByName", options: { include: { names: columns.map(fieldOf) } } })
    .withTransformation({
      id: "organize",
      options: {
        excludeByName: {},
        indexByName: Object.fromEntries(columns.map((column, index) => [fieldOf(column), index])),
        renameByName: Object.fromEntries(columns.map((column) => [fieldOf(column), column.name])),
      },
    })
    .sortBy([new common.TableSortByFieldStateBuilder().displayName(sortBy).desc(!ascending)])
    .minWidth(70);
  for (const column of columns) panel.overrideByName(column.name, properties(column));
  return panel;
}
