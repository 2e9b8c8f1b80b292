import type { Selection } from "../store.js";
import type { Workspace } from "../workspace.js";
import { selectBusiest } from "./agents.js";
import { type BasisName, selectFigureSeries, type Trend, trendOf } from "./bases.js";
import { type AgentFinding, selectFindings } from "./findings.js";
import { axisOf, partsFor, selectExtent } from "./series.js";
import { selectTimeline, type Timeline } from "./timeline.js";

export interface TrendsRequest extends Selection {
  basis: BasisName;
  /** The trials that the basis rests on, which decide how finely time is cut. */
  trials: number;
  now: number;
}

/** What the overview shows besides the report. */
export interface Trends {
  retrievalRecall: Trend;
  selectionAccuracy: Trend;
  timeline: Timeline;
  /** As of the end of the range. */
  findings: AgentFinding[];
}

export async function selectTrends(workspace: Workspace, request: TrendsRequest): Promise<Trends | undefined> {
  const { basis, trials, now, to = now, agent } = request;
  const extent = await selectExtent(workspace.db, request);
  if (!extent) return undefined;
  const axis = axisOf(extent, partsFor(trials));
  const series = await selectFigureSeries(workspace, request, axis, basis);
  const agents = await selectBusiest(workspace, request);
  const { findings } = await selectFindings(workspace, Math.min(to, now), agent);
  return {
    retrievalRecall: trendOf(axis, series, ({ figures }) => figures.retrievalRecall),
    selectionAccuracy: trendOf(axis, series, ({ figures }) => figures.selectionAccuracy),
    timeline: await selectTimeline(workspace, agents, extent),
    findings: findings.filter(({ change }) => change),
  };
}
