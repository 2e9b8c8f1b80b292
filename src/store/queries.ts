import { type SelectQueryBuilder, sql } from "kysely";
import type { Catalogue } from "../measure/catalogue.js";
import { DEFAULT_PRECISION } from "../measure/estimate.js";
import { buildReport, type Report, type ReportInput } from "../measure/report.js";
import { viewOf } from "../measure/view.js";
import { InvalidInputError } from "../support/errors.js";
import type { Overview } from "../watch/overview.js";
import { unpackRows } from "./bodies.js";
import { positionsOf, selectFaultTotals, selectTotals } from "./rollups.js";
import { selectSample } from "./samples.js";
import { type Db, type Tables } from "./schema.js";
import { selectSearchFaults } from "./search-faults.js";
import type { ReportSelection, Selection, TurnPage, TurnSelection } from "./store.js";
import { newestTurns } from "./turn-rows.js";
import { answerable } from "./upkeep/range.js";
import type { TurnRow, Workspace } from "./workspace.js";

const UNJOINED_LISTED = 100;
/** How far back from an agent's latest turn to look for one with tools. */
const TURNS_SEARCHED = 20;

export async function selectTurns(workspace: Workspace, selection: TurnSelection): Promise<TurnPage> {
  const { limit, cursor, outcome } = selection;
  let query = newestTurns(workspace.db, selection).limit(limit + 1);
  if (outcome !== undefined) query = query.where("outcome", "=", outcome);
  if (cursor !== undefined) {
    const [, position, id = ""] = /^(\d{1,16}) (\P{Cc}+)$/u.exec(Buffer.from(cursor, "base64url").toString()) ?? [];
    if (position === undefined) throw new InvalidInputError("cursor: not a `next` that turns() gave");
    query = query
      .where("position", "<=", Number(position))
      .where((eb) => eb("position", "<", Number(position)).or("id", "<", id));
  }
  const rows = await unpackRows<TurnRow>(workspace.db, await query.execute());
  const items = (await workspace.judge(rows.slice(0, limit))).map(({ turn, assessment }) => viewOf(turn, assessment));
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return last ? { items, next: Buffer.from(`${last.position} ${last.id}`).toString("base64url") } : { items };
}

export async function selectReport(workspace: Workspace, asked: ReportSelection, top: number): Promise<Report> {
  const { range, pruned } = await answerable(workspace.db, asked);
  const selection = { ...asked, ...range };
  const totals = [
    ...(await selectTotals(workspace.db, selection, true)),
    ...(await selectFaultTotals(workspace.db, selection)),
  ];
  const agents = new Set(
    totals.flatMap(({ name, agent, catalogue }) => (name === "turns" && catalogue ? [agent] : [])),
  );
  const latest: ReportInput["latest"] = [];
  for (const agent of [...agents].sort().slice(0, top)) {
    const found = await latestCatalogue(workspace, { ...selection, agent });
    if (found) latest.push({ agent, ...found });
  }
  const labels = await selectUnjoined(workspace.db, selection);
  const faults = await selectSearchFaults(workspace, selection, totals);
  const sample = await selectSample(workspace, selection);
  const { precision = DEFAULT_PRECISION } = selection;
  return buildReport({ totals, latest, labels, faults, sample, precision, top, pruned });
}

export async function selectUnjoined(db: Db, range: Pick<Selection, "from" | "to">): Promise<Report["labels"]> {
  const unjoined = await unjoinedLabels(db, range)
    .select(["id", "reference", "status"])
    .orderBy("position", "desc")
    .orderBy("id")
    .limit(UNJOINED_LISTED)
    .$narrowType<{ status: "pending" | "ambiguous" }>()
    .execute();
  return { ...(await countUnjoined(db, range)), unjoined: unjoined.map((row) => ({ ...row })) };
}

export async function latestCatalogue(
  workspace: Workspace,
  selection: Selection,
): Promise<{ version: string; catalogues: Catalogue[] } | undefined> {
  const rows = await newestTurns(workspace.db, selection).limit(TURNS_SEARCHED).execute();
  const row = (await unpackRows<TurnRow>(workspace.db, rows)).find(({ tally }) => tally?.slice.catalogue);
  if (!row) return undefined;
  const { first, reach } = (await workspace.assembler([row]))(row);
  return { version: first.version ?? "", catalogues: reach.atStart };
}

/** A label with no turn has no agent, and no time but its own. */
function unjoinedLabels(
  db: Db,
  range: Pick<Selection, "from" | "to">,
): SelectQueryBuilder<Tables, "toolsight_label_states", object> {
  const [from, to] = positionsOf(range);
  return db
    .selectFrom("toolsight_label_states")
    .where("turn_id", "=", sql.lit(""))
    .where("position", ">=", from)
    .where("position", "<", to);
}

export async function countUnjoined(
  db: Db,
  range: Pick<Selection, "from" | "to">,
): Promise<Overview["unjoinedLabels"]> {
  const rows = await unjoinedLabels(db, range)
    .select((eb) => ["status", eb.fn.countAll<number>().as("labels")])
    .groupBy("status")
    .execute();
  const count = (status: string): number => rows.find((row) => row.status === status)?.labels ?? 0;
  return { pending: count("pending"), ambiguous: count("ambiguous") };
}
