/** Deletes rows, for pruning and erasing alike. The rollups are the caller's to keep or to correct. */
import { flatMap } from "../../measure/collections.js";
import type { Exchange } from "../../measure/exchange.js";
import { inferredId } from "../../measure/inference.js";
import { deleteLookupsOf } from "../lookups.js";
import { type Db, inChunks } from "../schema.js";
import { TagChanges } from "../tags.js";
import type { TurnRow, Workspace } from "../workspace.js";

/** With their exchanges, tags and claims. */
export async function deleteTurns(workspace: Workspace, rows: TurnRow[]): Promise<void> {
  const { db } = workspace;
  await deleteExchanges(workspace, await workspace.exchanges.load(flatMap(rows, (row) => row.exchanges)));
  const tags = new TagChanges();
  for (const row of rows) tags.set(workspace.shardOf(row.id), row, []);
  await tags.write(workspace);
  await inChunks(idsOf(rows), async (ids) => {
    const shards = workspace.shardsOf(ids);
    await db.deleteFrom("toolsight_claims").where("shard", "in", shards).where("turn_id", "in", ids).execute();
    return db.deleteFrom("toolsight_turns").where("shard", "in", shards).where("id", "in", ids).execute();
  });
}

/** They must be whole turns, or have failed. */
export async function deleteExchanges(workspace: Workspace, exchanges: Exchange[]): Promise<void> {
  await deleteLookupsOf(workspace, exchanges);
  await inChunks(idsOf(exchanges), (ids) =>
    workspace.db.deleteFrom("toolsight_exchanges").where("id", "in", ids).execute(),
  );
}

/** With the id under which each turn's inferred label may have been withdrawn. */
export function labelsOn(rows: TurnRow[]): string[] {
  return flatMap(rows, ({ id, labels }) => [...labels, inferredId(id)]);
}

/** Every revision of each. Returns how many of them the store had. */
export async function deleteLabels(db: Db, labels: string[]): Promise<number> {
  const gone = await inChunks(new Set(labels), async (ids) => {
    await db.deleteFrom("toolsight_label_states").where("id", "in", ids).execute();
    return db.deleteFrom("toolsight_labels").where("id", "in", ids).returning("id").execute();
  });
  return new Set(idsOf(gone)).size;
}

/** Of these labels, the ones that are on a turn, each with that turn's id. */
export async function joinedAmong(db: Db, labels: Iterable<string>): Promise<Map<string, string>> {
  const states = await inChunks(labels, (ids) =>
    db.selectFrom("toolsight_label_states").select(["id", "turn_id"]).where("id", "in", ids).execute(),
  );
  return new Map(states.filter(({ turn_id }) => turn_id !== "").map(({ id, turn_id }) => [id, turn_id]));
}

/** Ends their membership of audits. */
export async function deleteMembers(workspace: Workspace, turns: string[]): Promise<void> {
  await inChunks(turns, (ids) =>
    workspace.db
      .deleteFrom("toolsight_members")
      .where("shard", "in", workspace.shardsOf(ids))
      .where("turn_id", "in", ids)
      .execute(),
  );
}

export function idsOf(rows: { id: string }[]): string[] {
  return rows.map(({ id }) => id);
}
