import { isDeepStrictEqual } from "node:util";
import { flatMap } from "../measure/collections.js";
import { hasMentions } from "../measure/inference.js";
import { intoTurns, type Members } from "../measure/lineage.js";
import { byPosition } from "../measure/order.js";
import { TAG } from "../measure/tags.js";
import { referencesOf } from "../measure/turn.js";
import type { Move } from "./linking.js";
import { deleteLookups, insertLookups, KEY, lookup } from "./lookups.js";
import type { LookupRow } from "./schema.js";
import { type Placement, placementsOf, type TurnRow, type Workspace } from "./workspace.js";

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
  const { turns, exchanges } = workspace;
  const affected = flatMap(moves, ({ exchange, previous }) =>
    exchange.opens ? [exchange.id] : [exchange.id, previous],
  );
  const before = await workspace.turnsOf(affected);
  const members = await exchanges.load([
    ...flatMap(before, (row) => row.exchanges),
    ...moves.map((move) => move.exchange.id),
  ]);
  const former = new Map(flatMap(before, placementsOf).map((placement) => [placement.exchange_id, placement]));
  const formerGroups = before.map((row) => workspace.membersOf(row));

  const moved = new Map(moves.map(({ exchange, previous }) => [exchange.id, previous]));
  const previousOf = (id: string): string => moved.get(id) ?? former.get(id)?.previous_id ?? "";
  const groups = intoTurns(members, (id) => previousOf(id) || undefined);

  const ids = new Set(groups.map(([first]) => first.id));
  const absorbed = before.filter(({ id }) => !ids.has(id));
  for (const { id } of absorbed) turns.delete(id);
  const rows = groups.map((group): TurnRow => {
    const [{ id, position, opens, parent, catalogues, inherited }] = group;
    const own = group.map((exchange) => exchange.id);
    return {
      ...(turns.get(id) ?? { id, position, labels: [] }),
      exchanges: own,
      previous: own.map(previousOf),
      secondary: opens && parent === undefined && catalogues.length > 0 ? undefined : true,
      // Whatever the turn inherits now is handed to it again by the turn before.
      inherited: moved.has(id) ? inherited : turns.get(id)?.inherited,
    };
  });
  for (const row of rows) turns.set(row);
  await place(workspace, rows, former);

  const touched = new Set([...ids, ...(await turnsBefore(workspace, rows, moves))]);
  await handDown(workspace, touched);
  return { touched, absorbed, references: changedReferences(formerGroups, groups) };
}

async function place({ db, placements }: Workspace, rows: TurnRow[], former: Map<string, Placement>): Promise<void> {
  const [gone, added]: [LookupRow[], LookupRow[]] = [[], []];
  for (const placement of flatMap(rows, placementsOf)) {
    placements.set(placement);
    const { exchange_id: id, turn_id: now } = placement;
    const then = former.get(id)?.turn_id ?? id;
    if (then === now) continue;
    if (then !== id) gone.push(lookup(KEY.turn(id), 0, then));
    if (now !== id) added.push(lookup(KEY.turn(id), 0, now));
  }
  await deleteLookups(db, gone);
  await insertLookups(db, added);
}

/** A turn decides whether the one before it was abandoned, or was redirected. Returns those that this may concern. */
async function turnsBefore(workspace: Workspace, rows: TurnRow[], moves: Move[]): Promise<string[]> {
  const openers = rows.filter((row) => workspace.membersOf(row)[0].opens);
  const relinked = moves.flatMap(({ formerPrevious }) => formerPrevious ?? []);
  const neighbours = await workspace.turnsOf([...openers.map(({ previous }) => previous[0] ?? ""), ...relinked]);

  // For speed: most turns only grow, at the end of their conversation, and say nothing of a turn that called a tool.
  const followersOf = await workspace.followers(rows);
  const tells = (row: TurnRow): boolean =>
    followersOf(row).length > 0 || workspace.membersOf(row).some(({ mentions, context }) => mentions ?? context);
  const concerned =
    relinked.length > 0
      ? neighbours
      : [
          ...neighbours.filter(({ tags }) => tags?.includes(TAG.emptyHanded)),
          ...(await workspace.turnsOf(openers.filter(tells).map(({ previous }) => previous[0] ?? ""))),
        ];

  // An answer to the agent's question can settle that for the turn before that one too.
  const answers = rows.some((row) => workspace.membersOf(row).some((exchange) => hasMentions(exchange, true)));
  const earlier = answers ? await workspace.turnsOf(concerned.map(({ previous }) => previous[0] ?? "")) : [];
  return [...concerned, ...earlier].map(({ id }) => id);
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

/** The references of each exchange that is new, or is in another turn than before. */
function changedReferences(former: Members[], current: Members[]): Set<string> {
  const turnOf = new Map(flatMap(former, (group) => group.map(({ id }) => [id, group[0].id] as const)));
  return referencesOf(flatMap(current, (group) => group.filter(({ id }) => turnOf.get(id) !== group[0].id)));
}
