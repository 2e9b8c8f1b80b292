import { isDeepStrictEqual } from "node:util";
import type { Label } from "../measure/label.js";
import { positionAt } from "../measure/order.js";
import { selectRevisions } from "./facts.js";
import { turnFinder } from "./joining.js";
import type { Workspace } from "./workspace.js";

/** Two labels that are closer than this may have overtaken each other on the way, so their clocks are believed. */
const OVERTAKING = positionAt(2000);

/**
 * Where a label that was given just now belongs: after the stored ones that it would replace, even if a faster clock
 * timed those.
 */
export async function positionOfNewest(workspace: Workspace, label: Label): Promise<number> {
  const latest = (await selectRevisions(workspace.db, [label.id])).get(label.id)?.at(-1);
  const meant = (await turnFinder(workspace, [label]))(label);
  const [turn] = meant.length === 1 ? await workspace.turns.load(meant) : [];
  const others = await workspace.labels.load(turn?.labels.filter((id) => id !== label.id) ?? []);
  const rivals = [...others.filter(({ source }) => source === label.source), ...(latest ? [latest] : [])];
  return rivals
    .filter(({ position }) => position > label.position + OVERTAKING)
    .map((rival) => rival.position + (isDeepStrictEqual(rival, { ...label, position: rival.position }) ? 0 : 1))
    .reduce((a, b) => Math.max(a, b), label.position);
}
