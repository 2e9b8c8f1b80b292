import { sql } from "kysely";
import { flatMap } from "../../measure/collections.js";
import { turnInferred } from "../../measure/inference.js";
import { PRUNED } from "../../measure/pruned.js";
import { type Count, DEFINITIONS } from "../../measure/tally.js";
import { referencesOf } from "../../measure/turn.js";
import { recount } from "../derive.js";
import { selectRevisions } from "../facts.js";
import { RollupChanges } from "../rollup-changes.js";
import { type Db, inChunks } from "../schema.js";
import type { TurnRow, Workspace } from "../workspace.js";
import { advance, ONE_DAY, selectHorizons, startOfDay } from "./horizons.js";
import { type Keeper, oldestOf, step, sweep } from "./keeper.js";
import { deleteExchanges, deleteLabels, deleteMembers, deleteTurns, idsOf, joinedAmong, labelsOn } from "./removal.js";
import { replaceExchanges } from "./rewriting.js";
import { deleteTombstones, oldestTombstones } from "./tombstones.js";
import type { Pruned } from "./upkeep.js";

const TURNS_PER_STEP = 200;
const ROWS_PER_STEP = 500;

type Counts = Pick<Pruned, "turns" | "exchanges" | "labels">;

/** Deletes what is older than `cutoff`, which is the start of a day, and leaves its figures in the rollups. */
export async function pruneTurns(keeper: Keeper, cutoff: number): Promise<Counts> {
  // First, so that nothing which is deleted can come again and count twice.
  const horizon = await keeper.transact("read", ({ db }) => newHorizon(db, cutoff));
  if (horizon !== undefined) await step(keeper, ({ db }) => advance(db, "turns", horizon));
  const before = Math.min(cutoff, (await keeper.transact("read", ({ db }) => selectHorizons(db))).turns);

  const counts = { turns: 0, exchanges: 0, labels: 0 };
  await sweep(keeper, oldestOf("toolsight_turns", [0, before], TURNS_PER_STEP), async (workspace, ids) => {
    const rows = await dueTurns(workspace, ids, before);
    counts.labels += await retire(workspace, rows);
    counts.turns += rows.length;
    counts.exchanges += flatMap(rows, (row) => row.exchanges).length;
  });
  await sweep(keeper, oldestOf("toolsight_exchanges", [0, before], ROWS_PER_STEP), async (workspace, ids) => {
    const failed = (await workspace.exchanges.load(ids)).filter(({ failure }) => failure !== undefined);
    await deleteExchanges(workspace, failed);
    counts.exchanges += failed.length;
  });
  await sweep(keeper, oldestOf("toolsight_labels", [0, cutoff], ROWS_PER_STEP), async (workspace, ids) => {
    counts.labels += await deleteLabels(workspace.db, await strayLabels(workspace, ids, cutoff));
  });
  await sweep(keeper, oldestTombstones(before, ROWS_PER_STEP), deleteTombstones);
  return counts;
}

/** It goes no further than it must, so a store that has lost nothing says nothing of pruning. */
async function newHorizon(db: Db, cutoff: number): Promise<number | undefined> {
  const { turns } = await selectHorizons(db);
  const positions: number[] = [];
  for (const table of ["toolsight_exchanges", "toolsight_tombstones"] as const) {
    const due = db.selectFrom(table).select("position").where("position", ">=", turns).where("position", "<", cutoff);
    positions.push(...(await due.orderBy("position", "desc").limit(1).execute()).map((row) => row.position));
  }
  return positions.length > 0 ? startOfDay(Math.max(...positions)) + ONE_DAY : undefined;
}

/** Those whose every exchange is due, each with the tally that it will have for good. */
async function dueTurns(workspace: Workspace, ids: string[], before: number): Promise<TurnRow[]> {
  const rows = await workspace.turns.load(ids);
  await workspace.exchanges.load(flatMap(rows, (row) => row.exchanges));
  const due = rows.filter((row) => workspace.membersOf(row).every(({ position }) => position < before));
  await recount(workspace, idsOf(due.filter(({ definitions = 0 }) => definitions < DEFINITIONS)));
  return due;
}

/** Returns how many labels went with them. */
async function retire(workspace: Workspace, rows: TurnRow[]): Promise<number> {
  const { db } = workspace;
  const changes = new RollupChanges();
  for (const { position, tally } of rows) {
    if (!tally) continue;
    const own = tally.counts.filter(([name]) => name === "turns");
    changes.add(position, { ...tally, counts: own }, -1);
    changes.add(position, { ...tally, counts: own.map(([name, , value]): Count => [name, PRUNED, value]) }, 1);
  }
  await changes.write(db);
  await keepDraws(workspace, rows);
  await bequeath(workspace, rows);

  // A label that may mean one of these must not come to rest on another turn with the same key.
  const references = referencesOf(flatMap(rows, (row) => workspace.membersOf(row)));
  const unjoined = db.selectFrom("toolsight_label_states").select("id").where("turn_id", "=", sql.lit(""));
  const ambiguous = await inChunks(references, (chunk) => unjoined.where("reference", "in", chunk).execute());
  const labels = await deleteLabels(db, [...labelsOn(rows), ...idsOf(ambiguous)]);
  await deleteTurns(workspace, rows);
  return labels;
}

/** An estimate weighs each draw by itself, so a draw keeps its tally. Those counted in full are in the rollups. */
async function keepDraws(workspace: Workspace, rows: TurnRow[]): Promise<void> {
  const { db, turns } = workspace;
  const members = await inChunks(idsOf(rows), (ids) =>
    db
      .selectFrom("toolsight_members")
      .selectAll()
      .where("shard", "in", workspace.shardsOf(ids))
      .where("turn_id", "in", ids)
      .execute(),
  );
  await deleteMembers(
    workspace,
    members.map(({ turn_id }) => turn_id),
  );
  const draws = members.flatMap((member) => {
    const tally = member.stratum === "known" ? undefined : turns.get(member.turn_id)?.tally;
    return tally ? [{ ...member, tally: JSON.stringify(tally) }] : [];
  });
  await inChunks(draws, (chunk) => db.insertInto("toolsight_members").values(chunk).execute());
}

/** What a turn left loaded for the next can no longer be derived, so it becomes a fact of that one. */
async function bequeath(workspace: Workspace, rows: TurnRow[]): Promise<void> {
  const going = new Set(rows);
  const heirs = flatMap(rows, await workspace.followers(rows)).filter((row) => row.inherited && !going.has(row));
  const openers = await workspace.exchanges.load(idsOf(heirs));
  await replaceExchanges(
    workspace,
    openers.map((opener) => ({ ...opener, inherited: workspace.turns.get(opener.id)?.inherited })),
  );
}

/** Those that are on no turn, and whose last revision is due. */
async function strayLabels(workspace: Workspace, ids: string[], cutoff: number): Promise<string[]> {
  const [revisions, joined] = [await selectRevisions(workspace.db, ids), await joinedAmong(workspace.db, ids)];
  await workspace.turns.load(ids.flatMap((id) => turnInferred(id) ?? []));
  const isOnTurn = (id: string): boolean => joined.has(id) || !!workspace.turns.get(turnInferred(id) ?? "");
  return ids.filter((id) => !isOnTurn(id) && revisions.get(id)?.every(({ position }) => position < cutoff));
}
