import { sql } from "kysely";
import { type Audit, type Kind, poolOf } from "../measure/audit.js";
import type { Draw, Sample } from "../measure/estimate.js";
import type { Tally } from "../measure/tally.js";
import { positionsOf, selectAuditedTotals } from "./rollups.js";
import { type Db, decode } from "./schema.js";
import type { Selection } from "./store.js";
import type { TurnRow, Workspace } from "./workspace.js";

export async function selectAudits(db: Db): Promise<Audit[]> {
  const rows = await db.selectFrom("toolsight_audits").select("body").orderBy("number").execute();
  return rows.map(({ body }) => decode<Audit>(body));
}

/** The drawn turns of a selection, answered or not, the earliest audit's first. A pruned one has no row. */
export async function selectDraws(
  workspace: Workspace,
  selection: Selection,
  loaded?: Audit[],
): Promise<(Draw & { position: number; row?: TurnRow })[]> {
  if (selection.probes) return [];
  const [from, to] = positionsOf(selection);
  const members = await workspace.db
    .selectFrom("toolsight_members")
    .select(["turn_id as id", "position", "agent", "audit", "stratum", "tally"])
    .where("stratum", "!=", sql.lit("known"))
    .where((eb) => eb.and({ agent: selection.agent }))
    .where("position", ">=", from)
    .where("position", "<", to)
    .orderBy("audit")
    .orderBy("turn_id")
    .$narrowType<{ stratum: Kind }>()
    .execute();
  if (members.length === 0) return [];
  const audits = loaded ?? (await selectAudits(workspace.db));
  await workspace.turns.load(members.map(({ id }) => id));
  return members.flatMap((member) => {
    const row = workspace.turns.get(member.id);
    const tally = member.tally ? decode<Tally>(member.tally) : row?.tally;
    return tally ? [{ row, tally, position: member.position, audit: member.audit, pool: poolOf(member, audits) }] : [];
  });
}

/** All that the `estimated` basis rests on. Its cost goes with the reviews, and not with the traffic. */
export async function selectSample(workspace: Workspace, selection: Selection): Promise<Sample> {
  const audits = selection.probes ? [] : await selectAudits(workspace.db);
  if (audits.length === 0) return { known: [], draws: [], inFull: false };
  const [from, to] = positionsOf(selection);
  const overlapping = audits.filter(
    ({ frame }) =>
      frame.from < to && frame.to > from && (frame.agent ?? selection.agent) === (selection.agent ?? frame.agent),
  );
  return {
    known: await selectAuditedTotals(workspace.db, selection),
    draws: await selectDraws(workspace, selection, audits),
    inFull: overlapping.every(({ threshold }) => threshold === 1),
  };
}
