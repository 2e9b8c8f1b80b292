import { describe, expect, it } from "vitest";
import { readStore } from "../../src/lab/input/store/open.js";
import { KEY } from "../../src/store/lookups.js";
import { behindItsBack, query } from "../store/released.js";
import { newSight } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { FORMATS, loadFixture } from "./fixtures.js";

const UNHASHED = "0005-upkeep";

async function tagsIn(store) {
  const rows = await query(
    store,
    "select cast(tag as text) as tag, position, shard, probe, turn_id, agent from toolsight_tags",
  );
  return rows.map((row) => Object.values(row).join(" ")).sort();
}

describe.each(STORES)("on $name, the tags", ({ create }) => {
  it.each(FORMATS)("of format %s are, once it is opened, those that a rebuild gives", async (format) => {
    const store = await create();
    const { now } = await loadFixture(format, store);
    const sight = newSight({ store, now: () => now });
    await sight.report();
    const migrated = await tagsIn(store);
    await sight.rebuild();
    expect(migrated).not.toEqual([]);
    expect(migrated).toEqual(await tagsIn(store));
  });

  it("are all hashed where they fill several pages, and share positions across them", async () => {
    const store = await create();
    await loadFixture(UNHASHED, store);
    const rows = Array.from({ length: 2500 }, (_, index) => ({
      tag: ["é😀\t'", "Z", "a"][index % 3],
      position: 2 ** 50 + (index % 2),
      shard: index % 16,
      probe: index % 2,
      turn_id: `turn-${index}`,
      agent: "support",
    }));
    await behindItsBack(store, async (run, db) => {
      await run("delete from toolsight_tags");
      await db.insertInto("toolsight_tags").values(rows).execute();
    });
    await newSight({ store }).report();
    const hashed = rows.map((row) => Object.values({ ...row, tag: KEY.tag(row.tag) }).join(" "));
    expect(await tagsIn(store)).toEqual(hashed.sort());
  });

  it("keep the lab from a store until they are hashed, since it would find no turn", async () => {
    const store = await create();
    await loadFixture(UNHASHED, store);
    const read = () => readStore({ store }, async () => "read");
    await expect(read()).rejects.toThrow("is of an earlier version: run toolsight report on it once");
    await newSight({ store }).report();
    expect(await read()).toBe("read");
  });
});
