import type { Figures } from "../../measure/figures.js";
import type { Rate } from "../../measure/rate.js";
import { DAY, HOUR } from "../../measure/time.js";
import type { Watched } from "../../measure/watched.js";
import { CHECKS, type Check, type CheckName } from "../../watch/checks.js";
import type { History } from "../../watch/detect.js";
import { STAGES, USUAL } from "../../watch/overview.js";
import { LOOKBACK } from "../../watch/readings.js";
import type { Workspace } from "../workspace.js";
import { selectBusiest } from "./agents.js";
import { selectFigureSeries, trendOf } from "./bases.js";
import { type CatalogueChange, catalogueChange } from "./catalogue-change.js";
import { type Comparison, compare, losersOf, type Side, selectSide } from "./comparison.js";
import { type AgentFinding, selectFindings } from "./findings.js";
import { bothSides, type Gauge, type GaugeRequest, type Sides, serverGauge, watchedGauge } from "./gauge.js";
import { axisOf, partsFor, type Span, selectExtent } from "./series.js";
import { selectTimeline, type Timeline } from "./timeline.js";

const HOURS_AFTER_ONSET = [47, 24, 12, 6, 3, 1, 0.25];

export interface ChangeRequest {
  agent?: string;
  check?: CheckName;
  now: number;
  /** When to look from. Default: now, or with `since`, the latest time at which that change still stood. */
  at?: number;
  /** Splits the traffic here, whatever the checks find. */
  since?: number;
  /** Where the baseline starts, if that leaves it a day. Default: a week before it. */
  from?: number;
}

export interface Explanation {
  agent?: string;
  check: CheckName;
  /** Absent where the onset was given, and the check finds no change near it. */
  finding?: AgentFinding;
  spans: Sides<Span>;
  /** Of the gauge. */
  basis: "estimated" | "assumed" | "probe" | "label-free";
  gauge: Gauge & { watched?: Watched };
  comparison: Comparison;
  catalogue?: CatalogueChange;
}

export interface ChangeDetail {
  /** When the checks looked. */
  at: number;
  findings: AgentFinding[];
  timeline: Timeline;
  explanation?: Explanation;
}

export async function selectChange(workspace: Workspace, request: ChangeRequest): Promise<ChangeDetail> {
  const { at, findings, histories, finding } = await selectVantage(workspace, request);
  const since = request.since ?? finding?.change?.since;
  const agent = finding?.agent ?? request.agent;
  const isBaseline = request.from !== undefined && request.from < (since === undefined ? at : since - DAY);
  const from = (isBaseline ? request.from : undefined) ?? (since ?? at - LOOKBACK) - USUAL;
  const selection = { agent, from, to: at + 1, probes: finding?.change?.basis === "probe" };
  const extent = await selectExtent(workspace.db, selection);
  const timeline = await selectTimeline(
    workspace,
    agent === undefined ? await selectBusiest(workspace, { from, to: at, probes: false }) : [agent],
    extent ?? selection,
    since,
  );
  if (since === undefined || !extent) return { at, findings, timeline };

  const spans = { before: { from: Math.min(extent.from, since), to: since }, after: { from: since, to: at + 1 } };
  const sides = {
    before: await selectSide(workspace, selection, spans.before),
    after: await selectSide(workspace, selection, spans.after),
  };
  const check = finding?.check ?? request.check ?? likeliestCheck(sides);
  const history = histories.get(agent ?? "") ?? { sizesOf: sizesInAny([...histories.values()]) };
  // A change of minutes would be lost in a chart of the whole week.
  const shown = { from: Math.max(extent.from, since - 4 * (extent.to - since)), to: extent.to };
  const turns = sides.after.turns * Math.min(5, 1 + sides.before.turns / Math.max(1, sides.after.turns));
  const axis = axisOf(shown.from < since ? shown : extent, partsFor(turns, CHECKS[check].per === "tool" ? 50 : 25));
  const measured = await measure(workspace, { selection, spans, axis }, { check, finding, sides, history });
  const comparison = compare(sides, measured.gauge.of);
  const catalogue = await catalogueChange(workspace, { agent, spans, sides, timeline, comparison });
  return { at, findings, timeline, explanation: { agent, check, finding, spans, ...measured, comparison, catalogue } };
}

interface Vantage extends Awaited<ReturnType<typeof selectFindings>> {
  at: number;
  finding?: AgentFinding;
}

/** The traffic since an incident was mended would water it down, so a pinned one is looked at from within. */
async function selectVantage(workspace: Workspace, request: ChangeRequest): Promise<Vantage> {
  const { agent, since, now } = request;
  const look = async (at: number): Promise<Vantage> => {
    const found = await selectFindings(workspace, at, agent);
    const finding = found.findings.find(
      ({ check, change }) =>
        change && check === (request.check ?? check) && Math.abs(change.since - (since ?? change.since)) < DAY / 2,
    );
    return { ...found, at, finding };
  };
  if (request.at !== undefined || since === undefined) return look(request.at ?? now);
  let latest: Vantage | undefined;
  for (const at of new Set(HOURS_AFTER_ONSET.map((hours) => Math.min(now, since + hours * HOUR)))) {
    const vantage = await look(at);
    if (vantage.finding && vantage.finding.evidence >= 1) return vantage;
    latest ??= vantage;
  }
  return latest ?? look(now);
}

function sizesInAny(histories: History[]): History["sizesOf"] {
  return (lists) => histories.map(({ sizesOf }) => sizesOf(lists)).find(Boolean);
}

function likeliestCheck(sides: Sides<Side>): CheckName {
  const { search = 0, pick = 0 } = compare(sides).extra ?? {};
  return pick > search ? "selection_accuracy" : "retrieval_recall";
}

interface Subject {
  check: CheckName;
  finding?: AgentFinding;
  sides: Sides<Side>;
  history: Pick<History, "sizesOf">;
}

async function measure(
  workspace: Workspace,
  request: GaugeRequest,
  { check: name, finding, sides, history }: Subject,
): Promise<Pick<Explanation, "basis" | "gauge">> {
  const { watched, per, suspect, inverted }: Check = CHECKS[name];
  const { selection, axis } = request;
  const named = finding?.change?.suspect.name;
  if (!watched) return { basis: "label-free", gauge: await serverGauge(workspace.db, request, history.sizesOf, named) };
  const stage = watched.includes("miss") ? "search" : watched.includes("passedOver") ? "pick" : undefined;
  if (!stage) {
    const gauge = await watchedGauge(workspace.db, request, watched, inverted === true);
    return { basis: suspect === "tool" ? "assumed" : "label-free", gauge };
  }

  const { before, after } = bothSides(sides, ({ figures }) => figures.assumed);
  const losers = before && after ? losersOf(before, after, "tool") : [];
  const of = per === "tool" ? (named ?? losers.sort((a, b) => b[stage] - a[stage])[0]?.name) : undefined;
  const rateIn = (figures: Figures | null): Rate | undefined =>
    (of === undefined ? figures : figures?.by.tool.find((row) => row.name === of))?.[STAGES[stage]];
  const basis = finding?.change?.basis === "estimated" ? "estimated" : selection.probes ? "labelled" : "assumed";
  const series = await selectFigureSeries(workspace, selection, axis, basis, of);
  const trend = trendOf(axis, series, ({ figures }) => rateIn(figures));
  const gauge = { ...bothSides(sides, ({ figures }) => rateIn(figures[basis])), trend, of };
  return { basis: basis === "labelled" ? "probe" : basis, gauge };
}
