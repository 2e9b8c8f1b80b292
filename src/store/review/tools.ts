import { isDefined, sum, uniqueBy } from "../../measure/collections.js";
import { type Tool, ToolSet, toolId, WHOLE_SERVER } from "../../measure/tool.js";
import type { TurnRecord } from "../../measure/turn.js";
import type { Workspace } from "../workspace.js";
import { selectDescriptions } from "./descriptions.js";
import { byMatch, type DescribedTool, indexOfCatalogue, ToolIndex } from "./tool-index.js";

/** One for each of the keys 1 to 9. */
const SUGGESTIONS = 9;
/** Were only the search's own results easy to pick, its misses would go unreported and recall would read high. */
const LEAST_UNSEEN = 3;
const MATCHES = 20;

export interface Suggestion extends DescribedTool {
  /** `next`: the following turn called it. `catalogue`: its words fit the request. */
  from: "called" | "retrieved" | "next" | "catalogue";
}

export interface ToolMatches {
  tools: DescribedTool[];
  total: number;
  /** The turn may have had tools that were never seen. */
  hiddenCatalogue: boolean;
}

const idOf = ({ id }: DescribedTool): string => id;

/** The tools that a turn most likely needed. No label has a say in them, so they give no guess away. */
export async function suggestTools(workspace: Workspace, id: string): Promise<Suggestion[]> {
  const [row] = await workspace.turns.load([id]);
  if (!row) return [];
  const followers = (await workspace.followers([row]))(row);
  const assemble = await workspace.assembler([row, ...followers]);
  const turn = assemble(row);
  const calledNext = followers.flatMap((follower) => [...assemble(follower).called]).slice(0, 1);

  const called = await suggest(workspace, turn, [...turn.called], "called");
  const retrieved = await suggest(workspace, turn, bestRankedFirst(turn), "retrieved");
  const seen = uniqueBy([...called, ...retrieved], idOf);
  const next = await suggest(workspace, turn, calledNext, "next");
  const unseen = uniqueBy([...seen, ...next, ...(await likelyTools(workspace, turn, seen))], idOf).slice(seen.length);
  const room = SUGGESTIONS - Math.min(unseen.length, LEAST_UNSEEN);
  return [...seen.slice(0, room), ...unseen].slice(0, SUGGESTIONS);
}

function bestRankedFirst({ searches, reach }: TurnRecord): Tool[] {
  const ranked = searches.flatMap(({ results }) => reach.candidates(results).map((tool, rank) => ({ tool, rank })));
  return [...new ToolSet(ranked.sort((a, b) => a.rank - b.rank).map(({ tool }) => tool))];
}

async function suggest(
  { db }: Workspace,
  { reach }: TurnRecord,
  tools: Tool[],
  from: Suggestion["from"],
): Promise<Suggestion[]> {
  const ids = tools.filter((tool) => tool.name !== WHOLE_SERVER && reach.standing(tool).inCatalogue).map(toolId);
  const descriptions = await selectDescriptions(db, ids.map((id) => reach.entry(id)).filter(isDefined));
  return ids.map((id) => ({ id, from, description: descriptions.get(reach.entry(id)?.hash ?? "") ?? "" }));
}

async function likelyTools(workspace: Workspace, turn: TurnRecord, seen: Suggestion[]): Promise<Suggestion[]> {
  const kept = [turn.first.text, ...turn.searches.map(({ query }) => query)].join(" ").trim();
  // With no text kept, the best clue to the request is what it found.
  const found = seen.slice(0, 2).map(({ id, description }) => `${id} ${description}`);
  const indexes = await indexesOf(workspace, turn);
  const matches = indexes.flatMap((index) => index.likely(kept || found.join(" "), seen.length + SUGGESTIONS));
  const ranking = matches.sort((a, b) => b.score - a.score).map(({ item }) => item);
  const allFit = sum(indexes.map(({ size }) => size)) <= SUGGESTIONS;
  const rest = allFit ? indexes.flatMap((index) => index.matching("")) : [];
  return [...ranking, ...rest].map(({ id, description }) => ({ id, description, from: "catalogue" }));
}

/** Type-ahead over all that the turn could have called. */
export async function matchTools(workspace: Workspace, request: { id: string; typed: string }): Promise<ToolMatches> {
  const [row] = await workspace.turns.load([request.id]);
  if (!row) return { tools: [], total: 0, hiddenCatalogue: false };
  const turn = (await workspace.assembler([row]))(row);
  const { reach } = turn;
  const seen = [...reach.retrieved, ...reach.carry().loaded].filter(({ name }) => name !== WHOLE_SERVER).map(toolId);
  const unlisted = seen.filter((id) => !reach.entry(id)).map((id) => ({ id, description: "" }));
  const indexes = [...(await indexesOf(workspace, turn)), new ToolIndex(unlisted)];
  const matches = uniqueBy(indexes.flatMap((index) => index.matching(request.typed)).sort(byMatch), idOf);
  const tools = matches.slice(0, MATCHES).map(({ id, description }) => ({ id, description }));
  return { tools, total: matches.length, hiddenCatalogue: reach.hiddenCatalogue };
}

async function indexesOf(workspace: Workspace, { exchanges }: TurnRecord): Promise<ToolIndex[]> {
  const catalogues = await workspace.catalogues(exchanges.flatMap((exchange) => exchange.catalogues));
  const indexes: ToolIndex[] = [];
  for (const catalogue of catalogues.values()) indexes.push(await indexOfCatalogue(workspace, catalogue));
  return indexes;
}
