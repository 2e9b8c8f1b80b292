import { awaitsAnswer } from "../../measure/estimate.js";
import type { TurnRow, Workspace } from "../workspace.js";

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
  for (const row of await workspace.turns.load(candidates)) {
    if ((evenIfAnswered || isOpen(row)) && (await lease(workspace, row.id, reviewer, now))) return row.id;
  }
  return undefined;
}

/** Whether the reviewer holds the turn, for a full term from now. It gives up no other, as it may arrive late. */
export async function renewClaim(
  workspace: Workspace,
  request: { reviewer: string; turn: string; now: number },
): Promise<boolean> {
  const { reviewer, turn, now } = request;
  await workspace.db
    .deleteFrom("toolsight_claims")
    .where("turn_id", "=", turn)
    .where((eb) => eb("reviewer", "=", reviewer).or("until", "<=", now))
    .execute();
  const [row] = await workspace.turns.load([turn]);
  return row !== undefined && isOpen(row) && lease(workspace, turn, reviewer, now);
}

function isOpen({ tally }: TurnRow): boolean {
  return !!tally && awaitsAnswer(tally);
}

async function lease(workspace: Workspace, id: string, reviewer: string, now: number): Promise<boolean> {
  const claimed = await workspace.db
    .insertInto("toolsight_claims")
    .values({ shard: workspace.shardOf(id), turn_id: id, reviewer, until: now + LEASE_MINUTES * 60_000 })
    .onConflict((conflict) => conflict.doNothing())
    .returning("turn_id")
    .execute();
  return claimed.length > 0;
}

export async function releaseTurns({ db }: Workspace, reviewer: string): Promise<void> {
  await db.deleteFrom("toolsight_claims").where("reviewer", "=", reviewer).execute();
}
