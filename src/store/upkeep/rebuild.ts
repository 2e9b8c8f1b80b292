import { sql } from "kysely";
import { type Positioned, timeAt } from "../../measure/order.js";
import { recountInFull } from "../audits.js";
import { deriveFromExchanges, deriveFromLabels } from "../derive.js";
import { foldJournal } from "../rollup-changes.js";
import { type Db, DERIVED_TABLES } from "../schema.js";
import type { Workspace } from "../workspace.js";
import { selectHorizons, startOfDay } from "./horizons.js";
import { BEFORE_ALL, oldestOf } from "./keeper.js";
import { idsOf } from "./removal.js";
import type { Rebuilt } from "./upkeep.js";

const FACTS_AT_ONCE = 1000;

/** Throws away all that can be derived from the facts, and derives it again. */
export async function rebuild(workspace: Workspace): Promise<Rebuilt> {
  const { db } = workspace;
  const horizon = timeAt((await selectHorizons(db)).turns);
  // Only with pruned days does the journal hold anything that is needed, and it may be what is damaged.
  if (horizon > 0) await foldJournal(db);
  for (const table of DERIVED_TABLES) if (table !== "toolsight_rollups") await db.deleteFrom(table).execute();
  await db.deleteFrom("toolsight_rollups").where("bucket", ">=", horizon).execute();

  return keepingRollupsBefore(db, horizon, async () => {
    const counts = { exchanges: await fromExchanges(workspace), labels: await fromLabels(workspace) };
    await recountInFull(workspace.fresh());
    return counts;
  });
}

/**
 * A pruned day's rollups cannot be derived, and already hold those of its turns that are still there. So its rows are
 * set aside, under a negative grain, and what `derive` makes for that day is dropped.
 */
async function keepingRollupsBefore<T>(db: Db, horizon: number, derive: () => Promise<T>): Promise<T> {
  const oldest = await db.selectFrom("toolsight_exchanges").select("position").orderBy("position").limit(1).execute();
  const from = oldest[0] ? timeAt(startOfDay(oldest[0].position)) : horizon;
  if (from >= horizon) return derive();

  const isThen = sql<boolean>`bucket >= ${from} and bucket < ${horizon}`;
  const flip = db.updateTable("toolsight_rollups").set({ grain: sql`-grain` }).where(isThen);
  await flip.execute();
  const result = await derive();
  await foldJournal(db);
  await db.deleteFrom("toolsight_rollups").where(isThen).where("grain", ">", 0).execute();
  await flip.execute();
  return result;
}

async function fromExchanges(workspace: Workspace): Promise<number> {
  const next = oldestOf("toolsight_exchanges", [0, Number.MAX_SAFE_INTEGER], FACTS_AT_ONCE);
  let count = 0;
  for (let after: Positioned | undefined = BEFORE_ALL; after; ) {
    const own = workspace.fresh();
    const page: Positioned[] = await next(own, after);
    await deriveFromExchanges(own, await own.exchanges.load(idsOf(page)));
    count += page.length;
    after = page[FACTS_AT_ONCE - 1];
  }
  return count;
}

async function fromLabels(workspace: Workspace): Promise<number> {
  const all = workspace.db.selectFrom("toolsight_labels").select("id").distinct().orderBy("id").limit(FACTS_AT_ONCE);
  let count = 0;
  for (let after: string | undefined = ""; after !== undefined; ) {
    const ids: string[] = idsOf(await all.where("id", ">", after).execute());
    await deriveFromLabels(workspace.fresh(), ids);
    count += ids.length;
    after = ids[FACTS_AT_ONCE - 1];
  }
  return count;
}
