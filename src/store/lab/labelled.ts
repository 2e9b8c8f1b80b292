import { TAG } from "../../measure/tags.js";
import { OUTCOMES } from "../../measure/verdict.js";
import { type Turn, viewOf } from "../../measure/view.js";
import { KEY } from "../lookups.js";
import { positionsOf } from "../rollups.js";
import { inChunks } from "../schema.js";
import type { Selection } from "../store.js";
import type { Workspace } from "../workspace.js";

/** The newest turns that a known label decides. They are found by their tags, so no other turn is read. */
export async function selectLabelled(workspace: Workspace, selection: Selection, limit: number): Promise<Turn[]> {
  const [from, to] = positionsOf(selection);
  const tagged = await workspace.db
    .selectFrom("toolsight_tags as own")
    .select("turn_id")
    .where("tag", "in", OUTCOMES.map(TAG.outcome).map(KEY.tag))
    .where((eb) => eb.and({ probe: Number(selection.probes), agent: selection.agent }))
    .where("position", ">=", from)
    .where("position", "<", to)
    .where((eb) =>
      eb.not(
        eb.exists(
          eb
            .selectFrom("toolsight_tags as other")
            .select("other.tag")
            .where("other.tag", "=", KEY.tag(TAG.guessed))
            .whereRef("other.position", "=", "own.position")
            .whereRef("other.shard", "=", "own.shard")
            .whereRef("other.turn_id", "=", "own.turn_id"),
        ),
      ),
    )
    .orderBy("position", "desc")
    .orderBy("turn_id", "desc")
    .limit(limit)
    .execute();
  return inChunks(tagged, async (chunk) => {
    const part = workspace.fresh();
    const judged = await part.judge(await part.turns.load(chunk.map((row) => row.turn_id)));
    return judged.map(({ turn, assessment }) => viewOf(turn, assessment));
  });
}
