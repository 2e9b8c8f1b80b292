import { isDefined } from "../measure/collections.js";
import { type Label, turnsMeant } from "../measure/label.js";
import { selectLookups, targetsOf } from "./lookups.js";
import { type Db, inChunks, type LabelStateRow } from "./schema.js";
import type { TurnRow, Workspace } from "./workspace.js";

/** The ids of the standing labels that name one of these references. */
export async function labelsNaming(db: Db, references: Iterable<string>): Promise<string[]> {
  const rows = await inChunks(references, (chunk) =>
    db.selectFrom("toolsight_label_states").select("id").where("reference", "in", chunk).execute(),
  );
  return rows.map(({ id }) => id);
}

/** Returns the function that gives the turns which bear one of `references`. */
export async function turnsNamedBy(
  workspace: Workspace,
  references: string[],
): Promise<(reference: string) => TurnRow[]> {
  const { db, placements, turns } = workspace;
  const found = await selectLookups(db, "reference", references);
  await workspace.turnsOf([...references, ...targetsOf(found)]);
  return (reference) => {
    const exchanges = [reference, ...(found.get(reference) ?? []).map(({ target }) => target)];
    const ids = new Set(exchanges.map((id) => placements.get(id)?.turn_id ?? ""));
    return [...ids].map((id) => turns.get(id)).filter(isDefined);
  };
}

/** Returns the function that tells which turns each of `labels` may mean. */
export async function turnFinder(workspace: Workspace, labels: Label[]): Promise<(label: Label) => string[]> {
  const named = await turnsNamedBy(
    workspace,
    labels.map(({ reference }) => reference),
  );
  return (label) =>
    turnsMeant(
      label,
      named(label.reference).map(({ id, position, secondary = false }) => ({ id, position, secondary })),
    );
}

/** Takes each label off its turn and puts it on the one that it means now. Returns the turns concerned. */
export async function join(workspace: Workspace, ids: string[]): Promise<string[]> {
  const { db, turns } = workspace;
  const former = await inChunks(ids, (chunk) =>
    db.deleteFrom("toolsight_label_states").where("id", "in", chunk).returning(["id", "turn_id"]).execute(),
  );
  const labels = await workspace.labels.load(ids);
  const turnsOf = await turnFinder(workspace, labels);
  const states = labels.map((label): LabelStateRow => {
    const [turn, other] = turnsOf(label);
    const status = turn === undefined ? "pending" : other === undefined ? "joined" : "ambiguous";
    const { id, reference, position } = label;
    return { id, reference, position, status, turn_id: status === "joined" ? (turn ?? "") : "" };
  });
  await inChunks(states, (chunk) => db.insertInto("toolsight_label_states").values(chunk).execute());

  const rows = await turns.load([...former, ...states].map((state) => state.turn_id));
  const rejoined = new Set(ids);
  for (const row of rows) row.labels = row.labels.filter((id) => !rejoined.has(id));
  for (const state of states) turns.get(state.turn_id)?.labels.push(state.id);
  return rows.map(({ id }) => id);
}
