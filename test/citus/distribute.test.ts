import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { Client } from "pg";
import { describe, expect, it, onTestFinished } from "vitest";
import { createTable } from "../../migrations/create-table.js";
import { MIGRATIONS } from "../../migrations/index.js";
import { distribute } from "../../src/store/citus-distribute.js";
import { fenceOf, KEY_TYPES } from "../../src/store/citus-fence.js";
import { Database } from "../../src/store/database.js";
import { postgresEngine } from "../../src/store/postgres.js";
import { run } from "../support/command.js";
import { newSight } from "../support/sight.js";
import { onCitus, POSTGRES_URL, queryPostgres } from "../support/stores.js";
import { BM25, deferred, turn } from "../support/traffic.js";
import { localStore, localTables, TABLES } from "./local.js";

const CITUS = await onCitus();
const tools = [BM25, deferred("send"), deferred("draft")];

async function addTurns(sight, count) {
  for (let index = 0; index < count; index++) {
    const { id } = await turn(sight, { tools, searches: [["send"]], calls: ["send"] });
    if (index % 4 === 0) await sight.correct(id, { expected: ["draft"] });
  }
  await sight.flush();
}

async function workerUrls(store) {
  const nodes = await queryPostgres(store, "select nodename, nodeport from pg_dist_node where groupid <> 0");
  return nodes.map(({ nodename, nodeport }) => Object.assign(new URL(store), { host: `${nodename}:${nodeport}` }).href);
}

describe("toolsight distribute", () => {
  it("says that a file cannot be distributed", async () => {
    expect(await run(["distribute", "--store", "toolsight.db"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("expected the postgres:// URL of a Citus coordinator"),
    });
  });

  it.runIf(POSTGRES_URL && !CITUS)("says that a server has no Citus, and makes no table there", async () => {
    const store = await localStore();
    expect(await run(["distribute"], { env: { TOOLSIGHT_STORE: store } })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/cannot distribute the store postgres:.*(no Citus extension|not enabled)/),
    });
    expect(await queryPostgres(store, TABLES)).toEqual([]);
  });
});

describe.runIf(POSTGRES_URL)("a restored dump of a distributed store", () => {
  /** Simulated: pg_dump gives every table as a local one, the fences too. */
  async function restored() {
    const store = await localStore();
    for (const type of KEY_TYPES) {
      const fence = fenceOf(type);
      await queryPostgres(store, `create table ${fence} as select 1::${type} as key, 7::bigint as writes`);
    }
    const sight = newSight({ store });
    await addTurns(sight, 3);
    return { store, sight };
  }

  it("is migrated, written and read as any other store", async () => {
    const { sight } = await restored();
    expect([(await sight.report()).turns, sight.warnings]).toEqual([3, []]);
  });

  it.runIf(CITUS)("can be distributed again", async () => {
    const { store, sight } = await restored();
    expect(await distribute(store, 4)).toMatchObject({ shards: 4 });
    expect([(await sight.report()).turns, await localTables(store)]).toEqual([3, ["toolsight_migrations"]]);
  });
});

describe.runIf(CITUS)("on Citus, distributing", () => {
  it("keeps what a store holds, under a process that goes on writing, and can be repeated", async () => {
    const store = await localStore();
    const sight = newSight({ store });
    await addTurns(sight, 40);
    const before = [await sight.report(), await sight.turns()];

    const first = await run(["distribute", "--store", store, "--shards", "6"]);
    expect(first).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Distributed \d+ tables .* 6 shards each/) });
    expect(await localTables(store)).toEqual(["toolsight_migrations"]);
    expect([await sight.report(), await sight.turns()]).toEqual(before);
    const copies = await queryPostgres(store, "select pg_relation_size('toolsight_exchanges')::integer as bytes");
    expect(copies).toEqual([{ bytes: 0 }]);

    const [again] = await Promise.all([run(["distribute", "--store", store]), addTurns(sight, 20)]);
    expect(again).toMatchObject({ code: 0, stdout: expect.stringContaining("distributed already, in 6 shards") });
    expect(await run(["distribute", "--store", store, "--shards", "9"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("keeps its 6 shards"),
    });
    expect([(await sight.report()).turns, sight.warnings]).toEqual([60, []]);
  });

  it("fails no reader or writer that runs meanwhile", async () => {
    const store = await localStore();
    const [writer, reader] = [newSight({ store }), newSight({ store })];
    await addTurns(writer, 4);
    const progress = { done: false, turns: 4 };
    const repeat = async (work) => {
      while (!progress.done) await work();
    };
    await Promise.all([
      repeat(() => addTurns(writer, 1).then(() => progress.turns++)),
      repeat(() => reader.turns()),
      Promise.all([distribute(store, 4), distribute(store, 4)]).finally(() => (progress.done = true)),
    ]);
    expect([(await reader.report()).turns, writer.warnings]).toEqual([progress.turns, []]);
  });

  it("takes in the table of a later migration, beside the others of its key", async () => {
    const store = await localStore();
    await distribute(store, 4);
    const up = async (db) => {
      await createTable(db, "toolsight_later", { name: "text", shard: "integer" }, {}).execute();
      await sql`insert into toolsight_later select name, 3 from toolsight_settings where name = 'shards'`.execute(db);
    };
    MIGRATIONS.push({ name: "9999-later", up });
    onTestFinished(() => void MIGRATIONS.pop());
    await newSight({ store }).ready();

    expect(await queryPostgres(store, "select * from toolsight_later")).toEqual([{ name: "shards", shard: 3 }]);
    const groups = await queryPostgres(
      store,
      `select colocationid from pg_dist_partition where logicalrelid::text in ('toolsight_later', 'toolsight_turns')`,
    );
    expect(groups).toEqual([groups[0], groups[0]]);
  });

  it("says so where Citus is not enabled, or has no workers", async () => {
    const name = `test_${randomUUID().replaceAll("-", "")}`;
    await queryPostgres(POSTGRES_URL, `create database ${name}`);
    onTestFinished(() => queryPostgres(POSTGRES_URL, `drop database ${name} with (force)`));
    const url = Object.assign(new URL(POSTGRES_URL), { pathname: name }).href;

    await expect(distribute(url, 4)).rejects.toThrow(/not enabled.*create extension citus/);
    await queryPostgres(url, "create extension citus");
    await expect(distribute(url, 4)).rejects.toThrow(/has no workers.*citus_add_node/);
    expect(await queryPostgres(url, TABLES)).toEqual([]);
  });

  it("is refused by a worker, as is opening the store there", async () => {
    const store = await localStore();
    const [worker] = await workerUrls(store);
    await expect(distribute(worker, 4)).rejects.toThrow(/give the URL of the coordinator/);
    await distribute(store, 4);
    await expect(newSight({ store: worker }).ready()).rejects.toThrow(/give the URL of the coordinator/);
  });
});

