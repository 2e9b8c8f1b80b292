import type { Rates } from "../../measure/figures.js";
import { TAG } from "../../measure/tags.js";
import { partsOf, type Total } from "../../measure/tally.js";
import { latestCatalogue } from "../queries.js";
import { taggedTurns } from "../review/tagged.js";
import { selectTotals } from "../rollups.js";
import { selectSample } from "../samples.js";
import type { Selection } from "../store.js";
import type { Workspace } from "../workspace.js";
import { busiestIn } from "./agents.js";
import {
  type BasisName,
  figuresOnBases,
  mapBases,
  type OnBases,
  selectFigureSeries,
  type Trend,
  trendOf,
} from "./bases.js";
import { type Definition, selectDefinition, type Tools, toolsIn, toolsOfTurn } from "./catalogues.js";
import { type Rivalry, rivalriesIn } from "./rivalries.js";
import { axisOf, partsFor, selectExtent } from "./series.js";

const RIVALS = 10;
const NAMESAKES = 12;

export interface ToolRequest extends Selection {
  name: string;
  /** The tool to set beside it. Default: the one that it most often loses to, or wins from. */
  rival?: string;
  basis?: BasisName;
}

export interface ToolDetail {
  definition?: Definition;
  /** The latest catalogue of some agent holds it. */
  isListed: boolean;
  /** Some turn needed it or called it. */
  isUsed: boolean;
  /** For a tool that is not listed: those whose names hold what was asked for. */
  namesakes: string[];
  rates: OnBases<Rates>;
  basis: BasisName;
  trends?: Record<"retrievalRecall" | "selectionAccuracy", Trend>;
  /** On the assumed basis, where every count is of real turns. */
  losses: Rivalry[];
  wins: Rivalry[];
  duel?: Rivalry & { loser?: Definition; winner?: Definition };
}

export async function selectTool(workspace: Workspace, request: ToolRequest): Promise<ToolDetail> {
  const { db } = workspace;
  const { name, rival } = request;
  const all = await selectTotals(db, request, true);
  const isOwn = (total: Total): boolean =>
    !["toolRate", "serverRate", "confusion", "lookalikePair"].includes(total.name) || names(total, name);
  const [own, sample] = [all.filter(isOwn), await selectSample(workspace, request)];
  const rates = mapBases(figuresOnBases(own, { ...sample, known: sample.known.filter(isOwn) }, Infinity), ({ by }) =>
    by.tool.find((row) => row.name === name),
  );
  const rivalries = [...rivalriesIn(own).values()];
  const [losses, wins] = [
    rivalries.filter(({ wanted }) => wanted === name),
    rivalries.filter(({ got }) => got === name),
  ];
  const pair = rivalries
    .toSorted((a, b) => b.called - a.called)
    .find(({ wanted, got }) => wanted && got && [undefined, wanted, got].includes(rival));

  const listed = await latestTools(workspace, request, all, name);
  const define = async (tool: string): Promise<Definition | undefined> =>
    selectDefinition(db, listed.get(tool) ?? (await toolsAtLastFault(workspace, request, tool))?.get(tool));
  const wished = request.basis ?? "estimated";
  const basis = wished === "estimated" && !rates.estimated ? "assumed" : wished;
  const part = name.toLowerCase();
  return {
    definition: await define(name),
    isListed: listed.has(name),
    isUsed: own.some((total) => names(total, name)),
    namesakes: [...listed.keys()].filter((each) => each.toLowerCase().includes(part)).slice(0, NAMESAKES),
    rates,
    basis,
    trends: await selectToolTrends(workspace, request, basis, rates[basis]),
    losses: losses.slice(0, RIVALS),
    wins: wins.slice(0, RIVALS),
    duel: pair && { ...pair, loser: await define(pair.wanted), winner: await define(pair.got) },
  };
}

function names({ name, subject }: Total, tool: string): boolean {
  if (name === "toolRate") return partsOf(subject)[3] === tool;
  return (name === "confusion" || name === "lookalikePair") && partsOf(subject).includes(tool);
}

/** Two agents may describe one name differently, so those that use the tool have the last word. */
async function latestTools(workspace: Workspace, selection: Selection, totals: Total[], tool: string): Promise<Tools> {
  const users = busiestIn(totals.filter((total) => names(total, tool)));
  const agents = new Set([...users, ...busiestIn(totals.filter(({ name }) => name === "turns"))]);
  const catalogues = [];
  for (const agent of [...agents].reverse()) {
    catalogues.push(...((await latestCatalogue(workspace, { ...selection, agent }))?.catalogues ?? []));
  }
  return toolsIn(catalogues);
}

/** Where a tool that has since been removed can still be read. */
async function toolsAtLastFault(workspace: Workspace, selection: Selection, tool: string): Promise<Tools | undefined> {
  for (const tag of [TAG.stray(tool), TAG.missed(tool)]) {
    const tagged = taggedTurns(workspace.db, tag, selection).select("turn_id").orderBy("position", "desc").limit(1);
    const [row] = await workspace.turns.load((await tagged.execute()).map(({ turn_id }) => turn_id));
    if (row) return toolsOfTurn(workspace, row);
  }
  return undefined;
}

async function selectToolTrends(
  workspace: Workspace,
  request: ToolRequest,
  basis: BasisName,
  rates: Rates | null,
): Promise<ToolDetail["trends"]> {
  const extent = rates && (await selectExtent(workspace.db, request));
  if (!extent) return undefined;
  const axis = axisOf(extent, partsFor(rates.turnAccuracy.sample ?? rates.turnAccuracy.total, 12));
  const series = await selectFigureSeries(workspace, request, axis, basis, request.name);
  const trend = (rate: keyof Rates): Trend =>
    trendOf(axis, series, ({ figures }) => figures.by.tool.find(({ name }) => name === request.name)?.[rate]);
  return { retrievalRecall: trend("retrievalRecall"), selectionAccuracy: trend("selectionAccuracy") };
}
