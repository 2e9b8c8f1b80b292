import { isDeepStrictEqual } from "node:util";
import { hasMentions } from "../measure/inference.js";
import { intoTurns, type Members } from "../measure/lineage.js";
import { byPosition } from "../measure/order.js";
import { referencesOf } from "../measure/turn.js";
import type { Move } from "./linking.js";
import { type Db, inChunks, type PlacementRow, type ReferenceRow } from "./schema.js";
import type { TurnRow, Workspace } from "./workspace.js";

export interface Regrouping {
  /** Turns whose figures may have changed. */
  touched: Set<string>;
  /** Partial turns that became part of another. */
  absorbed: TurnRow[];
  /** References that now name other turns than before. */
  references: Set<string>;
}

/** Brings turns into line with the new links between exchanges. */
export async function regroup(workspace: Workspace, moves: Move[]): Promise<Regrouping> {
  const { placements, turns, exchanges } = workspace;
  const affected = moves.flatMap(({ exchange, previous }) =>
    exchange.opens ? [exchange.id] : [exchange.id, previous],
  );
  const before = await turns.load((await placements.load(affected)).map((placement) => placement.turn_id));
  const members = await exchanges.load([
    ...before.flatMap((row) => row.exchanges),
    ...moves.map((move) => move.exchange.id),
  ]);
  await placements.load(members.map(({ id }) => id));
  const formerReferences = before.flatMap((row) => referenceRows(workspace.membersOf(row)));

  const moved = new Map(moves.map(({ exchange, previous }) => [exchange.id, previous]));
  const previousOf = (id: string): string => moved.get(id) ?? placements.get(id)?.previous_id ?? "";
  const groups = intoTurns(members, (id) => previousOf(id) || undefined);
  await place(workspace, groups, previousOf);

  const ids = new Set(groups.map(([first]) => first.id));
  const absorbed = before.filter(({ id }) => !ids.has(id));
  for (const { id } of absorbed) turns.delete(id);
  for (const group of groups) {
    const [{ id, position }] = group;
    const row = turns.get(id) ?? { id, position, labels: [] };
    // Whatever the turn inherits now is handed to it again by the turn before.
    turns.set({
      ...row,
      exchanges: group.map((exchange) => exchange.id),
      ...(moved.has(id) && { inherited: undefined }),
    });
  }

  // A turn decides whether the one before it was abandoned, or was redirected.
  const openers = groups.flatMap(([first]) => (first.opens ? [previousOf(first.id)] : []));
  const neighbours = await placements.load([...openers, ...moves.map((move) => move.formerPrevious)]);
  const touched = new Set([...ids, ...neighbours.map((placement) => placement.turn_id)]);
  // An answer to the agent's question can settle that for the turn before that one too.
  if (members.some((exchange) => hasMentions(exchange, true))) {
    const questions = await placements.load(neighbours.map((placement) => placement.turn_id));
    for (const { turn_id } of await placements.load(questions.map((it) => it.previous_id))) touched.add(turn_id);
  }
  await handDown(workspace, touched);

  const references = await replaceReferences(workspace.db, formerReferences, groups.flatMap(referenceRows));
  return { touched, absorbed, references };
}

async function place(
  { db, placements }: Workspace,
  groups: Members[],
  previousOf: (id: string) => string,
): Promise<void> {
  const changed = groups
    .flatMap((group) =>
      group.map(({ id }): PlacementRow => ({ exchange_id: id, previous_id: previousOf(id), turn_id: group[0].id })),
    )
    .filter((row) => {
      const former = placements.get(row.exchange_id);
      return former?.previous_id !== row.previous_id || former.turn_id !== row.turn_id;
    });
  for (const row of changed) placements.set(row);
  await inChunks(changed, (chunk) =>
    db
      .insertInto("toolsight_placements")
      .values(chunk)
      .onConflict((conflict) =>
        conflict.column("exchange_id").doUpdateSet((eb) => ({
          previous_id: eb.ref("excluded.previous_id"),
          turn_id: eb.ref("excluded.turn_id"),
        })),
      )
      .execute(),
  );
}

/** Where the provider holds the history, what a turn loaded is at hand in the next, and so on down the line. */
async function handDown(workspace: Workspace, touched: Set<string>): Promise<void> {
  let rows = await workspace.turns.load(touched);
  while (rows.length > 0) {
    const followersOf = await workspace.followers(rows);
    await workspace.exchanges.load(rows.flatMap(followersOf).map(({ id }) => id));
    const heirsOf = (row: TurnRow): TurnRow[] =>
      followersOf(row).filter(({ id }) => workspace.exchanges.get(id)?.context === "held");
    const givers = rows.filter((row) => heirsOf(row).length > 0).sort(byPosition);
    const assemble = await workspace.assembler(givers);

    const changed = new Set<TurnRow>();
    for (const giver of givers) {
      changed.delete(giver);
      const carry = assemble(giver).reach.carry();
      for (const heir of heirsOf(giver).filter(({ inherited }) => !isDeepStrictEqual(inherited, carry))) {
        heir.inherited = carry;
        touched.add(heir.id);
        changed.add(heir);
      }
    }
    rows = [...changed];
  }
}

function referenceRows(members: Members): ReferenceRow[] {
  const [{ id, position, opens, parent, catalogues }] = members;
  const kind = opens && parent === undefined && catalogues.length > 0 ? "turn" : "secondary_turn";
  return [...referencesOf(members)].map((reference) => ({ reference, kind, target: id, position }));
}

async function replaceReferences(db: Db, former: ReferenceRow[], current: ReferenceRow[]): Promise<Set<string>> {
  const without = (rows: ReferenceRow[], others: ReferenceRow[]): ReferenceRow[] => {
    const keys = new Set(others.map((row) => `${row.reference}\t${row.target}`));
    return rows.filter((row) => !keys.has(`${row.reference}\t${row.target}`));
  };
  const [gone, added] = [without(former, current), without(current, former)];
  for (const { reference, kind, target } of gone) {
    await db
      .deleteFrom("toolsight_references")
      .where((eb) => eb.and({ reference, kind, target }))
      .execute();
  }
  await insertReferences(db, added);
  return new Set([...gone, ...added].map(({ reference }) => reference));
}

export async function insertReferences(db: Db, rows: ReferenceRow[]): Promise<void> {
  await inChunks(rows, (chunk) =>
    db
      .insertInto("toolsight_references")
      .values(chunk)
      .onConflict((conflict) => conflict.doNothing())
      .execute(),
  );
}
