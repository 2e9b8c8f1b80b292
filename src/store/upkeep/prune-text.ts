import { flatMap } from "../../measure/collections.js";
import type { Workspace } from "../workspace.js";
import { advance, selectHorizons } from "./horizons.js";
import { BEFORE_ALL, type Keeper, oldestOf, step } from "./keeper.js";
import { idsOf } from "./removal.js";
import { removeReasons, replaceExchanges } from "./rewriting.js";
import { withoutText } from "./text.js";

const FACTS_PER_STEP = 500;

/** The horizon is also the place to go on from, so no fact is read twice. Returns how many lost their text. */
export async function pruneText(keeper: Keeper, cutoff: number): Promise<number> {
  let count = 0;
  while ((await keeper.transact("read", (workspace) => endOfStep(workspace, cutoff))) !== undefined) {
    count += await step(keeper, (workspace) => takeStep(workspace, cutoff));
  }
  return count;
}

/** A step takes all the facts of a position or none, and ends right after one. `undefined` if none is due. */
async function endOfStep(workspace: Workspace, cutoff: number): Promise<number | undefined> {
  const { text } = await selectHorizons(workspace.db);
  const pages = [];
  for (const table of ["toolsight_exchanges", "toolsight_labels"] as const) {
    pages.push(await oldestOf(table, [text, cutoff], FACTS_PER_STEP)(workspace, BEFORE_ALL));
  }
  const positions = pages.flat().map(({ position }) => position + 1);
  return positions
    .sort((a, b) => a - b)
    .slice(0, FACTS_PER_STEP)
    .at(-1);
}

async function takeStep(workspace: Workspace, cutoff: number): Promise<number> {
  const { db } = workspace;
  const [{ text: from }, to] = [await selectHorizons(db), await endOfStep(workspace, cutoff)];
  if (to === undefined) return 0;
  const due = async (table: "toolsight_exchanges" | "toolsight_labels"): Promise<string[]> =>
    idsOf(await db.selectFrom(table).select("id").where("position", ">=", from).where("position", "<", to).execute());

  const exchanges = await workspace.exchanges.load(await due("toolsight_exchanges"));
  const stripped = exchanges.map(withoutText).filter((exchange, index) => exchange !== exchanges[index]);
  await replaceExchanges(workspace, stripped);
  // A judge's reason quotes its turn, so it goes with the turn's text, however much later it was given.
  const turns = await workspace.turns.load(idsOf(stripped));
  const labels = new Set([...(await due("toolsight_labels")), ...flatMap(turns, (row) => row.labels)]);
  const reasons = await removeReasons(db, [...labels]);
  await advance(db, "text", to);
  return stripped.length + reasons;
}
