import { sql } from "kysely";
import { type Audit, type Frame, type Kind, Lottery, type Placed } from "../measure/audit.js";
import { auditedTally, awaitsAnswer, isUnrated } from "../measure/estimate.js";
import { TAG } from "../measure/tags.js";
import { type Turn, viewOf } from "../measure/view.js";
import { storeTurns } from "./derive.js";
import { KEY } from "./lookups.js";
import { rowsAfter } from "./pages.js";
import { RollupChanges } from "./rollup-changes.js";
import { selectAudits } from "./samples.js";
import { type Db, inChunks, type MemberRow } from "./schema.js";
import { selectHorizons } from "./upkeep/horizons.js";
import type { TurnRow, Workspace } from "./workspace.js";

const PAGE = 5000;
const ROWS_AT_ONCE = 200;
/** Turns that have been labelled since an earlier audit are drawn too, so there must be lots to spare. */
const SPARE_LOTS = 10_000;

export interface AuditRequest {
  count: number;
  frame: Frame;
  position: number;
  /** Used only by a store's first audit. */
  salt: string;
}

type Listed = Placed & { outcome: string };

/** Draws an audit and stores it. Returns the drawn turns that await a review, in the order drawn. */
export async function drawAudit(workspace: Workspace, request: AuditRequest): Promise<Turn[]> {
  const { db } = workspace;
  const { count, position, salt } = request;
  // It cannot draw from pruned time, and so must not speak for it.
  const frame = { ...request.frame, from: Math.max(request.frame.from, (await selectHorizons(db)).turns) };
  const earlier = await selectAudits(db);
  const number = earlier.length + 1;
  const lottery = new Lottery(earlier, earlier[0]?.salt ?? salt, count + SPARE_LOTS);
  const memberOf = (turn: Placed, stratum: MemberRow["stratum"]): MemberRow => {
    const { id, agent } = turn;
    return { shard: workspace.shardOf(id), turn_id: id, position: turn.position, agent, audit: number, stratum };
  };

  let isEmpty = true;
  for await (const page of pagesOfFrame(db, frame)) {
    isEmpty = false;
    const [strata, kindOf] = [await strataOf(workspace, page), await kindFinder(db, page)];
    const isNew = (turn: Listed): boolean => !strata.has(turn.id) && lottery.thresholdOf(turn) === 0;
    const labelled = page.filter((turn) => turn.outcome !== "" && isNew(turn));
    const known = await countInFull(
      workspace.fresh(),
      labelled.map(({ id }) => id),
      true,
    );
    await insertMembers(
      db,
      labelled.filter(({ id }) => known.has(id)).map((turn) => memberOf(turn, "known")),
    );
    for (const turn of page) {
      const stratum = known.has(turn.id) ? "known" : strata.get(turn.id);
      if (stratum !== "known") lottery.enter(turn, stratum ?? kindOf(turn.id), stratum !== undefined);
    }
  }
  if (isEmpty) return [];

  const order = lottery.order();
  const { taken, waiting } = await takeFrom(workspace, order, count);
  await insertMembers(
    db,
    order.slice(0, taken).map((turn) => memberOf(turn, turn.kind)),
  );
  const audit: Audit = { number, position, frame, ...lottery.result(taken) };
  await db
    .insertInto("toolsight_audits")
    .values({ number, body: JSON.stringify(audit) })
    .execute();
  return (await workspace.judge(waiting)).map(({ turn, assessment }) => viewOf(turn, assessment));
}

/** Leaving out turns that have a label by now would leave out failures, so they are taken too, and need no review. */
async function takeFrom(
  workspace: Workspace,
  order: Placed[],
  count: number,
): Promise<{ taken: number; waiting: TurnRow[] }> {
  const waiting: TurnRow[] = [];
  for (const [taken, { id }] of order.entries()) {
    if (taken % ROWS_AT_ONCE === 0)
      await workspace.turns.load(order.slice(taken, taken + ROWS_AT_ONCE).map((turn) => turn.id));
    const row = workspace.turns.get(id);
    if (!row?.tally || !awaitsAnswer(row.tally)) continue;
    if (waiting.length === count) return { taken, waiting };
    waiting.push(row);
  }
  return { taken: order.length, waiting };
}

/**
 * Marks turns as counted in full, and adds them to the rollups that the estimate reads. Returns their ids.
 * `answeredOnly` is false for a rebuild, where the audit has long since said which they are.
 */
async function countInFull(workspace: Workspace, ids: string[], answeredOnly: boolean): Promise<Set<string>> {
  const changes = new RollupChanges();
  const counted: TurnRow[] = [];
  for (const row of await workspace.turns.load(ids)) {
    const { position, tally } = row;
    if (!tally || (answeredOnly && (awaitsAnswer(tally) || isUnrated(tally)))) continue;
    changes.addAudited(position, auditedTally(tally), 1);
    counted.push(Object.assign(row, { audited: true }));
  }
  await storeTurns(workspace, await workspace.judge(counted));
  await changes.write(workspace.db);
  return new Set(counted.map(({ id }) => id));
}

export async function recountInFull(workspace: Workspace): Promise<void> {
  const members = await workspace.db
    .selectFrom("toolsight_members")
    .select("turn_id")
    .where("stratum", "=", sql.lit("known"))
    .execute();
  await inChunks(members, async (chunk) => [
    await countInFull(
      workspace.fresh(),
      chunk.map((member) => member.turn_id),
      false,
    ),
  ]);
}

async function* pagesOfFrame(db: Db, { from, to, agent }: Frame): AsyncGenerator<Listed[]> {
  for (let after = { position: from, id: "" }; ; ) {
    const page = await rowsAfter(db, "toolsight_turns", after, to)
      .select(["agent", "outcome"])
      .where((eb) => eb.and({ probe: 0, agent }))
      .limit(PAGE)
      .execute();
    const last = page.at(-1);
    if (!last) return;
    yield page;
    after = last;
  }
}

async function strataOf(workspace: Workspace, page: Listed[]): Promise<Map<string, MemberRow["stratum"]>> {
  const rows = await inChunks(
    page.map(({ id }) => id),
    (ids) =>
      workspace.db
        .selectFrom("toolsight_members")
        .select(["turn_id", "stratum"])
        .where("shard", "in", workspace.shardsOf(ids))
        .where("turn_id", "in", ids)
        .execute(),
  );
  return new Map(rows.map((row) => [row.turn_id, row.stratum]));
}

async function kindFinder(db: Db, page: Listed[]): Promise<(id: string) => Kind> {
  const rows = await db
    .selectFrom("toolsight_tags")
    .select("turn_id")
    .where("tag", "=", KEY.tag(TAG.emptyHanded))
    .where("position", ">=", page[0]?.position ?? 0)
    .where("position", "<=", page.at(-1)?.position ?? 0)
    .execute();
  const emptyHanded = new Set(rows.map((row) => row.turn_id));
  return (id) => (emptyHanded.has(id) ? "emptyHanded" : "other");
}

async function insertMembers(db: Db, rows: MemberRow[]): Promise<void> {
  await inChunks(rows, (chunk) => db.insertInto("toolsight_members").values(chunk).execute());
}
