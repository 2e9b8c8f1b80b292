import type { Builder } from "@grafana/grafana-foundation-sdk/cog";
import * as grafana from "@grafana/grafana-foundation-sdk/dashboard";
import { PAGE, pageLink } from "./links.js";
import { DATASOURCE } from "./panel.js";
import { ofAgent, series } from "./promql.js";

const TAG = "toolsight";

export interface Section {
  /** The first section needs none. */
  title?: string;
  collapsed?: boolean;
  panels: Builder<grafana.Panel>[];
}

export interface Page {
  uid: string;
  title: string;
  description: string;
  /** It has figures that differ by basis. */
  byBasis: boolean;
  sections: Section[];
}

function labelValues(label: string, title: string, selector: string): grafana.QueryVariableBuilder {
  const query = `label_values(${selector}, ${label})`;
  return new grafana.QueryVariableBuilder(label)
    .label(title)
    .datasource(DATASOURCE)
    .query(query)
    .definition(query)
    .refresh(grafana.VariableRefresh.OnTimeRangeChanged)
    .sort(grafana.VariableSort.AlphabeticalAsc);
}

function anyOf(variable: grafana.QueryVariableBuilder): grafana.QueryVariableBuilder {
  return variable.multi(true).includeAll(true).allValue(".+").current({ text: "All", value: "$__all" });
}

function choice(name: string, title: string, values: string[], chosen: string): grafana.CustomVariableBuilder {
  return new grafana.CustomVariableBuilder(name)
    .label(title)
    .values(values.join(","))
    .options(values.map((value) => ({ text: value, value, selected: value === chosen })))
    .current({ text: chosen, value: chosen })
    .allowCustomValue(false);
}

function variables({ byBasis }: Page): Builder<grafana.VariableModel>[] {
  const basis = choice("basis", "Basis", ["assumed", "labelled"], "assumed").description(
    "assumed: all turns, with silence taken as success, so it reads high. " +
      "labelled: only turns with a label, so it reads low if users only report failures.",
  );
  return [
    new grafana.DatasourceVariableBuilder("datasource").label("Data source").type("prometheus"),
    anyOf(labelValues("job", "Job", "toolsight_store_up")),
    anyOf(labelValues("instance", "Instance", 'toolsight_store_up{job=~"$job"}')),
    // One at a time: the intervals of two agents do not add up.
    labelValues("agent", "Agent", series("window_turns")),
    choice("window", "Window", ["1h", "1d", "7d"], "1d").description(
      "How far back each figure counts, from the end of the time range or from each point of a chart.",
    ),
    ...(byBasis ? [basis] : []),
    new grafana.TextBoxVariableBuilder("page")
      .label("Page")
      .description("Where toolsight's own page is served, for the links.")
      .defaultValue(PAGE)
      .current({ text: PAGE, value: PAGE }),
  ];
}

function catalogueChanges(): grafana.AnnotationQueryBuilder {
  return new grafana.AnnotationQueryBuilder()
    .name("Catalogue changes")
    .datasource(DATASOURCE)
    .iconColor("orange")
    .expr(`${ofAgent("catalogue_change_timestamp_seconds", { by: "catalogue" })} * 1000`)
    .useValueForTime(true)
    .titleFormat("Catalogue changed")
    .textFormat("Version {{catalogue}}");
}

/** Gives a page the variables, links and annotations that all share. */
export function dashboard(page: Page): grafana.Dashboard {
  const builder = new grafana.DashboardBuilder(page.title)
    .uid(page.uid)
    .description(page.description)
    .tags([TAG])
    .readonly()
    .tooltip(grafana.DashboardCursorSync.Crosshair)
    .time({ from: "now-24h", to: "now" })
    .refresh("1m")
    .variables(variables(page))
    .annotation(catalogueChanges())
    .link(
      new grafana.DashboardLinkBuilder(TAG)
        .type(grafana.DashboardLinkType.Dashboards)
        .tags([TAG])
        .includeVars(true)
        .keepTime(true),
    )
    .link(pageLink("Turns", "/turns"))
    .link(pageLink("Review", "/review"));
  for (const { title, collapsed, panels } of page.sections) {
    if (title) {
      const row = new grafana.RowBuilder(title);
      // Only a collapsed row holds its panels. Those of an open row follow it.
      if (collapsed) for (const panel of panels) row.withPanel(panel);
      builder.withRow(row.collapsed(collapsed === true));
    }
    if (!collapsed) for (const panel of panels) builder.withPanel(panel);
  }
  return numbered(builder.build());
}

/** Links to a single panel need its id. */
function numbered(built: grafana.Dashboard): grafana.Dashboard {
  const panels = (built.panels ?? []).flatMap((panel) => [panel, ...("panels" in panel ? panel.panels : [])]);
  for (const [index, panel] of panels.entries()) panel.id = index + 1;
  return built;
}
