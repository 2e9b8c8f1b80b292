import type { CheckName } from "../../src/watch/checks.js";
import {
  type Alert,
  type AlertRule,
  alertRule,
  count,
  firedWithin,
  firing,
  lines,
  percent,
  query,
  type RuleGroup,
} from "./alert-rule.js";

interface ChangeAlert extends Pick<Alert, "name" | "summary" | "dashboard"> {
  checks: CheckName[];
  /** Ends "For agent X, …", and is followed by the figures before and after. */
  what: string;
  /** Follows "N of M". */
  events: string;
  advice: string;
}

const FIRE_AT = 1;
const HOLD_AT = 0.5;

/** Of those that become true together the first pages, so causes come before their effects. */
const PAGES: ChangeAlert[] = [
  {
    name: "ToolsightServerVanished",
    checks: ["server_tools"],
    summary: "A server's tools have left an agent's catalogue.",
    what: "the share of turns that had the tools of server {{ $suspect }} fell",
    events: "turns lacked half or more of them",
    advice: "Check that this server is up and that the agent can list its tools.",
    dashboard: "tools",
  },
  {
    name: "ToolsightSearchingStopped",
    checks: ["searching"],
    summary: "An agent has all but stopped searching for tools.",
    what: "the share of turns that search for a tool fell",
    events: "turns made no search",
    advice: "Worst model: {{ $suspect }}. Check that requests still carry the search tool, then the prompt and model.",
    dashboard: "overview",
  },
  {
    name: "ToolsightRecallDrop",
    checks: ["retrieval_recall"],
    summary: "Tool search finds the right tool less often than it did.",
    what: "retrieval recall fell",
    events: "needed tools were not found",
    advice: "Worst tool: {{ $suspect }}. Check what changed in tool names, descriptions or the search.",
    dashboard: "overview",
  },
  {
    name: "ToolsightSelectionAccuracyDrop",
    checks: ["selection_accuracy"],
    summary: "The model passes over the right tool more often than it did.",
    what: "selection accuracy fell",
    events: "needed tools were offered and not called",
    advice: "Worst tool: {{ $suspect }}. Check what changed in the prompt or model, and what is called in its place.",
    dashboard: "overview",
  },
  {
    name: "ToolsightToolCollapse",
    checks: ["tool_recall", "tool_selection"],
    summary: "One tool is found or picked far less often than it was.",
    what:
      '{{ if eq $top.Labels.check "tool_recall" }}retrieval recall{{ else }}selection accuracy{{ end }} ' +
      "of tool {{ $suspect }} fell",
    events: "needs for it failed",
    advice: "Check its name and description, and any new tool that resembles it.",
    dashboard: "tools",
  },
];

const WARNINGS: ChangeAlert[] = [
  {
    name: "ToolsightLookalikeSurge",
    checks: ["lookalikes"],
    summary: "Searches rank a look-alike above the right tool more often.",
    what: "the share of searching turns with a look-alike ranked first rose",
    events: "turns had one",
    advice: "Worst look-alike: {{ $suspect }}. Narrow its name and description.",
    dashboard: "tools",
  },
  {
    name: "ToolsightNeedlessTools",
    checks: ["no_tool_requests"],
    summary: "Tools are pulled into more requests that need none.",
    what: "the share of turns that needed no tool, yet found or called one, rose",
    events: "turns did so",
    advice: "Worst tool: {{ $suspect }}. Narrow its description, and check what the prompt says about using tools.",
    dashboard: "overview",
  },
  {
    name: "ToolsightAbandonedTurnsRising",
    checks: ["abandoned_turns"],
    summary: "More turns search for a tool and then call none.",
    what: "the share of searching turns that end with no call rose",
    events: "turns ended so",
    advice: "Worst model: {{ $suspect }}. Read some of these turns to see what was wanted.",
    dashboard: "overview",
  },
  {
    name: "ToolsightEmptySearchesRising",
    checks: ["empty_searches"],
    summary: "More tool searches find nothing.",
    what: "the share of searching turns with an empty search rose",
    events: "turns had one",
    advice: "Worst model: {{ $suspect }}. Check the search index, and how the model words its queries.",
    dashboard: "overview",
  },
  {
    name: "ToolsightFailedSearchesRising",
    checks: ["failed_searches"],
    summary: "More tool searches end in an error.",
    what: "the share of searching turns with a failed search rose",
    events: "turns had one",
    advice: "Worst model: {{ $suspect }}. Check the search back end or the provider's status.",
    dashboard: "overview",
  },
];

function basisOf(sample: string): string {
  const basis = `${sample}.Labels.basis`;
  return `basis: {{ ${basis} }}{{ if eq ${basis} "assumed" }}, which counts unreported failures as successes{{ end }}`;
}

