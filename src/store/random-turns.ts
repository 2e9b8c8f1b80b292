import { randomInt } from "node:crypto";
import { groupBy, sum } from "../measure/collections.js";
import { isReviewed } from "../measure/estimate.js";
import { positionAt } from "../measure/order.js";
import { PACKED, unpackRows } from "./bodies.js";
import { GRAINS, positionsOf, SECTION, selectCounts } from "./rollups.js";
import { type Db } from "./schema.js";
import type { Selection } from "./store.js";
import { keptPart } from "./upkeep/range.js";
import type { TurnRow } from "./workspace.js";

/** A stretch of time and how many turns it holds. What is in it is read when a draw first lands there. */
interface Bucket {
  from: number;
  to: number;
  left: number;
  parts?: Bucket[];
  turns?: Pick<TurnRow, "id" | "position">[];
}

/**
 * The ids of a selection's turns in random order, each as likely as any other. A draw goes down the rollups from day
 * to hour to minutes, so its cost does not grow with the store. `reviewed`: only turns that a reviewer has labelled.
 */
export async function* randomTurns(db: Db, selection: Selection, reviewed: boolean): AsyncGenerator<string> {
  const [from, to] = positionsOf(await keptPart(db, selection));
  const slice = { probe: Number(selection.probes), agent: selection.agent };
  const counted = reviewed
    ? { names: ["labelSource"] as const, tail: (source: string) => source === "reviewer" }
    : { names: ["turns"] as const };

  const partsOf = async (whole: Pick<Bucket, "from" | "to">, grain: number): Promise<Bucket[]> => {
    const range = { from: whole.from, to: whole.to };
    const totals = await selectCounts(db, { ...selection, ...range, ...counted, grain, section: SECTION.summary });
    return [...groupBy(totals, ({ bucket }) => bucket)].map(([bucket, own]) => ({
      from: bucket,
      to: bucket + grain,
      left: sum(own.map(({ value }) => value)),
    }));
  };
  const turnsOf = async (bucket: Bucket): Promise<Pick<TurnRow, "id" | "position">[]> => {
    const turns = db
      .selectFrom("toolsight_turns")
      .where((eb) => eb.and(slice))
      .where("position", ">=", positionAt(bucket.from))
      .where("position", "<", positionAt(bucket.to));
    if (!reviewed) return turns.select(["id", "position"]).execute();
    const rows = await turns.select(PACKED).where("outcome", "!=", "").execute();
    return (await unpackRows<TurnRow>(db, rows)).filter(isReviewed);
  };
  const overlaps = (bucket: Bucket): boolean => positionAt(bucket.from) < to && positionAt(bucket.to) > from;

  /** A draw that lands outside the selection is void, which keeps the chances even at its ends. */
  const draw = async (buckets: Bucket[], [grain, ...finer]: number[]): Promise<string | undefined> => {
    const bucket = takeFrom(buckets);
    if (!bucket || !overlaps(bucket)) return undefined;
    if (grain !== undefined) return draw((bucket.parts ??= await partsOf(bucket, grain)), finer);
    const turns = (bucket.turns ??= await turnsOf(bucket));
    const [turn] = turns.splice(randomInt(Math.max(1, turns.length)), 1);
    return turn && turn.position >= from && turn.position < to ? turn.id : undefined;
  };

  const [coarsest = 0, ...finer] = GRAINS;
  const days = (await partsOf({ from: 0, to: Number.MAX_SAFE_INTEGER }, coarsest)).filter(overlaps);
  while (days.some(({ left }) => left > 0)) {
    const id = await draw(days, finer);
    if (id !== undefined) yield id;
  }
}

/** Picks a bucket by how many turns it has left, and counts one of them as taken. */
function takeFrom(buckets: Bucket[]): Bucket | undefined {
  let lot = randomInt(Math.max(1, sum(buckets.map(({ left }) => left))));
  const bucket = buckets.find(({ left }) => (lot -= left) < 0);
  if (bucket) bucket.left--;
  return bucket;
}
