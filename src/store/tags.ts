import { KEY } from "./lookups.js";
import { inChunks, type TagRow } from "./schema.js";
import type { TurnRow, Workspace } from "./workspace.js";

/** Gathers a transaction's changes to the index of tags. */
export class TagChanges {
  readonly #added: TagRow[] = [];
  readonly #gone: Omit<TagRow, "agent" | "probe">[] = [];

  /** Call it once the row has its tally. */
  set(shard: number, row: TurnRow, tags: string[]): void {
    const { id: turn_id, position, tags: former = [] } = row;
    const { agent = "", probe = false } = row.tally?.slice ?? {};
    for (const tag of former) if (!tags.includes(tag)) this.#gone.push({ tag: KEY.tag(tag), position, shard, turn_id });
    for (const tag of tags)
      if (!former.includes(tag))
        this.#added.push({ tag: KEY.tag(tag), position, shard, turn_id, agent, probe: Number(probe) });
    row.tags = tags.length > 0 ? tags : undefined;
  }

  async write({ db }: Workspace): Promise<void> {
    for (const key of this.#gone)
      await db
        .deleteFrom("toolsight_tags")
        .where((eb) => eb.and(key))
        .execute();
    await inChunks(this.#added, (chunk) => db.insertInto("toolsight_tags").values(chunk).execute());
  }
}
