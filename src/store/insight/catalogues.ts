import type { Catalogue, CatalogueTool } from "../../measure/catalogue.js";
import { compareText } from "../../measure/order.js";
import { toolId } from "../../measure/tool.js";
import { unpackRows } from "../bodies.js";
import { definitionFinder } from "../definitions.js";
import type { Db } from "../schema.js";
import type { Selection } from "../store.js";
import { newestTurns } from "../turn-rows.js";
import type { TurnRow, Workspace } from "../workspace.js";

const TURNS_SEARCHED = 200;

export type Tools = Map<string, CatalogueTool>;

/** Tools go by their ids. */
export interface Difference {
  added: string[];
  removed: string[];
  /** Its definition changed, or whether it is deferred. */
  edited: string[];
}

/** A tool as the model was offered it. */
export interface Definition {
  name: string;
  description: string;
  schema?: unknown;
  deferred: boolean;
}

export function toolsIn(catalogues: Catalogue[]): Tools {
  return new Map(catalogues.flatMap(({ tools }) => tools.map((tool) => [toolId(tool), tool] as const)));
}

/** The tools of the selection's latest turn with this version of the catalogue. */
export async function toolsOfVersion(
  workspace: Workspace,
  selection: Selection,
  version: string,
): Promise<Tools | undefined> {
  const rows = await newestTurns(workspace.db, selection).limit(TURNS_SEARCHED).execute();
  const row = (await unpackRows<TurnRow>(workspace.db, rows)).find(({ tally }) => tally?.slice.catalogue === version);
  return row && toolsOfTurn(workspace, row);
}

export async function toolsOfTurn(workspace: Workspace, row: TurnRow): Promise<Tools> {
  return toolsIn((await workspace.assembler([row]))(row).reach.atStart);
}

export function differenceOf(before: Tools, after: Tools): Difference {
  const isEdited = (name: string): boolean => {
    const [was, is] = [before.get(name), after.get(name)];
    return was !== undefined && (was.hash !== is?.hash || was.deferred !== is.deferred);
  };
  const names = (tools: Tools, keep: (name: string) => boolean): string[] =>
    [...tools.keys()].filter(keep).sort(compareText);
  return {
    added: names(after, (name) => !before.has(name)),
    removed: names(before, (name) => !after.has(name)),
    edited: names(after, isEdited),
  };
}

export async function selectDefinition(db: Db, tool: CatalogueTool | undefined): Promise<Definition | undefined> {
  if (!tool) return undefined;
  const { description, schema } = (await definitionFinder(db, [tool]))(tool);
  return {
    name: toolId(tool),
    description: typeof description === "string" ? description : "",
    schema,
    deferred: tool.deferred === true,
  };
}
