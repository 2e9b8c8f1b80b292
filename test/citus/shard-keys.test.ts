// What Citus needs of the store, checked on plain PostgreSQL.
import { Client } from "pg";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { shardKeys } from "../../src/store/citus.js";
import { KEY_TYPES } from "../../src/store/citus-fence.js";
import { inspect } from "../../src/store/inspect.js";
import { TASKS } from "../../src/store/tasks.js";
import { newSight } from "../support/sight.js";
import { onCitus, POSTGRES_URL, STORES } from "../support/stores.js";
import { isRefused, joinsOf } from "./plans.js";
import { useEveryPart } from "./workload.js";

// The workload is long, and this is a limit for a hang.
vi.setConfig({ testTimeout: 600_000 });

async function newStore() {
  const store = await STORES[1].create();
  await newSight({ store }).ready();
  const client = new Client(store);
  await client.connect();
  onTestFinished(() => client.end());
  return { store, client, keys: await inspect(store, ({ db }) => shardKeys(db)) };
}

async function uniqueIndexes(client, keys) {
  const { rows } = await client.query(`
    select relname as table, indexrelid::regclass::text as name, array(
      select attname::text from pg_attribute where attrelid = indrelid and attnum = any(indkey[0:indnkeyatts - 1])
    ) as columns
    from pg_index join pg_class on pg_class.oid = indrelid
    where (indisunique or indisexclusion) and relnamespace = current_schema()::regnamespace`);
  return keys.flatMap(({ table, column }) =>
    rows.filter((row) => row.table === table).map(({ name, columns }) => ({ name, hasKey: columns.includes(column) })),
  );
}

describe.runIf(POSTGRES_URL && !(await onCitus()))("the store's", () => {
  it("tables each have a shard key, which is in every unique index", async () => {
    const { client, keys } = await newStore();
    const { rows } = await client.query("select tablename from pg_tables where schemaname = current_schema()");
    expect(rows.filter(({ tablename }) => !keys.some(({ table }) => table === tablename))).toEqual([
      { tablename: "toolsight_migrations" },
    ]);
    expect(keys.filter(({ type }) => !KEY_TYPES.includes(type))).toEqual([]);
    expect(keys).toContainEqual({ table: "toolsight_turns", column: "shard", type: "integer" });
    const foreign =
      "select conname from pg_constraint where contype = 'f' and connamespace = current_schema()::regnamespace";
    expect((await client.query(foreign)).rows).toEqual([]);

    await client.query("create unique index wrong on toolsight_turns (id) include (shard)");
    const lacking = (await uniqueIndexes(client, keys)).filter(({ hasKey }) => !hasKey);
    expect(lacking.map(({ name }) => name)).toEqual(["wrong"]);
  });

  it("statements, as they are sent, join tables only on their shard keys and change no key", async () => {
    const { store, client, keys } = await newStore();
    const query = vi.spyOn(Client.prototype, "query");
    const tasks = Object.entries(TASKS).map(([name, task]) => [name, vi.spyOn(task, "run")]);
    onTestFinished(() => void vi.restoreAllMocks());
    await useEveryPart(store);

    const sent = query.mock.calls.map(([text, values]) => (text.text ? text : { text, values }));
    const statements = [...new Map(sent.map((statement) => [statement.text, statement])).values()].filter(({ text }) =>
      /^\s*(?:select|insert|update|delete|with|merge)\b[^;]*toolsight_[^;]*$/i.test(text),
    );
    // The workload has to keep up with the store, or this proves little.
    expect(tasks.filter(([, run]) => run.mock.calls.length === 0).map(([name]) => name)).toEqual([]);
    expect(keys.filter(({ table }) => !statements.some(({ text }) => text.includes(table)))).toEqual([]);

    const joins = [];
    for (const statement of statements) joins.push(...(await joinsOf(client, statement, keys)));
    expect(joins).not.toEqual([]);
    expect(joins.filter(({ onKeys }) => !onKeys)).toEqual([]);
    expect(statements.filter((statement) => isRefused(statement, keys))).toEqual([]);
  });

  it("check of statements tells those that Citus runs from those that it refuses", async () => {
    const { client, keys } = await newStore();
    const [turns, tags] = ["toolsight_turns as a", "toolsight_tags as b"];
    const forms = [
      (on) => `select 1 from ${turns} join ${tags} on ${on}`,
      (on) => `select 1 from ${turns} where not exists (select from ${tags} where ${on})`,
      (on) => `select (select count(*) from ${tags} where ${on}) from ${turns}`,
      (on) => `delete from ${turns} using ${tags} where ${on}`,
    ];
    const conditions = [
      "a.id = b.turn_id and b.shard = a.shard",
      "a.id = b.turn_id",
      "a.id = b.agent or a.shard = b.shard",
    ];
    for (const form of forms) {
      const joins = [];
      for (const on of conditions) joins.push(...(await joinsOf(client, { text: form(on) }, keys)));
      expect(joins.map(({ onKeys }) => onKeys)).toEqual([true, false, false]);
    }
    const updates = ['"agent" = $1 where "shard" = $2', '"agent" = $1, "shard" = $2'];
    expect(updates.map((rest) => isRefused({ text: `update "toolsight_turns" set ${rest}` }, keys))).toEqual([
      false,
      true,
    ]);
  });
});

it.runIf(await onCitus())("every part of toolsight works on a distributed store", async () => {
  const store = await STORES[1].create();
  await useEveryPart(store);
  expect((await newSight({ store }).report()).turns).toBeGreaterThan(0);
});
