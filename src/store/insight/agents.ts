import { compareText } from "../../measure/order.js";
import { GRAINS, SECTION, selectCounts } from "../rollups.js";
import type { Workspace } from "../workspace.js";

/** Every agent that has made a model call. */
export async function selectAgents({ db }: Workspace): Promise<string[]> {
  const totals = await selectCounts(db, { grain: Math.max(...GRAINS), section: SECTION.summary, names: ["exchanges"] });
  return [...new Set(totals.map(({ agent }) => agent))].sort(compareText);
}
