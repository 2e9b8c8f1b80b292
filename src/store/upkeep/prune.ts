import { positionAt, timeAt } from "../../measure/order.js";
import { InvalidInputError } from "../../support/errors.js";
import { periodsOf } from "../../support/retention.js";
import { isoAt, selectHorizons, startOfDay } from "./horizons.js";
import type { Keeper } from "./keeper.js";
import { pruneRollups } from "./prune-rollups.js";
import { pruneText } from "./prune-text.js";
import { pruneTurns } from "./prune-turns.js";
import type { Pruned, PruneRequest } from "./upkeep.js";
import { emptyLog, overwriteDeleted, wipe } from "./wipe.js";

const NOTHING = { texts: 0, turns: 0, exchanges: 0, labels: 0, rollups: 0, catalogues: 0 };

export async function prune(keeper: Keeper, { retention = {}, compact, now }: PruneRequest): Promise<Pruned> {
  const { text, turns, rollups } = periodsOf(retention);
  if (text === undefined && turns === undefined) {
    throw new InvalidInputError("invalid retention: say how long to keep text, turns or both, such as 30d");
  }
  const ago = (period: number): number => (period < timeAt(now) ? now - positionAt(period) : 0);
  const { database } = keeper;
  await overwriteDeleted(database);
  const counts = {
    ...NOTHING,
    // Turns first, so that no text is taken out of one that is about to go.
    ...(turns !== undefined && (await pruneTurns(keeper, startOfDay(ago(turns))))),
    ...(text !== undefined && { texts: await pruneText(keeper, ago(text)) }),
    ...(rollups !== undefined && (await pruneRollups(keeper, startOfDay(ago(rollups))))),
  };
  const wiped = compact && (await wipe(database));
  if (!compact && Object.values(counts).some((count) => count > 0)) await emptyLog(database);

  const horizons = await keeper.transact("read", ({ db }) => selectHorizons(db));
  const timeOf = (position: number): string | null => (position > 0 ? isoAt(position) : null);
  const before = { text: timeOf(horizons.text), turns: timeOf(horizons.turns), rollups: timeOf(horizons.rollups) };
  return { ...counts, before, wiped };
}
