import { groupBy } from "../measure/collections.js";
import { type Label, turnsMeant } from "../measure/label.js";
import { insertReferences } from "./grouping.js";
import { type Db, inChunks, type LabelStateRow } from "./schema.js";
import type { Workspace } from "./workspace.js";

/** The ids of the labels that ever named one of these references. */
export async function labelsNaming(db: Db, references: Iterable<string>): Promise<string[]> {
  const rows = await inChunks(references, (chunk) =>
    db
      .selectFrom("toolsight_references")
      .select("target")
      .where("reference", "in", chunk)
      .where("kind", "=", "label")
      .execute(),
  );
  return [...new Set(rows.map(({ target }) => target))];
}

/** Returns the function that tells which turns each of `labels` may mean. */
export async function turnFinder(db: Db, labels: Label[]): Promise<(label: Label) => string[]> {
  const rows = await inChunks(new Set(labels.map(({ reference }) => reference)), (chunk) =>
    db
      .selectFrom("toolsight_references")
      .selectAll()
      .where("reference", "in", chunk)
      .where("kind", "!=", "label")
      .execute(),
  );
  const byReference = groupBy(rows, ({ reference }) => reference);
  return (label) => {
    const bearers = byReference.get(label.reference) ?? [];
    return turnsMeant(
      label,
      bearers.map(({ target, position, kind }) => ({ id: target, position, secondary: kind !== "turn" })),
    );
  };
}

/** Takes each label off its turn and puts it on the one that it means now. Returns the turns concerned. */
export async function join(workspace: Workspace, ids: string[]): Promise<string[]> {
  const { db, turns } = workspace;
  const former = await inChunks(ids, (chunk) =>
    db.deleteFrom("toolsight_label_states").where("id", "in", chunk).returning(["id", "turn_id"]).execute(),
  );
  const labels = await workspace.labels.load(ids);
  const turnsOf = await turnFinder(db, labels);
  const states = labels.map((label): LabelStateRow => {
    const [turn, other] = turnsOf(label);
    const status = turn === undefined ? "pending" : other === undefined ? "joined" : "ambiguous";
    const { id, reference, position } = label;
    return { id, reference, position, status, turn_id: status === "joined" ? (turn ?? "") : "" };
  });
  await inChunks(states, (chunk) => db.insertInto("toolsight_label_states").values(chunk).execute());
  await insertReferences(
    db,
    states.map(({ id, reference }) => ({ reference, kind: "label", target: id, position: 0 })),
  );

  const rows = await turns.load([...former, ...states].map((state) => state.turn_id));
  const rejoined = new Set(ids);
  for (const row of rows) row.labels = row.labels.filter((id) => !rejoined.has(id));
  for (const state of states) turns.get(state.turn_id)?.labels.push(state.id);
  return rows.map(({ id }) => id);
}
