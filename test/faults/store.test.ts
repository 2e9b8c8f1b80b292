import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Client } from "pg";
import { afterAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { isPostgres } from "../../src/store/location.js";
import { queryPostgres, STORES, tempFolder } from "../support/stores.js";
import { collectorOn, newFleet, terms, until } from "./fleet.js";
import { HAS_POSTGRES, HAS_PRLIMIT, NO_POSTGRES, ownPostgres, sizeLimit, smallDisk } from "./machine.js";

let server;
const postgres = () => (server ??= ownPostgres());
afterAll(async () => (await server)?.remove());

/** One agent sends to a collector, and one with a spool writes to the database itself. */
async function underTraffic(store) {
  const fleet = await newFleet();
  const direct = fleet.add({ store, spool: tempFolder(), labels: true });
  const collector = await collectorOn(store);
  const remote = fleet.add({ store: collector.url, labels: true });
  await fleet.start();
  await fleet.progress();
  const failing = async () => (await terms(remote)).errors > 0 && (await terms(direct)).spooled > 0;
  return { fleet, collector, direct, failing };
}

/** Returns what releases it. */
async function lock(store) {
  if (isPostgres(store)) {
    const client = new Client(store);
    await client.connect();
    onTestFinished(() => client.end());
    await client.query("begin; lock table toolsight_exchanges");
    return () => client.query("rollback");
  }
  const sqlite = process.getBuiltinModule("node:sqlite") ?? createRequire(import.meta.url)("@photostructure/sqlite");
  const database = new sqlite.DatabaseSync(store);
  onTestFinished(() => database.close());
  // Not by SQLite's own waiting, which would stop the mock provider too.
  await vi.waitFor(() => database.exec("begin immediate"), { timeout: 200_000, interval: 10 });
  return () => database.exec("rollback");
}

describe("nothing is lost, and every model call succeeds,", () => {
  it("when PostgreSQL crashes and restarts", async ({ skip }) => {
    skip(!HAS_POSTGRES, NO_POSTGRES);
    const { url, crash, start } = await postgres();
    const { fleet, failing } = await underTraffic(url);
    await crash();
    await until(failing);
    await until(() => start().then(Boolean, () => false));
    await fleet.progress();
    expect(await fleet.balance(url)).toMatchObject({ dropped: 0 });
  });

  it("when SQLite's disk is full", async ({ skip }) => {
    const disk = smallDisk(32);
    skip(!disk && !HAS_PRLIMIT, "needs to mount a tmpfs, or prlimit");
    const store = join(disk?.folder ?? tempFolder(), "toolsight.db");
    const { fleet, collector, failing } = await underTraffic(store);
    // A limit on the direct agent would stop its spool too.
    const limit = disk ?? sizeLimit(collector.process.child.pid);
    await until(async () => (limit.fill(), disk ? failing() : (await fleet.terms()).errors > 0));
    await fleet.calls(10);
    limit.free();
    await fleet.progress();
    expect(await fleet.balance(store)).toMatchObject({ dropped: 0 });
  });

  it("when PostgreSQL's disk is full", async ({ skip }) => {
    skip(!HAS_POSTGRES, NO_POSTGRES);
    const disk = smallDisk(32);
    skip(!disk, "needs to mount a tmpfs");
    const { url } = await postgres();
    const space = join(disk.folder, "tables");
    mkdirSync(space);
    if (process.getuid() === 0) execFileSync("chown", ["postgres", space]);
    await queryPostgres(url, `create tablespace small location '${space}'`);
    await queryPostgres(url, "create database filled tablespace small");
    onTestFinished(() => queryPostgres(url, "drop database filled with (force)"));
    const store = url.replace(/postgres$/, "filled");

    const { fleet, direct, failing } = await underTraffic(store);
    await until(() => (disk.fill(), failing()));
    await until(async () => /No space left/.test((await direct.told()).warnings.join()));
    disk.free();
    await fleet.progress();
    expect(await fleet.balance(store)).toMatchObject({ dropped: 0 });
  });
});

describe.each(STORES)("on $name, every exchange is accounted for", ({ create }) => {
  it("while another process holds a lock, and only a queue that overflows drops", async () => {
    const store = await create();
    const { fleet, collector, direct } = await underTraffic(store);
    const cramped = fleet.add({ store: collector.url, queue: { maxExchanges: 4 } });
    const release = await lock(store);
    await cramped.turns(5);
    await until(async () => (await terms(direct)).spooled > 0);
    await release();
    expect(await fleet.balance(store)).toMatchObject({ dropped: 6 });
  });

  it("when four processes open one new store at once, and write to it together", async () => {
    const [store, fleet] = [await create(), await newFleet()];
    const agents = [0, 1, 2, 3].map(() => fleet.add({ store, labels: true }));
    await fleet.start();
    await fleet.progress();
    await fleet.calls(20);
    for (const agent of agents) await until(async () => (await agent.told()).labelled.length > 0);
    expect(await fleet.balance(store)).toMatchObject({ dropped: 0, duplicate: 0 });
  });
});
