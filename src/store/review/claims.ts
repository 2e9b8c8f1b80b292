import { awaitsAnswer } from "../../measure/estimate.js";
import type { Workspace } from "../workspace.js";

/** Long enough to read a trace in another tab. A page that is closed gives its turn back at once. */
export const LEASE_MINUTES = 10;

export interface ClaimRequest {
  reviewer: string;
  /** In order of preference. */
  candidates: string[];
  now: number;
  /** For an undo, which must hold the turn before the withdrawal puts it back in the queue. */
  evenIfAnswered?: boolean;
}

/** Leases the first free turn to the reviewer, in place of any other. Writers take turns, so no two get the same. */
export async function claimTurn(workspace: Workspace, request: ClaimRequest): Promise<string | undefined> {
  const { reviewer, candidates, now, evenIfAnswered = false } = request;
  await workspace.db
    .deleteFrom("toolsight_claims")
    .where((eb) => eb("reviewer", "=", reviewer).or("until", "<=", now))
    .execute();
  for (const { id, tally } of await workspace.turns.load(candidates)) {
    if (!evenIfAnswered && !(tally && awaitsAnswer(tally))) continue;
    const claimed = await workspace.db
      .insertInto("toolsight_claims")
      .values({ shard: workspace.shardOf(id), turn_id: id, reviewer, until: now + LEASE_MINUTES * 60_000 })
      .onConflict((conflict) => conflict.doNothing())
      .returning("turn_id")
      .execute();
    if (claimed.length > 0) return id;
  }
  return undefined;
}

export async function releaseTurns({ db }: Workspace, reviewer: string): Promise<void> {
  await db.deleteFrom("toolsight_claims").where("reviewer", "=", reviewer).execute();
}