function changeRule(alert: ChangeAlert, severity: "critical" | "warning", rivals: string[]): AlertRule {
  const { name, checks, what, events, advice } = alert;
  const check = `check${checks.length > 1 ? "=~" : "="}"${checks.join("|")}"`;
  const evidence = `max by (agent) (toolsight_change_evidence_ratio{${check}})`;
  const gauge = (suffix: string, scale = ""): string => query(`${scale}toolsight_change_${suffix}%s`, "$of");
  const top = `${query(`topk(1, toolsight_change_evidence_ratio{agent=%q, ${check}})`, "$labels.agent")} | first`;
  // With its onset, the link still shows the incident after it is over.
  const onset = query(
    "1000 * max(toolsight_change_start_timestamp_seconds{agent=%q, check=%q})",
    "$labels.agent",
    ".Labels.check",
  );
  return alertRule({
    ...alert,
    severity,
    view: [
      "/changes",
      `{{ with ${top} }}&check={{ .Labels.check }}{{ range ${onset} }}&since={{ printf "%.0f" .Value }}{{ end }}{{ end }}`,
    ],
    expr: lines(
      "(",
      `  ${evidence} >= ${FIRE_AT}`,
      ...(rivals.length > 0 ? [`  unless on (agent) ${firedWithin("1h", ...rivals)}`] : []),
      ") or (",
      `  ${evidence} >= ${HOLD_AT}`,
      `  and on (agent) ${firing(name)}`,
      ")",
    ),
    // A warning waits long enough for the page of the same incident to come first and inhibit it.
    for: severity === "critical" ? "1m" : "15m",
    keepFiringFor: "30m",
    variables: {
      // Replicas are scraped at different moments, so all figures are taken from the one with the most evidence.
      top,
      of: "printf `{agent=%q, check=%q, job=%q, instance=%q}` $labels.agent $top.Labels.check $top.Labels.job $top.Labels.instance",
      before: percent(gauge("before_ratio", "100 * ")),
      after: percent(gauge("after_ratio", "100 * ")),
      events: count(gauge("events")),
      trials: count(gauge("trials")),
      since: `${gauge("start_timestamp_seconds")} | first | value | toTime`,
      info: `${gauge("info")} | first`,
      suspect: "$info.Labels.suspect",
    },
    description:
      `For agent {{ $labels.agent }}, ${what} from {{ $before }} to {{ $after }}. ` +
      `Since {{ $since.Format "2 Jan 15:04 MST" }}, {{ $events }} of {{ $trials }} ${events} (${basisOf("$info")}). ` +
      advice,
  });
}

const FLOOR = "global:toolsight_retrieval_recall_floor:ratio";
const BEST_CASE = "agent_basis:toolsight_retrieval_recall_high_ratio:max1d";
const FLOOR_MIN_NEEDS = 50;

function bestCase(basis: "probe" | "estimated" | "assumed"): string {
  const of = (part: string): string =>
    `max by (agent, basis) (toolsight_retrieval_recall_${part}{window="1d", basis="${basis}"})`;
  // An estimate's denominator is weighted.
  const sample = 'on (agent) max by (agent) (toolsight_audit_sample{window="1d", rate="retrieval_recall"})';
  return lines(
    `  ${of("high_ratio")}`,
    `  and ${basis === "estimated" ? sample : of("denominator")} >= ${FLOOR_MIN_NEEDS}`,
  );
}

function recall(part: string, window: string, scale = ""): string {
  const series = `toolsight_retrieval_recall_${part}{agent=%q, basis=%q, window="${window}"}`;
  return query(`${scale}max(${series})`, "$labels.agent", "$best.Labels.basis");
}

const UNDER_FLOOR: Alert = {
  name: "ToolsightRecallUnderFloor",
  expr: `max by (agent) (${BEST_CASE}) < scalar(${FLOOR})`,
  for: "30m",
  keepFiringFor: "2h",
  summary: "Retrieval recall is under its floor, even at best.",
  variables: {
    best: `${query(`100 * ${BEST_CASE}{agent=%q}`, "$labels.agent")} | first`,
    floor: percent(query(`100 * ${FLOOR}`)),
    day: percent(recall("ratio", "1d", "100 * ")),
    week: percent(recall("ratio", "7d", "100 * ")),
    needs: count(recall("denominator", "1d")),
    of: 'printf `{agent=%q, window="1d", basis="assumed", rate="retrieval_recall", tool!="other"}` $labels.agent',
    worst: query("topk(1, toolsight_tool_rate_denominator%s - toolsight_tool_rate_numerator%s > 0)", "$of", "$of"),
  },
  description:
    "For agent {{ $labels.agent }}, retrieval recall is {{ $day }} over the last day, against {{ $week }} over the week. " +
    `With {{ $needs }} needs it is at best {{ $best | value | printf "%.1f%%" }}, under the floor of {{ $floor }} ` +
    `(${basisOf("$best")}). ` +
    "{{ range $worst }}Worst tool in real traffic: {{ .Labels.tool }}. {{ end }}" +
    "Mend the names and descriptions of the most missed tools.",
  dashboard: "tools",
  view: [""],
};

export const QUALITY: RuleGroup[] = [
  {
    name: "toolsight-pages",
    interval: "30s",
    rules: PAGES.map((alert) => {
      const rivals = PAGES.filter((other) => other !== alert).map(({ name }) => name);
      return changeRule(alert, "critical", rivals);
    }),
  },
  {
    name: "toolsight-warnings",
    interval: "1m",
    rules: [
      ...WARNINGS.map((alert) => changeRule(alert, "warning", [])),
      { record: FLOOR, expr: "vector(0.8)" },
      // Never the labelled basis: users report failures, so it is under any floor.
      {
        record: BEST_CASE,
        expr: lines("(", (["probe", "estimated", "assumed"] as const).map(bestCase).join("\n) or on (agent) (\n"), ")"),
      },
      alertRule(UNDER_FLOOR),
    ],
  },
];
