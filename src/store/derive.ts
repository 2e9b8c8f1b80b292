import { auditedTally } from "../measure/estimate.js";
import type { Exchange } from "../measure/exchange.js";
import { advance, asCounters } from "../measure/first-seen.js";
import { turnInferred } from "../measure/inference.js";
import { tallyExchange, tallyTurn } from "../measure/scoring.js";
import { tagsOf } from "../measure/tags.js";
import { DEFINITIONS } from "../measure/tally.js";
import { toolId } from "../measure/tool.js";
import { outcomeOf } from "../measure/view.js";
import { packRows } from "./bodies.js";
import { regroup } from "./grouping.js";
import { join, labelsNaming } from "./joining.js";
import { link } from "./linking.js";
import { storeOverlapped } from "./overlap.js";
import { RollupChanges } from "./rollup-changes.js";
import { inChunks, type Tables } from "./schema.js";
import { slicesOf } from "./slices.js";
import { TagChanges } from "./tags.js";
import { noteUses } from "./upkeep/uses.js";
import type { JudgedTurn, TurnRow, Workspace } from "./workspace.js";

/** For speed: what is worked out for so few is gone before the garbage collector has to move it. */
const JUDGED_AT_ONCE = 25;

type StoredTurn = Tables["toolsight_turns"];

/** Brings all that is derived up to date with new exchanges. */
export async function deriveFromExchanges(workspace: Workspace, fresh: Exchange[]): Promise<void> {
  const changes = new RollupChanges();
  for (const exchange of fresh) {
    const tally = tallyExchange(exchange);
    workspace.welcome(exchange);
    changes.add(exchange.position, tally, 1);
    workspace.firstSeen.add(asCounters(tally));
  }

  await noteUses(workspace.db, fresh);
  const { touched, absorbed, references } = await regroup(workspace, await link(workspace, fresh));
  const relabelled = await join(workspace, await labelsNaming(workspace.db, references));
  await remove(workspace, absorbed, changes);
  await retally(workspace, [...touched, ...relabelled], changes);
}

/** The same for labels that were added, changed or withdrawn. */
export async function deriveFromLabels(workspace: Workspace, ids: string[]): Promise<void> {
  const inferredFor = ids.flatMap((id) => turnInferred(id) ?? []);
  await retally(workspace, [...(await join(workspace, ids)), ...inferredFor], new RollupChanges());
}

/** The same for turns that earlier definitions tallied. Nothing new has happened, so no counter is told. */
export async function recount(workspace: Workspace, ids: string[]): Promise<void> {
  await retally(workspace, ids, new RollupChanges());
}

async function remove(workspace: Workspace, rows: TurnRow[], changes: RollupChanges): Promise<void> {
  const tags = new TagChanges();
  for (const row of rows) {
    const shard = workspace.shardOf(row.id);
    if (row.tally) changes.add(row.position, row.tally, -1);
    tags.set(shard, row, []);
  }
  await tags.write(workspace);
  await inChunks(
    rows.map(({ id }) => id),
    (ids) =>
      workspace.db
        .deleteFrom("toolsight_turns")
        .where("shard", "in", workspace.shardsOf(ids))
        .where("id", "in", ids)
        .execute(),
  );
}

/** Subtracts what each turn last added, and adds what it comes to now. */
async function retally(workspace: Workspace, ids: string[], changes: RollupChanges): Promise<void> {
  const tags = new TagChanges();
  const rows = await workspace.turns.load(ids);
  await workspace.prepareToJudge(rows);
  const workOut = async (part: TurnRow[]): Promise<StoredTurn[]> => {
    const stored: StoredTurn[] = [];
    for (const slice of slicesOf(part, JUDGED_AT_ONCE)) {
      const judged = await workspace.judge(slice);
      for (const each of judged) retallyOne(workspace, each, changes, tags);
      stored.push(...(await packTurns(workspace, judged)));
    }
    return stored;
  };

  await storeOverlapped(rows, workOut, (stored) => upsertTurns(workspace, stored));
  await changes.write(workspace.db);
  await tags.write(workspace);
}

function retallyOne(workspace: Workspace, judged: JudgedTurn, changes: RollupChanges, tags: TagChanges): void {
  const { row, turn, assessment } = judged;
  const { id, position, tally: former } = row;
  const tally = tallyTurn(turn, assessment);
  changes.replace(position, former, tally);
  if (row.audited && former) {
    changes.addAudited(position, auditedTally(former), -1);
    changes.addAudited(position, auditedTally(tally), 1);
  }

  const counted = advance([...(former ? asCounters(former) : []), ...(row.overcounted ?? [])], asCounters(tally));
  const overcounted = counted.overcounted.length > 0 ? counted.overcounted : undefined;
  announce(workspace, judged);
  Object.assign(row, { tally, definitions: DEFINITIONS, overcounted });
  tags.set(workspace.shardOf(id), row, tagsOf(turn, assessment));
  workspace.firstSeen.add(counted.firstSeen);
}

/** Writes turns as they stand, each with its tally. */
export async function storeTurns(workspace: Workspace, judged: JudgedTurn[]): Promise<void> {
  await upsertTurns(workspace, await packTurns(workspace, judged));
}

async function packTurns(workspace: Workspace, judged: JudgedTurn[]): Promise<StoredTurn[]> {
  const items = judged.map(({ row, turn, assessment }) => {
    const outcome = outcomeOf(assessment) ?? "";
    return { row, json: JSON.stringify(row), catalogues: turn.reach.atStart, first: turn.first, outcome };
  });
  return (await packRows(workspace.db, "turn", items)).map(({ row: { id, position }, first, outcome, body }) => {
    const { agent, probe = false } = first;
    return { shard: workspace.shardOf(id), id, position, agent, probe: Number(probe), outcome, body };
  });
}

function upsertTurns(workspace: Workspace, rows: StoredTurn[]): Promise<unknown[]> {
  return inChunks(rows, (chunk) =>
    workspace.db
      .insertInto("toolsight_turns")
      .values(chunk)
      .onConflict((conflict) =>
        conflict
          .columns(["shard", "id"])
          .doUpdateSet((eb) => ({ outcome: eb.ref("excluded.outcome"), body: eb.ref("excluded.body") })),
      )
      .execute(),
  );
}

/** Notes a labelled verdict that has changed. The row remembers it, so that it is told once whoever writes next. */
function announce({ verdicts }: Workspace, { row, turn, assessment: { label, verdict } }: JudgedTurn): void {
  const former = row.announced;
  row.announced = undefined;
  if (!label || !verdict) return;

  const { outcome, fates = [] } = verdict;
  const missing = fates.flatMap(({ met, tool }) => (met ? [] : toolId(tool))).sort();
  const unexpected = verdict.unexpected.map(toolId).sort();
  row.announced = JSON.stringify([outcome, label.source, missing, unexpected]);
  if (row.announced === former) return;

  const { agent, api, model, responseId, conversation, probe } = turn.first;
  const { traceId, spanId, traceFlags } = turn.exchanges.find((exchange) => exchange.traceId) ?? turn.first;
  const origin = { agent, api, model, responseId, conversation, probe, traceId, spanId, traceFlags };
  verdicts.push({
    ...origin,
    turn: row.id,
    outcome,
    label: { id: label.id, source: label.source },
    missing,
    unexpected,
  });
}
