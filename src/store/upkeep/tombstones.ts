/** What is remembered of an erased conversation, so that it does not come back from a queue: hashes of its ids. */

import { hash } from "node:crypto";
import { flatMap } from "../../measure/collections.js";
import type { Exchange } from "../../measure/exchange.js";
import { isShared } from "../../measure/lineage.js";
import { referencesOf } from "../../measure/turn.js";
import { isUnique } from "../../providers/identity.js";
import { latestBearers } from "../lookups.js";
import { type Db, inChunks } from "../schema.js";
import type { Workspace } from "../workspace.js";
import { advance, type Horizons } from "./horizons.js";
import type { NextPage } from "./keeper.js";

export const FOR_GOOD = Number.MAX_SAFE_INTEGER;

/** A name, and the last position at which what goes by it is turned away. */
export type Tombstone = [name: string, until: number];

/** What an exchange or a label is asked for. */
export const NAME = {
  reference: (reference: string): string => `reference\t${reference}`,
  /** An exchange that opens a turn after this mark. */
  after: (token: string): string => `after\t${token}`,
  /** An exchange that goes on with the turn of this mark. */
  within: (token: string): string => `within\t${token}`,
  child: (parent: string): string => `child\t${parent}`,
};

function tokenOf(name: string): string {
  return hash("sha256", name, "base64url").slice(0, 22);
}

/** All of them go once turns of their age do. */
export function hasTombstones({ tombstones, turns }: Horizons): boolean {
  return tombstones > 0 && tombstones >= turns;
}

/** For exchanges that were erased at `erasedAt`. `isOwn` tells whether a shared mark has no other bearer. */
export function tombstonesOf(exchanges: Exchange[], erasedAt: number, isOwn: (token: string) => boolean): Tombstone[] {
  return flatMap(exchanges, (exchange) => {
    const { id, key, traceId, conversation, marks } = exchange;
    // A key or a trace may be used again, and `call_0` is everybody's.
    const ids = [...referencesOf([exchange])].filter((each) => each !== key && each !== traceId && isUnique(each));
    return [
      ...[id, ...ids].map((each): Tombstone => [NAME.reference(each), FOR_GOOD]),
      ...(conversation === undefined ? [] : [[NAME.reference(conversation), erasedAt] satisfies Tombstone]),
      [NAME.child(id), FOR_GOOD],
      ...flatMap(marks.filter(isOwn), (token): Tombstone[] => [
        [NAME.after(token), erasedAt],
        [NAME.within(token), isShared(token) ? erasedAt : FOR_GOOD],
      ]),
    ];
  });
}

/** Those of an exchange's names that a tombstone may bear. `newest` is the position of the last erasure. */
export function namesToCheck(exchange: Exchange, newest: number): string[] {
  const { id, position, opens, follows, parent, conversation, key, traceId } = exchange;
  const own = [NAME.reference(id), ...(parent === undefined ? [] : [NAME.child(parent)])];
  // For speed: nearly all are later than every erasure, and then only the rest of a turn is turned away.
  if (position > newest) return opens ? own : [...own, ...follows.slice(0, 1).map(NAME.within)];
  const given = [conversation, key, traceId].flatMap((each) => (each === undefined ? [] : NAME.reference(each)));
  return [...own, ...given, ...follows.map(opens ? NAME.after : NAME.within)];
}

/** Those of the shared marks among these that some stored exchange bears. */
export async function borneOf(db: Db, marks: string[]): Promise<Set<string>> {
  const borne = new Set<string>();
  for (const token of new Set(marks.filter(isShared))) {
    if ((await latestBearers(db, token, 1, FOR_GOOD)).length > 0) borne.add(token);
  }
  return borne;
}

export async function bury(db: Db, tombstones: Tombstone[], erasedAt: number): Promise<void> {
  const untils = new Map<string, number>();
  const held = await selectTombstones(
    db,
    tombstones.map(([name]) => name),
  );
  for (const [name, until] of tombstones) {
    untils.set(name, Math.max(until, untils.get(name) ?? 0, held.get(name)?.until ?? 0));
  }
  const rows = [...untils].map(([name, until]) => {
    return { token: tokenOf(name), position: Math.max(erasedAt, held.get(name)?.position ?? 0), until };
  });
  await inChunks(rows, (chunk) =>
    db
      .insertInto("toolsight_tombstones")
      .values(chunk)
      .onConflict((conflict) =>
        conflict
          .column("token")
          .doUpdateSet((eb) => ({ position: eb.ref("excluded.position"), until: eb.ref("excluded.until") })),
      )
      .execute(),
  );
  await advance(db, "tombstones", erasedAt);
}

/** By name. `position` is that of the erasure. */
export async function selectTombstones(
  db: Db,
  names: string[],
): Promise<Map<string, { position: number; until: number }>> {
  const nameOf = new Map(names.map((name) => [tokenOf(name), name]));
  const rows = await inChunks(nameOf.keys(), (tokens) =>
    db.selectFrom("toolsight_tombstones").selectAll().where("token", "in", tokens).execute(),
  );
  return new Map(rows.map((row) => [nameOf.get(row.token) ?? "", row]));
}

/** It needs no cursor, since each step deletes its page. */
export function oldestTombstones(before: number, size: number): NextPage {
  return ({ db }) =>
    db
      .selectFrom("toolsight_tombstones")
      .select(["token as id", "position"])
      .where("position", "<", before)
      .limit(size)
      .execute();
}

export async function deleteTombstones({ db }: Workspace, tokens: string[]): Promise<void> {
  await db.deleteFrom("toolsight_tombstones").where("token", "in", tokens).execute();
}
