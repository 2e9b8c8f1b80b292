import { positionAt, timeAt } from "../../measure/order.js";
import { DAY } from "../../measure/time.js";
import type { Db } from "../schema.js";

/** Positions, which only ever move on. Each is 0 until something has been deleted. */
export interface Horizons {
  /** What is older has no text. */
  text: number;
  /** The start of a day. What is older is in the rollups only, or soon will be, and nothing older is taken in. */
  turns: number;
  /** The start of a day. What is older is gone altogether. */
  rollups: number;
  /** Of the newest tombstone, so that a store with none need not look for any. */
  tombstones: number;
}

const NONE: Horizons = { text: 0, turns: 0, rollups: 0, tombstones: 0 };
const SETTING = "horizons";

export async function selectHorizons(db: Db): Promise<Horizons> {
  const row = await db.selectFrom("toolsight_settings").select("value").where("name", "=", SETTING).executeTakeFirst();
  return row ? { ...NONE, ...JSON.parse(row.value) } : NONE;
}

/** Returns where it stands, which is further on if another process has taken it there. */
export async function advance(db: Db, which: keyof Horizons, position: number): Promise<number> {
  const horizons = await selectHorizons(db);
  if (position <= horizons[which]) return horizons[which];
  const value = JSON.stringify({ ...horizons, [which]: position });
  await db
    .insertInto("toolsight_settings")
    .values({ name: SETTING, value })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
    .execute();
  return position;
}

export function startOfDay(position: number): number {
  return position - (position % positionAt(DAY));
}

export function isoAt(position: number): string {
  return new Date(timeAt(position)).toISOString();
}
