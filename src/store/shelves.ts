import { setTimeout } from "node:timers";
import { searchableText } from "../measure/bm25.js";
import type { Catalogue, CatalogueTool } from "../measure/catalogue.js";
import { uniqueBy } from "../measure/collections.js";
import { type Described, Shelf } from "../measure/shortlist.js";
import { bareTool, type Tool, toolId, WHOLE_SERVER } from "../measure/tool.js";
import { string } from "../providers/json.js";
import { definitionFinder } from "./definitions.js";
import type { Db } from "./schema.js";

const MAX_SHELVES = 3;
const IDLE_MS = 60_000;

/** By the ids of their catalogues, which are hashes of the content, so that none can be stale. */
const shelves = new Map<string, Shelf>();
let expiry: NodeJS.Timeout | undefined;

export function isCandidate({ kind, name }: CatalogueTool): boolean {
  return kind !== "search" && name !== WHOLE_SERVER;
}

/** Indexing 10,000 tools is dear in time and in memory, so a shelf is kept while it is in use and no longer. */
export async function shelfOf(db: Db, catalogues: Catalogue[]): Promise<Shelf> {
  const key = String(catalogues.map(({ id }) => id).sort());
  const shelf = shelves.get(key) ?? (await buildShelf(db, catalogues));
  shelves.delete(key);
  shelves.set(key, shelf);
  for (const old of [...shelves.keys()].slice(0, -MAX_SHELVES)) shelves.delete(old);
  expiry = expiry?.refresh() ?? setTimeout(() => shelves.clear(), IDLE_MS).unref();
  return shelf;
}

async function buildShelf(db: Db, catalogues: Catalogue[]): Promise<Shelf> {
  const tools = uniqueBy(catalogues.flatMap((catalogue) => catalogue.tools).filter(isCandidate), toolId);
  const texts = await describe(db, tools);
  return new Shelf([...texts.keys()], (tool) => texts.get(tool) ?? "");
}

/** Each tool with its description, and all that a search would see of it. */
export async function describe(db: Db, tools: (Tool & { hash?: string })[]): Promise<Map<Described, string>> {
  const definitionOf = await definitionFinder(db, tools);
  return new Map(
    tools.map((tool) => {
      const definition = definitionOf(tool);
      const description = string(definition.description);
      const text = searchableText({ name: toolId(tool), description, input_schema: definition.schema });
      return [{ ...bareTool(tool), description }, text];
    }),
  );
}
