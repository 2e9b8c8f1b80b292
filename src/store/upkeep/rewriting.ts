/** The only ways in which a stored fact changes. */
import { flatMap } from "../../measure/collections.js";
import type { Exchange } from "../../measure/exchange.js";
import { isWithdrawal } from "../../measure/label.js";
import { insertExchanges, insertRevision, selectRevisions } from "../facts.js";
import { type Db, inChunks } from "../schema.js";
import type { Workspace } from "../workspace.js";
import { idsOf } from "./removal.js";

/** Each takes the place of the one with its id. Nothing that is derived may differ between the two. */
export async function replaceExchanges(workspace: Workspace, exchanges: Exchange[]): Promise<void> {
  await inChunks(idsOf(exchanges), (ids) =>
    workspace.db.deleteFrom("toolsight_exchanges").where("id", "in", ids).execute(),
  );
  await insertExchanges(
    workspace,
    exchanges.map((exchange) => JSON.stringify(exchange)),
  );
}

/** From every revision of these labels. Returns how many of the labels had one. */
export async function removeReasons(db: Db, ids: string[]): Promise<number> {
  const labels = [...(await selectRevisions(db, ids)).values()].filter((revisions) =>
    revisions.some((revision) => "reason" in revision),
  );
  const revisions = flatMap(labels, (own) => own);
  await inChunks(new Set(idsOf(revisions)), (chunk) =>
    db.deleteFrom("toolsight_labels").where("id", "in", chunk).execute(),
  );
  for (const revision of revisions) {
    await insertRevision(db, isWithdrawal(revision) ? revision : { ...revision, reason: undefined });
  }
  return labels.length;
}
