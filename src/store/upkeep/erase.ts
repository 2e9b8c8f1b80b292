import { flatMap } from "../../measure/collections.js";
import { auditedTally } from "../../measure/estimate.js";
import type { Exchange } from "../../measure/exchange.js";
import { choosePrevious } from "../../measure/lineage.js";
import { tallyExchange } from "../../measure/scoring.js";
import { referencesOf } from "../../measure/turn.js";
import { isUnique } from "../../providers/identity.js";
import { InvalidInputError } from "../../support/errors.js";
import { Bearers } from "../bearers.js";
import { recount } from "../derive.js";
import { turnsNamedBy } from "../joining.js";
import { deleteLookups, insertLookups, KEY, lookup, selectLookups, targetsOf } from "../lookups.js";
import { foldJournal, RollupChanges } from "../rollup-changes.js";
import { type Db, inChunks } from "../schema.js";
import type { TurnRow, Workspace } from "../workspace.js";
import { Conversation } from "./conversation.js";
import { isoAt } from "./horizons.js";
import type { Keeper } from "./keeper.js";
import { deleteExchanges, deleteLabels, deleteMembers, deleteTurns, idsOf, joinedAmong, labelsOn } from "./removal.js";
import { borneOf, bury, FOR_GOOD, NAME, tombstonesOf } from "./tombstones.js";
import type { Erased, EraseRequest } from "./upkeep.js";
import { emptyLog, overwriteDeleted, wipe } from "./wipe.js";

const MAX_DOUBTFUL = 100;

export async function erase(
  { database, transact }: Keeper,
  { reference, compact, now }: EraseRequest,
): Promise<Erased> {
  await overwriteDeleted(database);
  const counts = await transact("write", async (workspace) => {
    const conversation = new Conversation(workspace, FOR_GOOD);
    await conversation.gather(await exchangesNamed(workspace, reference));
    const doubtful = idsOf(await conversation.doubtful()).slice(0, MAX_DOUBTFUL);
    const { turns, exchanges } = conversation;
    const labels = await remove(workspace, conversation, [reference]);
    // The clock that timed them may be ahead of this one.
    const erasedAt = [...exchanges.values()].reduce((latest, { position }) => Math.max(latest, position), now);
    await buryExchanges(workspace.db, [...exchanges.values()], erasedAt);
    await bury(workspace.db, [[NAME.reference(reference), erasedAt]], erasedAt);
    return { turns: turns.size, exchanges: exchanges.size, labels, doubtful };
  });
  if (!compact) await emptyLog(database);
  return { at: isoAt(now), ...counts, wiped: compact && (await wipe(database)) };
}

/** For exchanges of an erased conversation that came late and were turned away: erases what overtook them. */
export async function eraseSequels(workspace: Workspace, late: Exchange[], erasedAt: number): Promise<void> {
  const { db } = workspace;
  const own = await buryExchanges(db, late, erasedAt);
  const conversation = new Conversation(workspace, erasedAt);
  const sequels = [await selectLookups(db, "seek", own), await selectLookups(db, "child", idsOf(late))];
  await conversation.gather(flatMap(sequels, targetsOf));
  await remove(workspace, conversation, [...referencesOf(late)].filter(isUnique));
  await buryExchanges(db, [...conversation.exchanges.values()], erasedAt);
}

async function exchangesNamed(workspace: Workspace, reference: string): Promise<string[]> {
  const rows = (await turnsNamedBy(workspace, [reference]))(reference);
  await workspace.exchanges.load(flatMap(rows, (row) => row.exchanges));
  const isGiven = ({ key, traceId, conversation }: Exchange): boolean =>
    [key, traceId, conversation].includes(reference);
  const given = rows.filter((row) => workspace.membersOf(row).some(isGiven));
  const others = targetsOf(await selectLookups(workspace.db, "conversation", [reference]));
  // The app's own name for a conversation may be a tool call's id too, by chance.
  if (given.length + others.length > 0) return [...idsOf(given), ...others];
  if (rows.length > 1 && !isUnique(reference)) {
    throw new InvalidInputError(`invalid reference: ${rows.length} turns bear it; give a response id of the one meant`);
  }
  return [reference, ...idsOf(rows)];
}

