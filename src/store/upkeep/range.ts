import { positionAt, timeAt } from "../../measure/order.js";
import type { PrunedTime } from "../../measure/pruned.js";
import { HOUR } from "../../measure/time.js";
import type { Db } from "../schema.js";
import type { Selection } from "../store.js";
import { isoAt, selectHorizons } from "./horizons.js";

type Range = Pick<Selection, "from" | "to">;

export interface Answerable {
  range: Range;
  pruned?: PrunedTime;
}

/**
 * The range that can be answered exactly. A ragged end is read from single turns, and in pruned time there are none, so
 * it goes outwards to the hour, which every section of the rollups has.
 */
export async function answerable(db: Db, { from, to }: Range): Promise<Answerable> {
  const horizons = await selectHorizons(db);
  const horizon = timeAt(horizons.turns);
  if ((from ?? 0) >= horizon || (from ?? 0) >= (to ?? Infinity)) return { range: { from, to } };

  const range = {
    from: from && Math.floor(from / HOUR) * HOUR,
    to: to !== undefined && to < horizon ? Math.ceil(to / HOUR) * HOUR : to,
  };
  const roundedTo = {
    ...(range.from !== from && { from: isoAt(positionAt(range.from ?? 0)) }),
    ...(range.to !== to && { to: isoAt(positionAt(range.to ?? 0)) }),
  };
  const pruned = {
    before: isoAt(horizons.turns),
    ...(horizons.rollups > 0 && { rollupsBefore: isoAt(horizons.rollups) }),
    ...(Object.keys(roundedTo).length > 0 && { roundedTo }),
  };
  return { range, pruned };
}

/** The part of a selection whose turns can be read one by one. */
export async function keptPart<S extends Range>(db: Db, selection: S): Promise<S> {
  const { turns } = await selectHorizons(db);
  return { ...selection, from: Math.max(selection.from ?? 0, timeAt(turns)) };
}
