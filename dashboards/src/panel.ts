import type { Builder, Dataquery } from "@grafana/grafana-foundation-sdk/cog";
import type { DataSourceRef } from "@grafana/grafana-foundation-sdk/common";
import {
  type DynamicConfigValue,
  FieldColorBuilder,
  FieldColorModeId,
  MappingType,
  type PanelBuilder,
  ThresholdsConfigBuilder,
  ThresholdsMode,
  type ValueMapping,
} from "@grafana/grafana-foundation-sdk/dashboard";
import { DataqueryBuilder } from "@grafana/grafana-foundation-sdk/prometheus";

export const DATASOURCE: DataSourceRef = { type: "prometheus", uid: "${datasource}" };

/** The search and the pick keep their colours on every panel, and neither looks like a warning. */
export const COLOURS = { search: "blue", pick: "purple", neutral: "#8e8e9e", plain: "text" } as const;
export const NOT_MEASURED = "Not measured yet";

/** What every panel states. */
export interface About {
  title: string;
  description: string;
  unit: "percentunit" | "locale" | "short" | "bytes" | "s" | "cpm" | "none";
  /** In Grafana's grid, which is 24 wide. */
  size: [width: number, height: number];
  /** Shown in place of "No data". */
  empty?: string;
}

export interface Query {
  expr: string;
  legend?: string;
  colour?: string;
}

type Setter = "title" | "description" | "unit" | "span" | "height" | "datasource" | "noValue";
type AnyPanel = { [Name in Setter]: (...values: Parameters<PanelBuilder[Name]>) => unknown };

export function described<Panel extends AnyPanel>(panel: Panel, about: About): Panel {
  panel.title(about.title);
  panel.description(about.description);
  panel.unit(about.unit);
  panel.span(about.size[0]);
  panel.height(about.size[1]);
  panel.datasource(DATASOURCE);
  if (about.empty) panel.noValue(about.empty);
  return panel;
}

export function refId(index: number): string {
  return String.fromCharCode("A".charCodeAt(0) + index);
}

export function target({ expr, legend }: Query, index: number): DataqueryBuilder {
  const query = new DataqueryBuilder().datasource(DATASOURCE).refId(refId(index)).expr(expr);
  return legend ? query.legendFormat(legend) : query;
}

/** Instant, because the last point of a range would go on showing a figure that has since gone. */
export function instant(queries: Query[]): Builder<Dataquery>[] {
  return queries.map((query, index) => target(query, index).instant());
}

export function fixedColour(colour: string): FieldColorBuilder {
  return new FieldColorBuilder().mode(FieldColorModeId.Fixed).fixedColor(colour);
}

export function colourProperty(colour: string): DynamicConfigValue {
  return { id: "color", value: fixedColour(colour).build() };
}

export function steps(base: string, ...above: [value: number, colour: string][]): ThresholdsConfigBuilder {
  return new ThresholdsConfigBuilder()
    .mode(ThresholdsMode.Absolute)
    .steps([{ value: null, color: base }, ...above.map(([value, color]) => ({ value, color }))]);
}

export type Wording = Record<string, { text: string; color?: string }>;

export function worded(wording: Wording): ValueMapping[] {
  return [{ type: MappingType.ValueToText, options: wording }];
}