/** Takes it out of every table and figure, with the labels that name it or `names`. Returns how many those were. */
async function remove(workspace: Workspace, conversation: Conversation, names: string[]): Promise<number> {
  const [rows, exchanges] = [[...conversation.turns], [...conversation.exchanges.values()]];
  const changes = new RollupChanges();
  for (const exchange of exchanges) changes.add(exchange.position, tallyExchange(exchange), -1);
  for (const { position, tally, audited } of rows) {
    if (tally) changes.add(position, tally, -1);
    if (tally && audited) changes.addAudited(position, auditedTally(tally), -1);
  }
  await changes.write(workspace.db);

  const isKept = (row: TurnRow): boolean => !conversation.turns.has(row);
  const after = flatMap(rows, await workspace.followers(rows)).filter(isKept);
  const before = await turnsBefore(workspace, rows);
  const labels = await removeLabels(workspace.db, rows, [...names, ...referencesOf(exchanges)]);
  await deleteMembers(workspace, idsOf(rows));
  await deleteExchanges(
    workspace,
    exchanges.filter(({ failure }) => failure !== undefined),
  );
  await deleteTurns(workspace, rows);
  await mendNeighbours(workspace.fresh(), idsOf(after), idsOf(before.filter(isKept)));
  // The journal still names its tools, once added and once subtracted.
  if (exchanges.length > 0) await foldJournal(workspace.db);
  return labels;
}

/** A turn bears on the verdicts of the two before it. */
async function turnsBefore(workspace: Workspace, rows: TurnRow[]): Promise<TurnRow[]> {
  const back = (some: TurnRow[]): Promise<TurnRow[]> =>
    workspace.turnsOf(some.map(({ previous }) => previous[0] ?? ""));
  const nearest = await back(rows);
  return [...nearest, ...(await back(nearest))];
}

/** Turns that were left as doubtful follow another exchange now, or none, or have lost the turn after them. */
async function mendNeighbours(workspace: Workspace, after: string[], before: string[]): Promise<void> {
  const { db } = workspace;
  const [rows, bearers] = [await workspace.turns.load(after), new Bearers(db)];
  for (const row of rows) {
    const [opener] = await workspace.exchanges.load([row.id]);
    if (!opener) continue;
    let previous: string | undefined;
    for (const token of opener.follows)
      previous ??= choosePrevious(opener, token, await bearers.near(opener.position, token));
    await deleteLookups(db, [{ key: KEY.next(row.previous[0] ?? ""), target: row.id }]);
    if (previous) await insertLookups(db, [lookup(KEY.next(previous), row.position, row.id)]);
    row.previous[0] = previous ?? "";
  }
  await recount(workspace, [...after, ...before, ...idsOf(await turnsBefore(workspace, rows))]);
}

/** Withdrawn and waiting ones too. One that has moved on to another's turn loses only its earlier revisions. */
async function removeLabels(db: Db, rows: TurnRow[], references: string[]): Promise<number> {
  const revisions = await inChunks(new Set(references), (chunk) =>
    db.selectFrom("toolsight_labels").select(["id", "reference"]).distinct().where("reference", "in", chunk).execute(),
  );
  const [joined, going] = [await joinedAmong(db, new Set(idsOf(revisions))), new Set(idsOf(rows))];
  const isKept = ({ id }: { id: string }): boolean => joined.has(id) && !going.has(joined.get(id) ?? "");
  for (const { id, reference } of revisions.filter(isKept)) {
    const state = await db.selectFrom("toolsight_label_states").selectAll().where("id", "=", id).executeTakeFirst();
    if (state?.reference === reference) continue;
    await db.deleteFrom("toolsight_labels").where("id", "=", id).where("reference", "=", reference).execute();
  }
  return deleteLabels(db, [...labelsOn(rows), ...idsOf(revisions.filter((revision) => !isKept(revision)))]);
}

/** Call it once they are not in the store. Returns their marks, but for those that another's exchange bears too. */
async function buryExchanges(db: Db, exchanges: Exchange[], erasedAt: number): Promise<string[]> {
  const marks = flatMap(exchanges, (exchange) => exchange.marks);
  const borne = await borneOf(db, marks);
  const isOwn = (token: string): boolean => !borne.has(token);
  await bury(db, tombstonesOf(exchanges, erasedAt, isOwn), erasedAt);
  return marks.filter(isOwn);
}
