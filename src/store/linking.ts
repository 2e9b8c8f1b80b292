import { groupBy, uniqueBy } from "../measure/collections.js";
import type { Exchange } from "../measure/exchange.js";
import { choosePrevious, isShared, latestFor } from "../measure/lineage.js";
import type { Positioned } from "../measure/order.js";
import { type Db, inChunks, type LinkRow } from "./schema.js";
import type { Workspace } from "./workspace.js";

/** Only so many exchanges on either side in time are weighed; more than one matters only for ties. */
const NEIGHBOURS = 8;

/** An exchange that is new, or whose predecessor has changed. An absent id is the empty string. */
export interface Move {
  exchange: Exchange;
  previous: string;
  formerPrevious: string;
}

/** Finds the exchange before each new one, and again for every older one that may have been waiting for it. */
export async function link(workspace: Workspace, fresh: Exchange[]): Promise<Move[]> {
  const { db } = workspace;
  const marks = fresh.flatMap(({ id, position, marks: tokens }) =>
    tokens.map((token): LinkRow => ({ token, role: "mark", position, exchange_id: id })),
  );
  await insertLinks(db, marks);
  const seekers = await workspace.exchanges.load(await seekersOf(db, marks));
  await workspace.placements.load(seekers.map(({ id }) => id));

  const exchanges = uniqueBy([...fresh, ...seekers], ({ id }) => id);
  const bearersOf = await bearerFinder(db, exchanges);
  const moves: Move[] = [];
  const links: LinkRow[] = [];
  for (const exchange of exchanges) {
    const { id, position } = exchange;
    let previous = "";
    // Marks past the first that is found can never matter, since facts never go away.
    for (const token of exchange.follows) {
      links.push({ token, role: "seek", position: latestFor(exchange, token), exchange_id: id });
      previous = choosePrevious(exchange, token, await bearersOf(exchange, token)) ?? "";
      if (previous !== "") break;
    }
    const formerPrevious = workspace.placements.get(id)?.previous_id;
    if (previous === formerPrevious) continue;
    moves.push({ exchange, previous, formerPrevious: formerPrevious ?? "" });
    if (!exchange.opens) continue;
    if (previous) links.push({ token: previous, role: "next", position, exchange_id: id });
    if (formerPrevious) await deleteNextLink(db, formerPrevious, id);
  }
  await insertLinks(db, links);
  return moves;
}

async function insertLinks(db: Db, links: LinkRow[]): Promise<void> {
  await inChunks(links, (chunk) =>
    db
      .insertInto("toolsight_links")
      .values(chunk)
      .onConflict((conflict) => conflict.doNothing())
      .execute(),
  );
}

async function deleteNextLink(db: Db, token: string, id: string): Promise<void> {
  await db
    .deleteFrom("toolsight_links")
    .where((eb) => eb.and({ token, role: "next", exchange_id: id }))
    .execute();
}

async function seekersOf(db: Db, marks: LinkRow[]): Promise<string[]> {
  const rows = await inChunks(marks, (chunk) =>
    db
      .selectFrom("toolsight_links")
      .select("exchange_id")
      .where(
        "token",
        "in",
        chunk.map(({ token }) => token),
      )
      .where("role", "=", "seek")
      .where("position", ">=", Math.min(...chunk.map(({ position }) => position)))
      .execute(),
  );
  return rows.map((row) => row.exchange_id);
}

/** Ids are fetched in bulk. A shared mark may have any number of bearers, so only the nearest in time are fetched. */
async function bearerFinder(
  db: Db,
  exchanges: Exchange[],
): Promise<(exchange: Exchange, token: string) => Promise<Positioned[]>> {
  const bearers = db
    .selectFrom("toolsight_links")
    .select(["token", "exchange_id as id", "position"])
    .where("role", "=", "mark");
  const ids = new Set(exchanges.flatMap(({ follows }) => follows.filter((token) => !isShared(token))));
  const rows = await inChunks(ids, (chunk) => bearers.where("token", "in", chunk).execute());
  const byId = groupBy(rows, ({ token }) => token);

  return async ({ position }, token) => {
    if (!isShared(token)) return byId.get(token) ?? [];
    const nearest = bearers.where("token", "=", token).limit(NEIGHBOURS);
    const before = await nearest.where("position", "<=", position).orderBy("position", "desc").execute();
    if (before.some((bearer) => bearer.position < position)) return before;
    return [...before, ...(await nearest.where("position", ">", position).orderBy("position").execute())];
  };
}
