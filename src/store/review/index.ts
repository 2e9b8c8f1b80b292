import { reading, writing } from "../task.js";
import { claimTurn, releaseTurns, renewClaim } from "./claims.js";
import { turnDetail } from "./detail.js";
import { listTurns, turnsBearing } from "./listing.js";
import { reviewQueues } from "./queues.js";
import { matchTools, suggestTools } from "./tools.js";

export const REVIEW_TASKS = {
  listTurns: reading(listTurns),
  turnsNamed: reading(async (workspace, reference: string) =>
    (await turnsBearing(workspace, reference, 2)).map(({ id }) => id),
  ),
  turnDetail: reading(turnDetail),
  suggestTools: reading(suggestTools),
  matchTools: reading(matchTools),
  reviewQueues: reading(reviewQueues),
  claimTurn: writing(claimTurn),
  renewClaim: writing(renewClaim),
  releaseTurns: writing(releaseTurns),
};
