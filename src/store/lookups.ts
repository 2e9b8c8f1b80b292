/** The index from what exchanges can be found by, to their ids. A name is stored as 64 bits of its hash. */
import { hash } from "node:crypto";
import { sql } from "kysely";
import { flatMap, groupBy } from "../measure/collections.js";
import type { Exchange } from "../measure/exchange.js";
import { isShared, latestFor, mark } from "../measure/lineage.js";
import { referencesOf } from "../measure/turn.js";
import { type Db, inChunks, type LookupRow } from "./schema.js";
import type { Workspace } from "./workspace.js";

/** Most ids of tool calls are both, and then have one row. Rows of any other kind have neither. */
const ROLE = { none: 0, mark: 1, reference: 2 };

const keyOf = (name: string): string => BigInt.asIntN(64, BigInt(`0x${hash("sha256", name).slice(0, 16)}`)).toString();

/** Names hold no control characters, so a tab keeps the kinds apart. */
export const KEY = {
  /** Leads to the exchanges that a label may name by it. An exchange's own id needs no row. */
  reference: keyOf,
  /** Leads to the exchanges that bear the mark. */
  mark: (token: string): string => keyOf(isShared(token) ? `mark\t${token}` : token.slice(mark("id", "").length)),
  /** Leads to the exchanges that look for the mark, each at the latest position that its bearer may have. */
  seek: (token: string): string => keyOf(`seek\t${token}`),
  /** Leads from an exchange to those that open a turn after it. */
  next: (id: string): string => keyOf(`next\t${id}`),
  /** Leads from an exchange to the first of its turn, if that is another. */
  turn: (id: string): string => keyOf(`turn\t${id}`),
  /** Leads from an exchange to those of the subagents that it started. */
  child: (id: string): string => keyOf(`child\t${id}`),
  conversation: (name: string): string => keyOf(`conversation\t${name}`),
  /** The turns that bear it, which have a table of their own. */
  tag: keyOf,
};

/** A key has more bits than a number holds. */
export const LOOKUP = [sql<string>`cast(key as text)`.as("hashed"), "position", "role", "target"] as const;

export function lookup(key: string, position: number, target: string): LookupRow {
  return { key, position, role: ROLE.none, target };
}

/** The rows of an exchange's marks and references. */
export function namesOf(exchange: Exchange): LookupRow[] {
  const { id, position, marks } = exchange;
  const roles = new Map(marks.map((token) => [KEY.mark(token), ROLE.mark]));
  for (const reference of referencesOf([exchange])) {
    const key = reference === id ? undefined : KEY.reference(reference);
    if (key) roles.set(key, (roles.get(key) ?? 0) | ROLE.reference);
  }
  return [...roles].map(([key, role]) => ({ key, position, role, target: id }));
}

/** The rows by which an erasure finds an exchange that no link leads to. */
export function originsOf({ id, position, conversation, parent }: Exchange): LookupRow[] {
  const keys = [
    conversation !== undefined && KEY.conversation(conversation),
    parent !== undefined && KEY.child(parent),
  ];
  return keys.filter((key) => key !== false).map((key) => lookup(key, position, id));
}

/** On PostgreSQL nothing stops a row from being there twice, so each must be new. */
export async function insertLookups(db: Db, rows: LookupRow[]): Promise<void> {
  await inChunks(rows, (chunk) =>
    db
      .insertInto("toolsight_lookups")
      .values(chunk)
      .onConflict((conflict) => conflict.doNothing())
      .execute(),
  );
}

export async function deleteLookups(db: Db, rows: Pick<LookupRow, "key" | "target">[]): Promise<void> {
  for (const { key, target } of rows) {
    await db
      .deleteFrom("toolsight_lookups")
      .where((eb) => eb.and({ key, target }))
      .execute();
  }
}

/** The rows under each of `names`, and only from that position on if one is given. */
export async function selectLookups(
  db: Db,
  kind: keyof typeof KEY,
  names: Iterable<string>,
  from?: number,
): Promise<Map<string, Omit<LookupRow, "key">[]>> {
  const nameOf = new Map([...new Set(names)].map((name) => [KEY[kind](name), name]));
  const all = db.selectFrom("toolsight_lookups").select(LOOKUP);
  const query = from === undefined ? all : all.where("position", ">=", from);
  const rows = await inChunks(nameOf.keys(), (keys) => query.where("key", "in", keys).execute());
  const own = kind === "mark" || kind === "reference" ? rows.filter(({ role }) => role & ROLE[kind]) : rows;
  return groupBy(own, ({ hashed }) => nameOf.get(hashed) ?? "");
}

export function targetsOf(found: Map<string, Pick<LookupRow, "target">[]>): string[] {
  return flatMap([...found.values()], (rows) => rows.map(({ target }) => target));
}

/** Deletes every row of these exchanges, which must be whole turns. Call it while those turns are still there. */
export async function deleteLookupsOf({ db, placements }: Workspace, exchanges: Exchange[]): Promise<void> {
  await placements.load(exchanges.map(({ id }) => id));
  const rows = flatMap(exchanges, (exchange) => {
    const { id, position, follows, opens } = exchange;
    const { previous_id = "", turn_id = id } = placements.get(id) ?? {};
    return [
      ...namesOf(exchange),
      ...originsOf(exchange),
      ...follows.map((token) => lookup(KEY.seek(token), latestFor(exchange, token), id)),
      ...(opens && previous_id !== "" ? [lookup(KEY.next(previous_id), position, id)] : []),
      ...(turn_id === id ? [] : [lookup(KEY.turn(id), 0, turn_id)]),
    ];
  });
  // By position too, since the key of a common greeting has a row for each conversation that the store holds.
  const isTimed = ({ position }: LookupRow): boolean => position > 0 && position < Number.MAX_SAFE_INTEGER;
  for (const some of groupBy(rows, isTimed).values()) {
    await inChunks(some, (chunk) =>
      db
        .deleteFrom("toolsight_lookups")
        .where("key", "in", [...new Set(chunk.map(({ key }) => key))])
        .where("position", ">=", Math.min(...chunk.map(({ position }) => position)))
        .where("position", "<=", Math.max(...chunk.map(({ position }) => position)))
        .where("target", "in", [...new Set(chunk.map(({ target }) => target))])
        .execute(),
    );
  }
}

/** The latest few bearers of a shared mark, which may have any number, up to a position. */
export async function latestBearers(db: Db, token: string, limit: number, to: number): Promise<string[]> {
  const all = db.selectFrom("toolsight_lookups").select("target").where("key", "=", KEY.mark(token));
  const rows = await all.where("position", "<=", to).orderBy("position", "desc").limit(limit).execute();
  return rows.map(({ target }) => target);
}
