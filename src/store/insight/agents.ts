import { compareText } from "../../measure/order.js";
import { GRAINS, SECTION } from "../rollups.js";
import type { Workspace } from "../workspace.js";

/** Every agent that has made a model call. */
export async function selectAgents({ db }: Workspace): Promise<string[]> {
  const grain = Math.max(...GRAINS) / 1000;
  const rows = await db
    .selectFrom("toolsight_rollups")
    .select("agent")
    .distinct()
    .where((eb) => eb.and({ grain, section: SECTION.summary, name: "exchanges" }))
    .execute();
  return rows.map(({ agent }) => agent).sort(compareText);
}
