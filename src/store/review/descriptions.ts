import type { CatalogueTool } from "../../measure/catalogue.js";
import { cut } from "../../support/cut.js";
import { definitionFinder } from "../definitions.js";
import type { Db } from "../schema.js";

const MOST_CHARACTERS = 1000;

/** By hash. A long one is cut, as only its start is shown or matched. */
export async function selectDescriptions(db: Db, tools: CatalogueTool[]): Promise<Map<string, string>> {
  const definitionOf = await definitionFinder(db, tools);
  return new Map(tools.map((tool) => [tool.hash, shortened(definitionOf(tool).description)]));
}

function shortened(description: unknown): string {
  return typeof description === "string" ? cut(description, MOST_CHARACTERS) : "";
}
