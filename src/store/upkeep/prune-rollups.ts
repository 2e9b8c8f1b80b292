import { sql } from "kysely";
import { positionAt, timeAt } from "../../measure/order.js";
import { DAY } from "../../measure/time.js";
import { foldJournal } from "../rollup-changes.js";
import { SECTION, selectCounts } from "../rollups.js";
import type { Db } from "../schema.js";
import { grainsOf } from "../sections.js";
import { advance, ONE_DAY, selectHorizons, startOfDay } from "./horizons.js";
import { type Keeper, type NextPage, step, sweep } from "./keeper.js";
import { deleteMembers } from "./removal.js";
import type { Pruned } from "./upkeep.js";

const ROWS_PER_STEP = 200;
/** One can be a megabyte. */
const CATALOGUES_PER_STEP = 50;

type Counts = Pick<Pruned, "rollups" | "catalogues">;

/** Deletes the figures from before `cutoff`, which is the start of a day, and all that only they needed. */
export async function pruneRollups(keeper: Keeper, cutoff: number): Promise<Counts> {
  const horizon = await keeper.transact("read", ({ db }) => newHorizon(db, cutoff));
  if (horizon !== undefined) {
    await step(keeper, async ({ db }) => {
      await foldJournal(db);
      await advance(db, "rollups", horizon);
    });
  }
  // A wrong clock may have left the horizon beyond exchanges that are still there.
  const before = await keeper.transact("read", async ({ db }) =>
    shortOfExchanges(db, Math.min(cutoff, (await selectHorizons(db)).rollups)),
  );

  const counts = { rollups: 0, catalogues: 0 };
  if (before === 0) return counts;
  await sweep(keeper, oldestDraws(before), deleteMembers);
  for (const section of Object.values(SECTION)) {
    for (const grain of grainsOf(section)) counts.rollups += await deleteBuckets(keeper, grain, section, before);
  }
  await sweep(keeper, unusedCatalogues(before), async ({ db }, ids) => {
    const limit = await shortOfExchanges(db, before);
    const due = db.deleteFrom("toolsight_uses").where("catalogue", "in", ids).where("position", "<", limit);
    const unused = (await due.returning("catalogue").execute()).map(({ catalogue }) => catalogue);
    if (unused.length > 0) await db.deleteFrom("toolsight_catalogues").where("id", "in", unused).execute();
    counts.catalogues += unused.length;
  });
  return counts;
}

/** An exchange that is still there cannot be read without its catalogue, and a label may yet change its turn. */
async function shortOfExchanges(db: Db, day: number): Promise<number> {
  const oldest = db.selectFrom("toolsight_exchanges").select("position").orderBy("position").limit(1);
  return Math.min(day, startOfDay((await oldest.executeTakeFirst())?.position ?? day));
}

async function newHorizon(db: Db, cutoff: number): Promise<number | undefined> {
  const { rollups, turns } = await selectHorizons(db);
  const limit = await shortOfExchanges(db, Math.min(cutoff, turns));
  const range = { from: timeAt(rollups), to: timeAt(limit) };
  const due = await selectCounts(db, { ...range, grain: DAY, section: SECTION.summary, names: ["exchanges", "turns"] });
  const last = due.at(-1);
  return last && positionAt(last.bucket) + ONE_DAY;
}

/** Returns how many rows went. */
async function deleteBuckets(keeper: Keeper, grain: number, section: number, before: number): Promise<number> {
  const kind = { grain: grain / 1000, section };
  for (let count = 0; ; ) {
    const page = await keeper.transact("read", ({ db }) =>
      db
        .selectFrom("toolsight_rollups")
        .select("bucket")
        .where((eb) => eb.and(kind))
        .where("bucket", "<", timeAt(before))
        .orderBy("bucket")
        .limit(ROWS_PER_STEP)
        .execute(),
    );
    const last = page.at(-1);
    if (!last) return count;
    const gone = await step(keeper, ({ db }) =>
      db
        .deleteFrom("toolsight_rollups")
        .where((eb) => eb.and(kind))
        .where("bucket", "<=", last.bucket)
        .returning("bucket")
        .execute(),
    );
    count += gone.length;
  }
}

/** This and the next need no cursor, since each step deletes its page. */
function oldestDraws(before: number): NextPage {
  return ({ db }) =>
    db
      .selectFrom("toolsight_members")
      .select(["turn_id as id", "position"])
      .where("stratum", "!=", sql.lit("known"))
      .where("position", "<", before)
      .limit(ROWS_PER_STEP)
      .execute();
}

function unusedCatalogues(before: number): NextPage {
  return async ({ db }) =>
    db
      .selectFrom("toolsight_uses")
      .select(["catalogue as id", "position"])
      .where("position", "<", await shortOfExchanges(db, before))
      .limit(CATALOGUES_PER_STEP)
      .execute();
}
