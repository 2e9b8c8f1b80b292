import { describe, expect, it } from "vitest";
import { MIGRATIONS } from "../../migrations/index.js";
import { distributeTheRest, dropLocalRows, raiseFences } from "../../src/store/citus.js";
import { distribute } from "../../src/store/citus-distribute.js";
import { behindItsBack, fixture, releasedStore } from "../store/released.js";
import { newSight } from "../support/sight.js";
import { onCitus } from "../support/stores.js";
import { BM25, deferred, turn } from "../support/traffic.js";
import { localStore, localTables } from "./local.js";

const WHOLE = {
  report: JSON.parse(fixture("0.1.0-report.jsonl")),
  local: ["toolsight_migrations"],
  afterAnother: { turns: 3, label: "joined" },
  warnings: [],
};

async function open(store) {
  const sight = newSight({ store });
  const report = await sight.report();
  const { id } = await turn(sight, { tools: [BM25, deferred("fax")], searches: [["fax"]], calls: ["fax"] });
  const afterAnother = { label: (await sight.confirm(id)).status, turns: (await sight.report()).turns };
  return { report, local: await localTables(store), afterAnother, warnings: sight.warnings };
}

describe.runIf(await onCitus())("on Citus, a store that 0.1.0 wrote keeps its figures when it is", () => {
  it("carried over, and then distributed", async () => {
    const store = await releasedStore(await localStore());
    await newSight({ store }).ready();
    await distribute(store, 4);
    expect(await open(store)).toMatchObject(WHOLE);
  });

  it("distributed as it is", async () => {
    const store = await releasedStore(await localStore());
    expect((await distribute(store, 4)).moved).not.toContain("toolsight_former_exchanges");
    expect(await open(store)).toMatchObject(WHOLE);
  });

  it.each(MIGRATIONS.map(({ name }, index) => [name, index]))(
    "distributed at %s, and then migrated",
    async (_, last) => {
      const store = await releasedStore(await localStore());
      await behindItsBack(store, async (run, db, engine) => {
        for (const { name, up } of MIGRATIONS.slice(1, last + 1)) {
          await up(db, engine);
          await run(`insert into toolsight_migrations values ('${name}')`);
        }
        await raiseFences(db, 4);
        await dropLocalRows(db, await distributeTheRest(db));
      });
      expect(await open(store)).toMatchObject(WHOLE);
    },
  );
});
