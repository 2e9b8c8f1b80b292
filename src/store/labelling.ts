import { isDeepStrictEqual } from "node:util";
import { expectationOf } from "../measure/expectation.js";
import { turnInferred } from "../measure/inference.js";
import { isWithdrawal, type Label } from "../measure/label.js";
import { toolId } from "../measure/tool.js";
import { deriveFromLabels } from "./derive.js";
import { insertRevision, selectRevisions } from "./facts.js";
import { turnFinder } from "./joining.js";
import { positionOfNewest } from "./label-order.js";
import type { LabelResult, NewLabel, Receipt, WithdrawalReceipt, Written } from "./store.js";
import { admitLabel } from "./upkeep/admission.js";
import type { Workspace } from "./workspace.js";

const MAX_CANDIDATES = 50;

/** A label that has been stored, and is yet to be put on its turn. It is absent if the store turned it away. */
interface Recorded {
  id: string;
  label?: Label;
  fresh: boolean;
}

export async function addLabel(workspace: Workspace, input: NewLabel): Promise<Written<Receipt>> {
  return workspace.written((await add(workspace, input, "last")).receipt);
}

/** A file that is imported again must not undo a later change, so here any earlier revision can be repeated. */
export async function addLabels(workspace: Workspace, inputs: NewLabel[]): Promise<Written<LabelResult[]>> {
  const results: LabelResult[] = [];
  for (const input of inputs) results.push(await add(workspace, input, "any"));
  return workspace.written(results);
}

/** For labels that were sent side by side, so that none is meant to come after another. Each turn is judged once. */
export async function addLabelsTogether(workspace: Workspace, inputs: NewLabel[]): Promise<Written<Receipt[]>> {
  const all: Recorded[] = [];
  for (const input of inputs) all.push(await record(workspace, input, "last"));
  await derive(workspace, all);
  const receipts: Receipt[] = [];
  for (const recorded of all) receipts.push(await receiptOf(workspace, recorded));
  return workspace.written(receipts);
}

async function add(workspace: Workspace, input: NewLabel, retries: "last" | "any"): Promise<LabelResult> {
  const recorded = await record(workspace, input, retries);
  await derive(workspace, [recorded]);
  return { receipt: await receiptOf(workspace, recorded), fresh: recorded.fresh };
}

async function record(workspace: Workspace, given: NewLabel, retries: "last" | "any"): Promise<Recorded> {
  const input = await admitLabel(workspace, given);
  if (!input) return { id: given.id, fresh: false };
  const { id, reference, source, claim, reason, mayBeRetry } = input;
  let label: Label = { id, position: input.position, reference, source, ...claim, ...(reason && { reason }) };
  let isNewest = input.untimed;
  if (mayBeRetry) {
    const revisions = (await selectRevisions(workspace.db, [id])).get(id) ?? [];
    const earlier = revisions.filter((revision) => !isWithdrawal(revision));
    const repeated = earlier
      .slice(retries === "last" ? -1 : 0)
      .findLast((revision) => isDeepStrictEqual(revision, { ...label, position: revision.position }));
    // A retry is the fact that is already there. A label that its own withdrawal overtook goes before that.
    const position = repeated?.position ?? (earlier.length > 0 ? undefined : revisions[0]?.position);
    label = { ...label, position: position ?? Math.max(label.position, (revisions.at(-1)?.position ?? 0) + 1) };
    isNewest &&= position === undefined;
  }
  if (isNewest) label = { ...label, position: await positionOfNewest(workspace, label) };
  const fresh = await insertRevision(workspace.db, label);
  workspace.labels.forget(id);
  return { id, label, fresh };
}

function derive(workspace: Workspace, all: Recorded[]): Promise<void> {
  return deriveFromLabels(workspace, [...new Set(all.flatMap(({ label }) => label?.id ?? []))]);
}

async function receiptOf(workspace: Workspace, { id, label }: Recorded): Promise<Receipt> {
  if (!label) return { id, status: "pending", discarded: true };
  const standing = workspace.labels.get(id);
  const since = standing?.reference === label.reference ? standing.since : undefined;
  return { ...(await receiptFor(workspace, { ...label, since })), ...(!standing && { withdrawn: true }) };
}

export async function withdrawLabel(
  workspace: Workspace,
  id: string,
  now: number,
): Promise<Written<WithdrawalReceipt>> {
  const revisions = (await selectRevisions(workspace.db, [id])).get(id) ?? [];
  const last = revisions.at(-1);
  if (!last || !isWithdrawal(last)) {
    // Never before the label, whatever the two clocks said.
    await insertRevision(workspace.db, { id, position: Math.max(now, last?.position ?? 0), withdrawn: true });
  }
  // An inferred label has no revision of its own, so its turn shows that the id is no stranger.
  const [inferredFor] = await workspace.turns.load([turnInferred(id) ?? ""]);
  const status = !inferredFor && revisions.every(isWithdrawal) ? "pending" : "withdrawn";
  await deriveFromLabels(workspace, [id]);
  return workspace.written({ id, status });
}

async function receiptFor(workspace: Workspace, label: Label): Promise<Receipt> {
  const { id } = label;
  const meant = (await turnFinder(workspace, [label]))(label);
  if (meant.length > 1) return { id, status: "ambiguous", candidates: meant.slice(-MAX_CANDIDATES) };
  const [row] = await workspace.turns.load(meant);
  if (!row) return { id, status: "pending" };

  const turn = (await workspace.assembler([row]))(row);
  const { candidates, resolved, needs = [] } = expectationOf(turn, label);
  if (candidates.length > 0) {
    return { id, status: "ambiguous", turn: row.id, candidates: [...new Set(candidates)].slice(0, MAX_CANDIDATES) };
  }
  const absent = needs.flat().filter((tool) => !turn.reach.standing(tool).inCatalogue);
  return {
    id,
    status: "joined",
    turn: row.id,
    ...((turn.partial || turn.forced) && { unscored: turn.partial ? "partial" : "forced" }),
    ...(resolved.length > 0 && { resolved: Object.fromEntries(resolved) }),
    ...(absent.length > 0 && { notInCatalogue: absent.map(toolId) }),
  };
}
