import { sum } from "./collections.js";
import { type Tool, toolId, WHOLE_SERVER } from "./tool.js";

/** From so many tools in a request, they should be deferred. */
export const MANY_TOOLS = 30;

export interface CatalogueTool extends Tool {
  deferred?: true;
  /** Absent for an ordinary tool. */
  kind?: "search" | "builtin";
  /** Of the definition, which is stored once under it. */
  hash: string;
  /** An estimate of the definition's size. */
  tokens: number;
}

/** A stored fact: one list of tools. What an agent can reach is the union of the lists of its exchanges. */
export interface Catalogue {
  /** A hash of everything below, whatever the order of the tools. */
  id: string;
  /** Who gave the list: a request, the app's `catalogue` option, or an MCP server through the provider. */
  source: "request" | "app" | "server";
  /** The server whose list this is. */
  server?: string;
  tools: CatalogueTool[];
}

export interface CatalogueIndex {
  byId: Map<string, CatalogueTool>;
  /** Entries for servers whose members the list does not name. */
  wholeServers: CatalogueTool[];
  defers: boolean;
  deferredTokens: number;
}

const indexes = new WeakMap<Catalogue, CatalogueIndex>();

/** Built once per catalogue, so that judging a turn never walks 10,000 tools. */
export function indexOf(catalogue: Catalogue): CatalogueIndex {
  let index = indexes.get(catalogue);
  if (!index) {
    const deferred = catalogue.tools.filter((tool) => tool.deferred);
    index = {
      byId: new Map(catalogue.tools.map((tool) => [toolId(tool), tool])),
      wholeServers: catalogue.tools.filter((tool) => tool.name === WHOLE_SERVER),
      defers: deferred.length > 0,
      deferredTokens: sum(deferred.map((tool) => tool.tokens)),
    };
    indexes.set(catalogue, index);
  }
  return index;
}
