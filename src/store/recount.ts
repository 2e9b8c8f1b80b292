import { DEFINITIONS, isStale } from "../measure/tally.js";
import { DAY } from "../measure/time.js";
import { unpackRows } from "./bodies.js";
import { recount } from "./derive.js";
import { rowsBefore } from "./pages.js";
import { positionsOf, SECTION, selectCounts } from "./rollups.js";
import type { Db } from "./schema.js";
import type { TurnRow, Workspace } from "./workspace.js";

/** Few enough that other writers do not wait long for the lock. */
const TURNS_PER_WRITE = 200;

type Transact = <T>(mode: "read" | "write", work: (workspace: Workspace) => Promise<T>) => Promise<T>;

/**
 * Tallies anew the turns that earlier definitions tallied, newest first, and yields after each small step. The rollups
 * say which days hold any, so it can stop anywhere, and any number of processes can run it at once.
 */
export async function* recountStaleTurns(transact: Transact): AsyncGenerator<void> {
  for (const day of await transact("read", ({ db }) => staleDays(db))) {
    const [from, to] = positionsOf({ from: day, to: day + DAY });
    let last: Pick<TurnRow, "position" | "id"> | undefined = { position: to, id: "" };
    while (last) {
      const before = last;
      const rows: TurnRow[] = await transact("read", async ({ db }) =>
        unpackRows<TurnRow>(db, await rowsBefore(db, "toolsight_turns", before, { from, size: TURNS_PER_WRITE })),
      );
      const stale = rows.filter(({ definitions = 0 }) => definitions < DEFINITIONS).map(({ id }) => id);
      if (stale.length > 0) await transact("write", (workspace) => recount(workspace, stale));
      last = rows.at(TURNS_PER_WRITE - 1);
      yield;
    }
  }
}

async function staleDays(db: Db): Promise<number[]> {
  const stale = await selectCounts(db, { grain: DAY, section: SECTION.summary, names: ["turns"], tail: isStale });
  return [...new Set(stale.map(({ bucket }) => bucket))].reverse();
}
