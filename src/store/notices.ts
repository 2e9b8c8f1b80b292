import { sql } from "kysely";
import { type Db, inChunks, type NoticeRow } from "./schema.js";

/** Only the newest rows are kept, however many short-lived processes write them. */
const MAX_ROWS = 5000;
/** So that the sum of all rows is a safe integer, whatever a sender claims. */
const MAX_COUNT = 1e12;

/** All notices of one kind and subject, from the processes of one agent. */
export type NoticeTotal = Pick<NoticeRow, "kind" | "subject" | "agent" | "count"> & { lastAt: number };

/** A row holds its writer's running count, so a repeat of it, or a late one, changes nothing. */
export async function upsertNotices(db: Db, rows: NoticeRow[]): Promise<void> {
  await inChunks(rows, (chunk) =>
    db
      .insertInto("toolsight_notices")
      .values(chunk.map((row) => ({ ...row, count: Math.min(row.count, MAX_COUNT) })))
      .onConflict((conflict) =>
        conflict
          .columns(["writer", "hour", "kind", "subject"])
          .doUpdateSet((eb) => ({ count: eb.ref("excluded.count"), last_at: eb.ref("excluded.last_at") }))
          .where(sql<boolean>`excluded.count > toolsight_notices.count`),
      )
      .execute(),
  );
  const newest = db.selectFrom("toolsight_notices").select("last_at").orderBy("last_at", "desc");
  const excess = await newest.limit(1).offset(MAX_ROWS).executeTakeFirst();
  if (excess) await db.deleteFrom("toolsight_notices").where("last_at", "<=", excess.last_at).execute();
}

/** Commonest first. Counts are by the hour, so one that spans `from` is included whole. */
export async function selectNotices(db: Db, from = 0): Promise<NoticeTotal[]> {
  const rows = await db
    .selectFrom("toolsight_notices")
    .select(["kind", "subject", "agent"])
    .select((eb) => [eb.fn.sum<number>("count").as("count"), eb.fn.max("last_at").as("lastAt")])
    .where("last_at", ">=", from)
    .groupBy(["kind", "subject", "agent"])
    .orderBy("subject")
    .orderBy("agent")
    .execute();
  return rows.sort((a, b) => b.count - a.count);
}
