import { uniqueBy } from "../../../measure/collections.js";
import { compareText, timeAt } from "../../../measure/order.js";
import { describePruned } from "../../../measure/pruned.js";
import { selectAgents } from "../../../store/insight/agents.js";
import { lastTurnsOf, selectTools, selectUses, type VersionUse, versionOf } from "../../../store/lab/versions.js";
import type { Selection } from "../../../store/store.js";
import { answerable } from "../../../store/upkeep/range.js";
import type { TurnRow, Workspace } from "../../../store/workspace.js";
import { InvalidInputError } from "../../../support/errors.js";
import { some } from "../../../support/numbers.js";
import { quoted } from "../../../transfer/quoted.js";
import { type CatalogueSource, parseCatalogue } from "../catalogue/toolbox.js";
import type { StoreOptions } from "../options.js";
import { asAnthropicTools } from "./document.js";
import { readStore } from "./open.js";

const MOST_LISTED = 10;
const HIDDEN =
  "The agent has tools behind its own search that the store has not seen. Declare them with the `catalogue` option.";

/** `wanted` is a version or its start, `previous`, or empty for the latest. */
export async function storedCatalogue(wanted: string, options: StoreOptions): Promise<CatalogueSource> {
  const { last, tools, hidden } = await readStore(options, async (workspace, { agent, to }) => {
    // `from` narrows the requests. The version to compare them with is often older.
    const rows = await turnsOf(workspace, { agent, to, probes: false }, wanted.trim().toLowerCase());
    return { last: rows[0], ...(await selectTools(workspace, rows)) };
  });
  const name = `store:${versionOf(last)}`;
  const text = `${JSON.stringify(asAnthropicTools(tools), null, 2)}\n`;
  const catalogue = await parseCatalogue({ name, text }).catch((error: Error) => {
    throw hidden ? new InvalidInputError(`${error.message} ${HIDDEN}`) : error;
  });
  const taken = `Took ${name}, last used at ${new Date(timeAt(last.position)).toISOString()}.`;
  return { ...catalogue, notes: [taken, ...(catalogue.notes ?? []), ...(hidden ? [HIDDEN] : [])] };
}

async function turnsOf(workspace: Workspace, selection: Selection, wanted: string): Promise<[TurnRow, ...TurnRow[]]> {
  const { db } = workspace;
  const uses = await selectUses(db, selection);
  if (uses.length === 0) throw await noCatalogue(workspace, selection);
  const lastOf = async (
    isWanted: (version: string) => boolean,
    otherwise: string,
  ): Promise<[TurnRow, ...TurnRow[]]> => {
    const [last, ...earlier] = await lastTurnsOf(db, selection, isWanted);
    if (last) return [last, ...earlier];
    const { pruned } = await answerable(db, {});
    const gone = pruned ? `. A version is read from its turns. ${describePruned(pruned)}` : "";
    throw new InvalidInputError(`${otherwise}. Its versions are ${listOf(uses)}${gone}`);
  };

  if (!["", "latest", "previous"].includes(wanted)) {
    const matches = uses.filter(({ version }) => version.startsWith(wanted));
    if (new Set(matches.map(({ version }) => version)).size > 1) {
      throw new InvalidInputError(`several versions start with ${quoted(wanted)}: ${listOf(matches)}`);
    }
    return lastOf((version) => version.startsWith(wanted), `the store has no catalogue ${quoted(wanted)}`);
  }
  const agents = [...new Set(uses.map(({ agent }) => agent))].sort(compareText);
  if (agents.length > 1) {
    throw new InvalidInputError(`the store has several agents: choose one with --agent (${some(agents, MOST_LISTED)})`);
  }
  const latest = await lastOf(() => true, `the store has no catalogue${beforeTo(selection)}`);
  if (wanted !== "previous") return latest;
  return lastOf((version) => version !== versionOf(latest[0]), "the store has no catalogue before the latest");
}

function listOf(uses: VersionUse[]): string {
  const lastUses = uniqueBy(uses, ({ agent, version }) => `${version} ${agent}`);
  const day = (time: number): string => new Date(time).toISOString().slice(0, 10);
  return some(
    lastUses.map(({ version, agent, bucket }) => `${version} (${agent}, until ${day(bucket)})`),
    MOST_LISTED,
  );
}

async function noCatalogue(workspace: Workspace, selection: Selection): Promise<Error> {
  const { agent } = selection;
  const agents = await selectAgents(workspace);
  if (agent !== undefined && agents.length > 0 && !agents.includes(agent)) {
    return new InvalidInputError(`the store has no agent ${quoted(agent)}, only ${some(agents, MOST_LISTED)}`);
  }
  return new InvalidInputError(`the store has no turn with tools${beforeTo(selection)}`);
}

function beforeTo({ to }: Selection): string {
  return to === undefined ? "" : " from before --to";
}