describe.runIf(CITUS)("a distributed store", () => {
  const open = async (store) => {
    const database = await Database.open(await postgresEngine(store));
    onTestFinished(() => database.close());
    return database;
  };
  const values = async (db) => (await sql`select value from toolsight_settings where name like 'n%'`.execute(db)).rows;

  async function withRowsOnEveryShard() {
    const store = await localStore();
    await distribute(store, 8);
    await queryPostgres(store, "insert into toolsight_settings select 'n' || n, '0' from generate_series(1, 64) as n");
    return store;
  }

  it("shows a reader one state throughout, and never half a write", async () => {
    const store = await withRowsOnEveryShard();
    const [writer, reader] = [await open(store), await open(store)];
    const progress = { writes: 0 };
    const write = async () => {
      for (; progress.writes < 300; progress.writes++) {
        const value = `${progress.writes}`;
        await writer.write((db) =>
          sql`update toolsight_settings set value = ${value} where name like 'n%'`.execute(db),
        );
      }
    };
    const seen = [];
    const read = async () => {
      while (progress.writes < 300) {
        const rows = await reader.read(async (db) => [...(await values(db)), ...(await values(db))]);
        seen.push([...new Set(rows.map(({ value }) => value))]);
      }
    };
    await Promise.all([write(), read()]);
    expect(seen.filter((states) => states.length > 1)).toEqual([]);
    expect(new Set(seen.flat()).size).toBeGreaterThan(10);
  });

  it("holds back readers and writers while a write is committed on one worker and only prepared on another", async () => {
    const store = await withRowsOnEveryShard();
    const database = await open(store);
    // Simulated: each worker's part of a write is made by hand, as Citus would have left it had one of them failed.
    const parts = [];
    for (const url of await workerUrls(store)) {
      const worker = new Client(url);
      await worker.connect();
      const name = `'test_${randomUUID()}'`;
      onTestFinished(async () => {
        await worker.query(`rollback prepared ${name}`).catch(() => undefined);
        await worker.end();
      });
      await worker.query("begin; set local citus.enable_manual_changes_to_shards = on");
      const { rows: shards } = await worker.query(`
        select shard_name(logicalrelid, shardid) as name
        from pg_dist_shard join pg_dist_placement using (shardid) join pg_dist_local_group using (groupid)
        where pg_table_is_visible(logicalrelid)`);
      for (const { name: shard } of shards) {
        if (shard.includes("_fence_")) await worker.query(`update ${shard} set writes = writes + 1`);
        if (shard.includes("_settings_")) await worker.query(`update ${shard} set value = '1' where name like 'n%'`);
      }
      await worker.query(`prepare transaction ${name}`);
      parts.push(() => worker.query(`commit prepared ${name}`));
    }
    await parts.pop()();

    const written = database.write(values);
    await expect(database.read(values)).rejects.toThrow(/committed on only some Citus workers/);
    const read = database.read(values);
    for (const commit of parts) await commit();
    const whole = Array.from({ length: 64 }, () => ({ value: "1" }));
    expect([await written, await read]).toEqual([whole, whole]);
  });
});
