import { flatMap, uniqueBy } from "../measure/collections.js";
import type { Exchange } from "../measure/exchange.js";
import { choosePrevious, isShared, latestFor } from "../measure/lineage.js";
import { Bearers } from "./bearers.js";
import { deleteLookups, insertLookups, KEY, lookup, namesOf, originsOf, selectLookups, targetsOf } from "./lookups.js";
import { placementsOf, type Workspace } from "./workspace.js";

/** An exchange that is new, or whose predecessor has changed. An absent id is the empty string. */
export interface Move {
  exchange: Exchange;
  previous: string;
  /** Absent for a new exchange. */
  formerPrevious?: string;
}

/** Finds the exchange before each new one, and again for every older one that may have been waiting for it. */
export async function link(workspace: Workspace, arrivals: Exchange[]): Promise<Move[]> {
  const { db, placements } = workspace;
  const fresh = arrivals.filter(({ failure }) => failure === undefined);
  const bearers = new Bearers(db);
  await bearers.welcome(fresh);
  await insertLookups(db, flatMap(fresh, namesOf));
  const seekers = await workspace.exchanges.load(await seekersOf(workspace, fresh, bearers));
  await placements.load(seekers.map(({ id }) => id));
  const exchanges = uniqueBy([...fresh, ...seekers], ({ id }) => id);
  await bearers.loadFollowed(exchanges);

  const moves: Move[] = [];
  const rows = flatMap(arrivals, (exchange) => (exchange.failure === undefined ? [] : originsOf(exchange)));
  for (const exchange of exchanges) {
    const { id, position, opens } = exchange;
    const formerPrevious = placements.get(id)?.previous_id;
    const { previous, sought } = await follow(exchange, bearers);
    if (previous === formerPrevious) continue;
    moves.push({ exchange, previous, formerPrevious });
    if (formerPrevious === undefined) {
      for (const token of sought) rows.push(lookup(KEY.seek(token), latestFor(exchange, token), id));
      if (opens || previous === "") rows.push(...originsOf(exchange));
    }
    if (opens && previous) {
      rows.push(lookup(KEY.next(previous), position, id));
      workspace.openers.forget(previous);
    }
    if (opens && formerPrevious) await deleteLookups(db, [{ key: KEY.next(formerPrevious), target: id }]);
  }
  await insertLookups(db, rows);
  return moves;
}

/** `sought` are the marks to wait for. An id that is found is not among them, which saves most exchanges a row. */
async function follow(exchange: Exchange, bearers: Bearers): Promise<{ previous: string; sought: Set<string> }> {
  const sought = new Set<string>();
  // Marks past the first that is found can never matter, since facts never go away.
  for (const token of exchange.follows) {
    const previous = choosePrevious(exchange, token, await bearers.near(exchange.position, token));
    if (previous === undefined || isShared(token)) sought.add(token);
    if (previous !== undefined) return { previous, sought };
  }
  return { previous: "", sought };
}

/** Those that wait for one of the new marks, and those that follow an older bearer of an id that has come again. */
async function seekersOf(workspace: Workspace, fresh: Exchange[], bearers: Bearers): Promise<string[]> {
  const { db } = workspace;
  const marks = flatMap(fresh, (exchange) => exchange.marks);
  const earliest = fresh.reduce((least, { position }) => Math.min(least, position), Number.MAX_SAFE_INTEGER);
  const waiting = targetsOf(await selectLookups(db, "seek", marks, earliest));

  const isFresh = new Set(fresh.map(({ id }) => id));
  const rivals = new Set(flatMap(marks, (token) => bearers.loaded(token).map(({ id }) => id)));
  for (const id of isFresh) rivals.delete(id);
  const rows = await workspace.turnsOf(rivals);
  const continuing = flatMap(rows, placementsOf).filter(({ previous_id }) => rivals.has(previous_id));
  const opening = targetsOf(await selectLookups(db, "next", rivals));
  return [...waiting, ...continuing.map(({ exchange_id }) => exchange_id), ...opening];
}
