import { DAY } from "../../measure/time.js";
import { commonest } from "../../watch/overview.js";
import type { Workspace } from "../workspace.js";
import { type Definition, type Difference, differenceOf, selectDefinition } from "./catalogues.js";
import type { Comparison, Side } from "./comparison.js";
import { bothSides, type Sides } from "./gauge.js";
import type { Span } from "./series.js";
import { type DeployEvent, type Timeline, toolsAround } from "./timeline.js";

const EDITS_SHOWN = 6;

export interface ToolEdit extends Sides<Definition | undefined> {
  name: string;
  kind: keyof Difference;
}

export interface CatalogueChange {
  event?: DeployEvent;
  totals: Record<keyof Difference, number>;
  /** A few of each kind, those that have a part in the drop first. */
  edits: ToolEdit[];
}

interface Setting {
  agent?: string;
  spans: Sides<Span>;
  comparison: Comparison;
  sides: Sides<Side>;
  timeline: Timeline;
}

/** The change of the catalogue that is nearest an onset. */
export async function catalogueChange(workspace: Workspace, setting: Setting): Promise<CatalogueChange | undefined> {
  const { agent, spans, sides, timeline, comparison } = setting;
  const distance = ({ began }: DeployEvent): number => Math.abs(began.from - spans.after.from);
  const [event] = timeline.events
    .filter((each) => each.kind === "catalogue" && distance(each) <= DAY)
    .sort((a, b) => distance(a) - distance(b));
  // A catalogue that has not taken over, or not yet, still differs from the usual one.
  const { before: previous, after: value } = bothSides(sides, ({ totals }) => {
    const turns = totals.filter(({ name, catalogue }) => name === "turns" && catalogue !== "");
    return commonest(
      turns.map((total) => [total.catalogue, total.value]),
      1,
    )[0];
  });
  const usual =
    agent !== undefined && previous !== undefined && value !== undefined && previous !== value
      ? { agent, previous, value, previousUntil: spans.before.to, ledUntil: spans.after.to }
      : undefined;
  const versions = event ?? usual;
  const tools = versions && (await toolsAround(workspace, versions));
  if (!tools) return undefined;

  const difference = differenceOf(...tools);
  const involved = new Set([
    ...comparison.takers.flatMap(({ wanted, got }) => [wanted, got]),
    ...comparison.losers.tool.map(({ name }) => name),
  ]);
  const edits: ToolEdit[] = [];
  for (const kind of ["added", "removed", "edited"] as const) {
    const names = difference[kind].toSorted((a, b) => Number(involved.has(b)) - Number(involved.has(a)));
    for (const name of names.slice(0, EDITS_SHOWN)) {
      const before = await selectDefinition(workspace.db, tools[0].get(name));
      edits.push({ name, kind, before, after: await selectDefinition(workspace.db, tools[1].get(name)) });
    }
  }
  const { added, removed, edited } = difference;
  return { event, edits, totals: { added: added.length, removed: removed.length, edited: edited.length } };
}
