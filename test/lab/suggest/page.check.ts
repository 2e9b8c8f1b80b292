import { expect, it } from "vitest";
import { SqlStore } from "../../../src/store/sql-store.js";
import { world } from "../../page/world.js";
import { describeWithShared } from "../../support/shared.js";
import { STORES } from "../../support/stores.js";
import { BM25, conversation, deferred, search, use } from "../../support/traffic.js";
import { publicSet } from "../kit.js";

const TURNS = 40;

describeWithShared("data/combined", "a page's suggestion among 14,051 tools", () => {
  it.each(STORES)("on $name", { timeout: 1_800_000 }, async ({ name: database, create }) => {
    const { tools: all, requests } = await publicSet("combined");
    const tools = [
      BM25,
      ...all.map(({ name, description, input_schema }) => deferred(name, { description, input_schema })),
    ];
    const [{ name }, other] = all;
    const location = await create();
    const { sight } = world({ store: location });
    for (const { text } of requests.slice(0, TURNS)) {
      const { id } = await conversation(sight, { tools }).say(text, [...search([other.name], text), use(other.name)]);
      await sight.correct(id, { expected: [name] });
    }
    await sight.close();

    const store = new SqlStore(location);
    await store.open();
    for (const round of ["first", "second"]) {
      const cpu = process.cpuUsage();
      const { turns } = await store.run("suggestion", { name, probes: false });
      const { user, system } = process.cpuUsage(cpu);
      console.log(`${database}, ${round} time: ${Math.round((user + system) / 1000)} ms of CPU`);
      expect(turns).toBe(TURNS);
    }
    await store.close();
  });
});
