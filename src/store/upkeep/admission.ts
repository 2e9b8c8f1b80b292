/** Keeps out what was pruned or erased. In a store that has had neither, it costs one small read a write. */

import { flatMap } from "../../measure/collections.js";
import type { Exchange } from "../../measure/exchange.js";
import { isShared } from "../../measure/lineage.js";
import { positionAt } from "../../measure/order.js";
import { turnsNamedBy } from "../joining.js";
import { decode } from "../schema.js";
import type { NewLabel, Written } from "../store.js";
import type { Workspace } from "../workspace.js";
import { eraseSequels } from "./erase.js";
import { type Horizons, isoAt, ONE_DAY, selectHorizons } from "./horizons.js";
import { withoutText } from "./text.js";
import { borneOf, hasTombstones, NAME, namesToCheck, selectTombstones } from "./tombstones.js";

interface Offered {
  body: string;
  exchange: Exchange;
}

export interface Admitted extends Pick<Written<unknown>, "refused" | "refusedIds"> {
  bodies: string[];
}

/** The exchanges to store, as JSON. Those of an erased conversation are left out, and so count as repeats. */
export async function admitExchanges(workspace: Workspace, bodies: string[]): Promise<Admitted> {
  const horizons = await selectHorizons(workspace.db);
  if (horizons.text + horizons.turns + horizons.tombstones === 0) return { bodies };

  const floor = floorOf(horizons);
  const offered = bodies.map((body) => ({ body, exchange: decode<Exchange>(body) }));
  const timely = offered.filter(({ exchange }) => !(exchange.position < floor));
  const taken = hasTombstones(horizons) ? await withoutErased(workspace, timely, horizons.tombstones) : timely;
  const refusedIds = offered.filter(({ exchange }) => exchange.position < floor).map(({ exchange }) => exchange.id);
  const cause = `the store takes nothing from before ${isoAt(floor).slice(0, 10)}`;
  return {
    bodies: taken.map(({ body, exchange }) =>
      exchange.position < horizons.text ? JSON.stringify(withoutText(exchange)) : body,
    ),
    ...(refusedIds.length > 0 && { refusedIds, refused: { count: refusedIds.length, cause, reason: "too_old" } }),
  };
}

/** The label to store, if any. */
export async function admitLabel(workspace: Workspace, label: NewLabel): Promise<NewLabel | undefined> {
  const { db } = workspace;
  const { reference, position, reason } = label;
  const horizons = await selectHorizons(db);
  if (position < floorOf(horizons)) return undefined;
  if (hasTombstones(horizons)) {
    const [tombstone] = (await selectTombstones(db, [NAME.reference(reference)])).values();
    if (tombstone && position <= tombstone.until) return undefined;
  }
  if (reason === undefined || horizons.text === 0) return label;
  const turns = (await turnsNamedBy(workspace, [reference]))(reference);
  return [label, ...turns].some((each) => each.position < horizons.text) ? { ...label, reason: undefined } : label;
}

/** No retention is shorter than a day, so a horizon that is later came from a wrong clock, and must not stop recording. */
function floorOf({ turns }: Horizons): number {
  return Math.min(turns, positionAt(Date.now()) - ONE_DAY);
}

/** One that is turned away leaves tombstones of its own, which may catch others of the batch. */
async function withoutErased(workspace: Workspace, offered: Offered[], newest: number): Promise<Offered[]> {
  for (let left = offered.map((each) => ({ ...each, names: namesToCheck(each.exchange, newest) })); ; ) {
    const found = await selectTombstones(
      workspace.db,
      flatMap(left, ({ names }) => names),
    );
    if (found.size === 0) return left;
    // Whoever has said the same since the erasure is as likely to be the one that is followed.
    const hit = flatMap(left, ({ exchange, names }) => (names.some((name) => found.has(name)) ? exchange.follows : []));
    const inBatch = flatMap(left, ({ exchange }) => exchange.marks.filter(isShared));
    for (const token of [...inBatch, ...(await borneOf(workspace.db, hit))]) {
      for (const name of [NAME.after(token), NAME.within(token)]) found.delete(name);
    }
    const caught = left.flatMap(({ exchange, names }) => {
      const tombstone = names.map((name) => found.get(name)).find((it) => it && exchange.position <= it.until);
      return tombstone ? [{ exchange, erasedAt: tombstone.position }] : [];
    });
    if (caught.length === 0) return left;
    const late = caught.map(({ exchange }) => exchange);
    await eraseSequels(workspace.fresh(), late, Math.max(...caught.map(({ erasedAt }) => erasedAt)));
    left = left.filter(({ exchange }) => !late.includes(exchange));
  }
}
