import type { CatalogueTool } from "../../measure/catalogue.js";
import { uniqueBy } from "../../measure/collections.js";
import { compareText, END_OF_TIME } from "../../measure/order.js";
import { toolId, WHOLE_SERVER } from "../../measure/tool.js";
import { unpackRows } from "../bodies.js";
import { definitionFinder, type StoredDefinition } from "../definitions.js";
import { GRAINS, SECTION, selectCounts } from "../rollups.js";
import type { Db } from "../schema.js";
import type { Selection } from "../store.js";
import { newestTurns } from "../turn-rows.js";
import type { TurnRow, Workspace } from "../workspace.js";

const TURNS_COMPARED = 20;

/** A version of a catalogue, as one agent used it on one day or in one shorter bucket. */
export interface VersionUse {
  agent: string;
  version: string;
  bucket: number;
}

export type StoredTool = CatalogueTool & StoredDefinition;

/** Newest first. The first and the last bucket may reach beyond the selection. */
export async function selectUses(db: Db, selection: Selection, grain = Math.max(...GRAINS)): Promise<VersionUse[]> {
  const range = { ...selection, from: Math.floor(selection.from ?? 0) - grain + 1, probes: false };
  const totals = await selectCounts(db, { ...range, grain, section: SECTION.summary, names: ["turns"] });
  const uses = totals.flatMap(({ agent, catalogue, bucket }) =>
    catalogue ? { agent, version: catalogue, bucket } : [],
  );
  return uniqueBy(uses, (use) => JSON.stringify(use)).sort(
    (a, b) => b.bucket - a.bucket || compareText(a.version, b.version),
  );
}

export function versionOf({ tally }: TurnRow): string {
  return tally?.slice.catalogue ?? "";
}

/** The last turns of the latest version that is wanted, newest first. The rollups lead to their five minutes. */
export async function lastTurnsOf(
  db: Db,
  selection: Selection,
  isWanted: (version: string) => boolean,
  [grain, ...finer]: number[] = GRAINS,
): Promise<TurnRow[]> {
  if (grain === undefined) {
    const rows = await unpackRows<TurnRow>(db, await newestTurns(db, selection).execute());
    const latest = rows.map(versionOf).find((version) => version !== "" && isWanted(version));
    return rows.filter((row) => versionOf(row) === latest).slice(0, TURNS_COMPARED);
  }
  const { from = 0, to = END_OF_TIME } = selection;
  const uses = (await selectUses(db, selection, grain)).filter(({ version }) => isWanted(version));
  for (const bucket of new Set(uses.map((use) => use.bucket))) {
    const within = { ...selection, from: Math.max(from, bucket), to: Math.min(to, bucket + grain) };
    const rows = await lastTurnsOf(db, within, isWanted, finer);
    if (rows.length > 0) return rows;
  }
  return [];
}

/** What turns of one version could reach. `hidden`: there may be tools that the store has never seen. */
export async function selectTools(
  workspace: Workspace,
  rows: TurnRow[],
): Promise<{ tools: StoredTool[]; hidden: boolean }> {
  const turns = rows.map(await workspace.assembler(rows));
  // Later in a conversation, an app may also send what its searches found, as if it had never been deferred.
  const turn = turns.find(({ first }) => first.follows.length === 0) ?? turns[0];
  const lists = turn?.reach.atStart ?? [];
  // The app's own list says that a tool exists, and only the wire whether it is deferred.
  const ranked = lists.toSorted((a, b) => Number(b.source === "app") - Number(a.source === "app"));
  const byId = new Map(ranked.flatMap((list) => list.tools.map((tool) => [toolId(tool), tool] as const)));
  const unlisted = new Set<string | undefined>(turn?.reach.unlistedServers);
  const tools = [...byId.values()].filter(({ name, server }) => name !== WHOLE_SERVER || unlisted.has(server));

  const definitionOf = await definitionFinder(workspace.db, tools);
  return {
    tools: tools.map((tool) => ({ ...definitionOf(tool), ...tool })),
    hidden: turn?.reach.hiddenCatalogue === true && unlisted.size === 0,
  };
}
