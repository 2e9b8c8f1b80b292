import { hash } from "node:crypto";
import { awaitsAnswer } from "../../measure/estimate.js";
import { compareText } from "../../measure/order.js";
import { TAG } from "../../measure/tags.js";
import { selectDraws } from "../samples.js";
import type { Selection } from "../store.js";
import type { TurnRow, Workspace } from "../workspace.js";
import { taggedTurns } from "./tagged.js";

export const QUEUES = ["audit", "thumbs-down", "guessed"] as const;
export type Queue = (typeof QUEUES)[number];

/** Enough that some are still free when the claim is made. */
const CANDIDATES = 50;

export interface QueueRequest extends Selection {
  queue: Queue;
  reviewer: string;
  skipped: string[];
  now: number;
}

export interface Queues {
  waiting: Record<Queue, number>;
  /** The first turns of the queue that this reviewer has not skipped and no other holds. */
  candidates: string[];
  /** How many of the queue's turns were passed over for each of those reasons. Complete when there is no candidate. */
  skipped: number;
  held: number;
}

export async function reviewQueues(workspace: Workspace, request: QueueRequest): Promise<Queues> {
  const { db } = workspace;
  const draws = (await selectDraws(workspace, request))
    .filter(({ tally }) => awaitsAnswer(tally))
    .flatMap(({ row }) => row ?? []);
  // To meet a draw among the guessed would give away that there is a guess.
  const blind = new Set(draws.filter(({ tags }) => tags?.includes(TAG.guessed)).map(({ id }) => id));
  const claims = await db
    .selectFrom("toolsight_claims")
    .select("turn_id")
    .where("reviewer", "!=", request.reviewer)
    .where("until", ">", request.now)
    .execute();
  const [held, skipped] = [new Set(claims.map((claim) => claim.turn_id)), new Set(request.skipped)];

  const count = async (tag: string): Promise<number> => {
    const query = taggedTurns(db, tag, request).select((eb) => eb.fn.countAll<number>().as("turns"));
    return (await query.executeTakeFirstOrThrow()).turns;
  };
  const newest = async (tag: string): Promise<string[]> => {
    const rows = await taggedTurns(db, tag, request)
      .select("turn_id")
      .orderBy("position", "desc")
      .limit(CANDIDATES + held.size + skipped.size + blind.size)
      .execute();
    return rows.map((row) => row.turn_id).filter((id) => !blind.has(id));
  };
  const { queue } = request;
  const ids = queue === "audit" ? shuffled(draws) : await newest(queue === "guessed" ? TAG.guessed : TAG.unexplained);
  return {
    waiting: {
      audit: draws.length,
      "thumbs-down": await count(TAG.unexplained),
      guessed: (await count(TAG.guessed)) - blind.size,
    },
    candidates: ids.filter((id) => !held.has(id) && !skipped.has(id)).slice(0, CANDIDATES),
    skipped: ids.filter((id) => skipped.has(id)).length,
    held: ids.filter((id) => held.has(id) && !skipped.has(id)).length,
  };
}

/** Ids may go by time or by provider, and an audit that is half done must still be a random sample. */
function shuffled(rows: TurnRow[]): string[] {
  const keyed = rows.map(({ id }) => ({ id, key: hash("sha256", id) }));
  return keyed.sort((a, b) => compareText(a.key, b.key)).map(({ id }) => id);
}
