import { compareText } from "../../measure/order.js";
import type { Total } from "../../measure/tally.js";
import { commonest, MAX_AGENTS } from "../../watch/overview.js";
import { GRAINS, SECTION, selectCounts, selectTotals } from "../rollups.js";
import type { Selection } from "../store.js";
import type { Workspace } from "../workspace.js";

/** Every agent that has made a model call. */
export async function selectAgents({ db }: Workspace): Promise<string[]> {
  const totals = await selectCounts(db, { grain: Math.max(...GRAINS), section: SECTION.summary, names: ["exchanges"] });
  return [...new Set(totals.map(({ agent }) => agent))].sort(compareText);
}

/** The agents with the most of these counts, the busiest first. */
export function busiestIn(totals: Total[]): string[] {
  return commonest(
    totals.map(({ agent, value }) => [agent, value]),
    MAX_AGENTS,
  );
}

export async function selectBusiest({ db }: Workspace, selection: Selection): Promise<string[]> {
  return busiestIn((await selectTotals(db, selection, false)).filter(({ name }) => name === "turns"));
}
