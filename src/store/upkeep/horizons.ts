import { positionAt, timeAt } from "../../measure/order.js";
import { DAY } from "../../measure/time.js";
import { type Db, decode } from "../schema.js";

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

export const ONE_DAY = positionAt(DAY);

const NONE: Horizons = { text: 0, turns: 0, rollups: 0, tombstones: 0 };
const SETTING = "horizons";

/** By transaction. */
const read = new WeakMap<Db, Horizons>();

export async function selectHorizons(db: Db): Promise<Horizons> {
  let horizons = read.get(db);
  if (!horizons) {
    const setting = db.selectFrom("toolsight_settings").select("value").where("name", "=", SETTING);
    const row = await setting.executeTakeFirst();
    read.set(db, (horizons = row ? { ...NONE, ...decode<Horizons>(row.value) } : NONE));
  }
  return horizons;
}

/** It stays where it is if another process has taken it further. */
export async function advance(db: Db, which: keyof Horizons, position: number): Promise<void> {
  const horizons = await selectHorizons(db);
  if (position <= horizons[which]) return;
  const value = JSON.stringify({ ...horizons, [which]: position });
  read.delete(db);
  await db
    .insertInto("toolsight_settings")
    .values({ name: SETTING, value })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
    .execute();
}

export function startOfDay(position: number): number {
  return position - (position % ONE_DAY);
}

export function isoAt(position: number): string {
  return new Date(timeAt(position)).toISOString();
}
