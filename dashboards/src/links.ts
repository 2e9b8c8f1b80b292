import {
  DashboardLinkBuilder,
  DashboardLinkType,
  type DynamicConfigValue,
} from "@grafana/grafana-foundation-sdk/dashboard";

/** The default address of the page, as `serve`, `proxy` and `demo` give it. */
export const PAGE = "http://127.0.0.1:7117/ui";

/** A view of toolsight's own page, for the dashboard's agent and time range. */
function viewUrl(view: string, more = ""): string {
  return `\${page:raw}${view}?agent=\${agent:percentencode}&from=\${__from}&to=\${__to}${more}`;
}

export function pageLink(title: string, view: string): DashboardLinkBuilder {
  return new DashboardLinkBuilder(title).type(DashboardLinkType.Link).url(viewUrl(view)).targetBlank(true);
}

/** For a table's column: each cell opens a view, with its value as `parameter`. */
export function cellLink(title: string, view: string, parameter: string): DynamicConfigValue[] {
  const url = viewUrl(view, `&${parameter}=\${__value.raw:percentencode}`);
  return [{ id: "links", value: [{ title, url, targetBlank: true }] }];
}

export const TOOL_LINK = cellLink("Its rivals and failing turns", "/tool", "name");
