import { PAGE } from "./links.js";

export interface RecordingRule {
  record: string;
  expr: string;
}

export interface AlertRule {
  alert: string;
  expr: string;
  for: string;
  keep_firing_for?: string;
  labels: { severity: "critical" | "warning" };
  annotations: Record<"summary" | "description" | "runbook_url" | "dashboard_url", string> & { page_url?: string };
}

export interface RuleGroup {
  name: string;
  interval: string;
  rules: (RecordingRule | AlertRule)[];
}

export interface Alert {
  name: string;
  expr: string;
  for: string;
  keepFiringFor?: string;
  severity?: AlertRule["labels"]["severity"];
  summary: string;
  /** Template variables for the description, each a pipeline. */
  variables?: Record<string, string>;
  description: string;
  dashboard: "overview" | "tools" | "health";
  /** For an alert about one agent: the view of toolsight's page that explains it, and any more of its query. */
  view?: [path: string, more?: string];
}

const RUNBOOK = '{{ or $externalLabels.toolsight_runbook "http://127.0.0.1:7117/runbook" }}';
const GRAFANA = '{{ or $externalLabels.toolsight_grafana "http://127.0.0.1:3000" }}';
const PAGE_URL = `{{ or $externalLabels.toolsight_page "${PAGE}" }}`;
const OF_AGENT = "{{ with $labels.agent }}?var-agent={{ urlquery . }}{{ end }}";

export function alertRule(alert: Alert): AlertRule {
  const variables = Object.entries(alert.variables ?? {}).map(([name, value]) => `{{- $${name} := ${value} -}}`);
  return {
    alert: alert.name,
    expr: alert.expr,
    for: alert.for,
    keep_firing_for: alert.keepFiringFor,
    labels: { severity: alert.severity ?? "warning" },
    annotations: {
      summary: alert.summary,
      description: lines(...variables, alert.description),
      runbook_url: `${RUNBOOK}#${alert.name.toLowerCase()}`,
      dashboard_url: `${GRAFANA}/d/toolsight-${alert.dashboard}${OF_AGENT}`,
      page_url: alert.view && `${PAGE_URL}${alert.view[0]}?agent={{ urlquery $labels.agent }}${alert.view[1] ?? ""}`,
    },
  };
}

export function lines(...parts: string[]): string {
  return parts.join("\n");
}

/** A template pipeline that runs a query. Pass label values to `%q`, which quotes any name as PromQL does. */
export function query(format: string, ...values: string[]): string {
  return `${values.length > 0 ? "printf " : ""}\`${format}\`${values.map((value) => ` ${value}`).join("")} | query`;
}

export function count(samples: string): string {
  return `${samples} | first | value | printf "%.0f"`;
}

/** Of a query that has already been multiplied by 100, since templates cannot do arithmetic. */
export function percent(samples: string): string {
  return `${samples} | first | value | printf "%.1f%%"`;
}

/** By name, so that nobody else's alert with the same labels can hold ours back. */
export function firing(...names: string[]): string {
  return `ALERTS{alertstate="firing", alertname${names.length > 1 ? "=~" : "="}"${names.join("|")}"}`;
}

export function firedWithin(range: string, ...names: string[]): string {
  return `max_over_time(${firing(...names)}[${range}])`;
}
