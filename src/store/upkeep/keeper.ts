import { setTimeout as sleep } from "node:timers/promises";
import type { Positioned } from "../../measure/order.js";
import type { Database } from "../database.js";
import { rowsAfter, type TimedTable } from "../pages.js";
import type { Workspace } from "../workspace.js";

/** Longer than a waiting writer sleeps between its tries for the lock. */
const LEAST_PAUSE_MS = 20;

/** What upkeep needs of an open store. */
export interface Keeper {
  database: Database;
  /** Rejects once the store is closing. */
  transact: <T>(mode: "read" | "write", work: (workspace: Workspace) => Promise<T>) => Promise<T>;
}

/** One small write of many. It then rests for as long as it held the lock, so other writers get half the time. */
export async function step<T>({ transact }: Keeper, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  let began = 0;
  const result = await transact("write", (workspace) => {
    began = performance.now();
    return work(workspace);
  });
  await sleep(Math.max(LEAST_PAUSE_MS, performance.now() - began), undefined, { ref: false });
  return result;
}

/** Gives the rows that come after one. */
export type NextPage = (workspace: Workspace, after: Positioned) => Promise<Positioned[]>;

export const BEFORE_ALL: Positioned = { position: 0, id: "" };

/**
 * Finds rows a page at a time without the lock, and takes a step for each page. Another process may have dealt with
 * them meanwhile, so `work` is given only their ids.
 */
export async function sweep(
  keeper: Keeper,
  next: NextPage,
  work: (workspace: Workspace, ids: string[]) => Promise<void>,
): Promise<void> {
  for (let after: Positioned | undefined = BEFORE_ALL; after; ) {
    const from: Positioned = after;
    const page = await keeper.transact("read", (workspace) => next(workspace, from));
    if (page.length > 0) await step(keeper, (workspace) => work(workspace, [...new Set(page.map(({ id }) => id))]));
    after = page.at(-1);
  }
}

/** Pages through a table, oldest first, up to but without the position `to`. */
export function oldestOf(table: TimedTable, [from, to]: [number, number], size: number): NextPage {
  return ({ db }, after) =>
    rowsAfter(db, table, after.position < from ? { position: from, id: "" } : after, to)
      .limit(size)
      .execute();
}
