import { sql } from "kysely";
import type { Assessment } from "../../measure/assessment.js";
import { isDefined, uniqueBy } from "../../measure/collections.js";
import { awaitsAnswer } from "../../measure/estimate.js";
import { expectationOf } from "../../measure/expectation.js";
import { byPrecedence, isKnown } from "../../measure/label.js";
import { byPosition } from "../../measure/order.js";
import { toolId } from "../../measure/tool.js";
import type { Fate, Lookalike } from "../../measure/verdict.js";
import { type Turn, type TurnLabel, viewLabel } from "../../measure/view.js";
import type { JudgedTurn, TurnRow, Workspace } from "../workspace.js";
import { selectDescriptions } from "./descriptions.js";
import { turnsBearing } from "./listing.js";
import { shownTurn } from "./shown.js";

const MOST_FOLLOWERS = 5;
const UNASSESSED: Assessment = { evidence: "none", abandoned: false };

export interface DetailedLabel extends TurnLabel {
  confirmed?: true;
  wrongArguments?: true;
}

/** All that the page shows of one turn. Tools go by their ids. */
export interface TurnDetail {
  turn: Turn;
  /** Every standing label, in order of rank. `turn.label` is the one that decides. */
  labels: DetailedLabel[];
  /** What became of each need. Empty unless a label says what was needed. */
  fates: Fate[];
  unexpected: string[];
  lookalike?: Lookalike;
  /** Of the tools that were found, called or needed. */
  descriptions: Map<string, string>;
  /** Of the tools that were called or needed: those that took no search, and those that do not exist. */
  atHand: string[];
  absent: string[];
  hiddenCatalogue: boolean;
  /** An audit drew it, and it awaits its review. */
  drawn: boolean;
  before?: Turn;
  after: Turn[];
  parent?: Turn;
}

export interface DetailRequest {
  id: string;
  /** If an audit awaits its review, it is shown as if nothing had been guessed. */
  forReview?: boolean;
}

export async function turnDetail(workspace: Workspace, request: DetailRequest): Promise<TurnDetail | undefined> {
  const [judged] = await workspace.judge(await workspace.turns.load([request.id]));
  if (!judged) return undefined;
  const { row, turn } = judged;
  const drawn = await awaitsAudit(workspace, row);
  const blind = drawn && request.forReview === true;
  const guessed = judged.assessment.label !== undefined && !isKnown(judged.assessment.label.source);
  const assessment = blind && guessed ? UNASSESSED : judged.assessment;
  const { fates = [], unexpected = [] } = (assessment.label && assessment.verdict) ?? {};

  const central = [...turn.called, ...fates.flatMap(({ need }) => need)];
  const entries = [...central, ...turn.reach.retrieved].map((tool) => turn.reach.entry(toolId(tool))).filter(isDefined);
  const descriptions = await selectDescriptions(workspace.db, entries);
  return {
    turn: shownTurn({ turn, assessment }),
    labels: labelsOf(workspace, judged).filter(({ source }) => !blind || isKnown(source)),
    fates,
    unexpected: unexpected.map(toolId),
    lookalike: assessment.verdict?.lookalike,
    descriptions: new Map(entries.map((entry) => [toolId(entry), descriptions.get(entry.hash) ?? ""])),
    atHand: central.filter((tool) => turn.reach.standing(tool).atHand).map(toolId),
    absent: central.filter((tool) => !turn.reach.standing(tool).inCatalogue).map(toolId),
    hiddenCatalogue: turn.reach.hiddenCatalogue,
    drawn,
    ...(await neighboursOf(workspace, judged)),
  };
}

async function awaitsAudit(workspace: Workspace, { id, tally }: TurnRow): Promise<boolean> {
  if (!tally || !awaitsAnswer(tally)) return false;
  const member = await workspace.db
    .selectFrom("toolsight_members")
    .select("audit")
    .where((eb) => eb.and({ shard: workspace.shardOf(id), turn_id: id }))
    .where("stratum", "!=", sql.lit("known"))
    .executeTakeFirst();
  return member !== undefined;
}

function labelsOf(workspace: Workspace, { row, turn, assessment }: JudgedTurn): DetailedLabel[] {
  const stored = row.labels.map((id) => workspace.labels.get(id));
  const all = [...stored, assessment.label, ...(assessment.guesses ?? []).map(({ label }) => label)].filter(isDefined);
  return uniqueBy(all, ({ id }) => id)
    .sort(byPrecedence)
    .flatMap((label) => {
      const view = viewLabel({ label, expectation: expectationOf(turn, label) });
      return view ? { ...view, confirmed: label.confirmed, wrongArguments: label.wrongArguments } : [];
    });
}

async function neighboursOf(
  workspace: Workspace,
  { row, turn }: JudgedTurn,
): Promise<Pick<TurnDetail, "before" | "after" | "parent">> {
  const { placements, turns } = workspace;
  const viewsOf = async (rows: TurnRow[]): Promise<Turn[]> => (await workspace.judge(rows)).map(shownTurn);
  const [own] = await placements.load([row.id]);
  const [previous] = await placements.load([own?.previous_id ?? ""]);
  const [before] = await viewsOf(await turns.load([previous?.turn_id ?? ""]));
  const [parent] = await viewsOf(await turnsBearing(workspace, turn.first.parent ?? "", 1));
  const followers = (await workspace.followers([row]))(row).sort(byPosition);
  return { before, parent, after: await viewsOf(followers.slice(0, MOST_FOLLOWERS)) };
}
