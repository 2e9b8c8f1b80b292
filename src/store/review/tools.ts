import { isDefined, uniqueBy } from "../../measure/collections.js";
import { type Tool, toolId, WHOLE_SERVER } from "../../measure/tool.js";
import type { TurnRecord } from "../../measure/turn.js";
import type { Workspace } from "../workspace.js";
import { selectDescriptions } from "./descriptions.js";
import { byMatch, type DescribedTool, indexOfCatalogue, ToolIndex } from "./tool-index.js";

/** One for each of the keys 1 to 9. */
const SUGGESTIONS = 9;
/** Were only the search's own results easy to pick, its misses would go unreported and recall would read high. */
const LEAST_FROM_CATALOGUE = 3;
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

/** The tools that a turn most likely needed. No label has a say in them, so they give no guess away. */
export async function suggestTools(workspace: Workspace, id: string): Promise<Suggestion[]> {
  const [row] = await workspace.turns.load([id]);
  if (!row) return [];
  const followers = (await workspace.followers([row]))(row);
  const assemble = await workspace.assembler([row, ...followers]);
  const turn = assemble(row);
  const { reach } = turn;

  const ranked = turn.searches.flatMap(({ results }) =>
    reach.candidates(results).map((tool, rank) => ({ tool, rank })),
  );
  const exists = (tool: Tool): boolean => tool.name !== WHOLE_SERVER && reach.standing(tool).inCatalogue;
  const tagged = (from: Suggestion["from"], tools: Tool[]): Omit<Suggestion, "description">[] =>
    tools.filter(exists).map((tool) => ({ id: toolId(tool), from }));
  const seen = uniqueBy(
    [
      ...tagged("called", [...turn.called]),
      ...tagged(
        "retrieved",
        ranked.sort((a, b) => a.rank - b.rank).map(({ tool }) => tool),
      ),
    ],
    (tool) => tool.id,
  );
  const next = tagged(
    "next",
    followers.flatMap((follower) => [...assemble(follower).called]),
  ).slice(0, 1);

  const entries = [...seen, ...next].map((tool) => reach.entry(tool.id)).filter(isDefined);
  const descriptions = await selectDescriptions(workspace.db, entries);
  const described = (tool: Omit<Suggestion, "description">): Suggestion => ({
    ...tool,
    description: descriptions.get(reach.entry(tool.id)?.hash ?? "") ?? "",
  });

  // With no text kept, the best clue to the request is what it found.
  const kept = [turn.first.text, ...turn.searches.map(({ query }) => query)].join(" ").trim();
  const clue =
    kept ||
    seen
      .slice(0, 2)
      .map(described)
      .map((tool) => `${tool.id} ${tool.description}`)
      .join(" ");
  const likely = (await indexesOf(workspace, turn))
    .flatMap((index) => index.likely(clue, seen.length + SUGGESTIONS))
    .sort((a, b) => b.score - a.score)
    .map(({ item }): Suggestion => ({ id: item.id, description: item.description, from: "catalogue" }));
  const unseen = uniqueBy([...seen.map(described), ...next.map(described), ...likely], (tool) => tool.id).slice(
    seen.length,
  );
  const room = SUGGESTIONS - Math.min(unseen.length, LEAST_FROM_CATALOGUE + next.length);
  return [...seen.slice(0, room).map(described), ...unseen].slice(0, SUGGESTIONS);
}

/** Type-ahead over all that the turn could have called. */
export async function matchTools(
  workspace: Workspace,
  { id, typed }: { id: string; typed: string },
): Promise<ToolMatches> {
  const [row] = await workspace.turns.load([id]);
  if (!row) return { tools: [], total: 0, hiddenCatalogue: false };
  const turn = (await workspace.assembler([row]))(row);
  const unlisted = turn.reach
    .known()
    .map(toolId)
    .filter((name) => !turn.reach.entry(name));
  const indexes = [
    ...(await indexesOf(workspace, turn)),
    new ToolIndex(unlisted.map((name) => ({ id: name, description: "" }))),
  ];
  const matches = uniqueBy(indexes.flatMap((index) => index.matching(typed)).sort(byMatch), (tool) => tool.id);
  const tools = matches.slice(0, MATCHES).map((tool) => ({ id: tool.id, description: tool.description }));
  return { tools, total: matches.length, hiddenCatalogue: turn.reach.hiddenCatalogue };
}

async function indexesOf(workspace: Workspace, { exchanges }: TurnRecord): Promise<ToolIndex[]> {
  const catalogues = await workspace.catalogues(exchanges.flatMap((exchange) => exchange.catalogues));
  const indexes: ToolIndex[] = [];
  for (const catalogue of catalogues.values()) indexes.push(await indexOfCatalogue(workspace, catalogue));
  return indexes;
}
