// Writes the fixture of a built toolsight's stored format: a store on each database, with what it must give.
// Usage: TOOLSIGHT_TEST_POSTGRES=postgres://… node make-fixture.mjs [folder of the built package]
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import pg from "pg";
import { simulate } from "./simulated-traffic.mjs";

const DAY = 86_400_000;

const postgres = process.env.TOOLSIGHT_TEST_POSTGRES;
if (!postgres) throw new Error("set TOOLSIGHT_TEST_POSTGRES to the URL of a PostgreSQL server");
const root = resolve(process.argv[2] ?? fileURLToPath(new URL("../../..", import.meta.url)));
const load = (path) => import(pathToFileURL(join(root, "dist", path)).href);
const { assemble } = await load("src/api/create.js");
const { MIGRATIONS } = await load("migrations/index.js");
const { METRICS } = await load("src/telemetry/metrics.js");

const folder = fileURLToPath(new URL(`../fixtures/${MIGRATIONS.at(-1).name}`, import.meta.url));
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });

const save = (name, content) => writeFileSync(join(folder, `${name}.gz`), gzipSync(content));

async function fill(store, name) {
  const clock = { now: Date.UTC(2026, 2, 2, 9) };
  const open = () => assemble({ store, agent: "support", captureText: true, onWarning: () => {} }, () => clock.now);
  const writer = open();
  if (writer.prune) {
    // An earlier run, of which one day is pruned, and the other loses its text and a conversation.
    const start = clock.now;
    clock.now -= 5 * DAY;
    await simulate(writer, clock, "EARLIER");
    clock.now += DAY;
    await writer.prune({ text: "1h", turns: "1d" });
    await writer.erase("conversation-1");
    clock.now = start;
  }
  await simulate(writer, clock);
  await writer.close();

  const reader = open();
  const ranges = [{}, { probes: true }, { agent: "support", from: "2026-03-02T09:21:00Z", to: "2026-03-03T09:58:00Z" }];
  // What the store knows is the same in every process, and so is combined by its maximum.
  const names = new Set(METRICS.filter(({ combine }) => combine === "max").map((metric) => metric.name));
  const expected = {
    now: clock.now,
    reports: await Promise.all(ranges.map(async (query) => ({ query, report: await reader.report(query) }))),
    turns: (await reader.turns()).items,
    gauges: (await reader.metrics()).split("\n").filter((line) => names.has(/^\w+/.exec(line)?.[0])),
  };
  await reader.close();
  save(`${name}-expected.json`, JSON.stringify(expected));
}

const file = join(folder, "store.sqlite");
await fill(file, "sqlite");
save("store.sqlite", readFileSync(file));
rmSync(file);

const schema = `fixture_${randomUUID().replaceAll("-", "")}`;
const client = new pg.Client(postgres);
await client.connect();
await client.query(`create schema ${schema}`);
try {
  const url = new URL(postgres);
  url.searchParams.set("options", `-c search_path=${schema}`);
  await fill(url.href, "postgresql");
  const flags = ["--rows-per-insert=1000", "--no-owner", "--no-privileges", `--schema=${schema}`];
  const dump = execFileSync("pg_dump", [...flags, postgres], { encoding: "utf8" });
  // Plain statements that name no schema, so that any server and driver can load them anywhere.
  const lines = dump.split("\n").filter((line) => !/^(?:$|--|\\|SET |SELECT pg_catalog|CREATE SCHEMA)/.test(line));
  save("store.sql", `${lines.join("\n").replaceAll(`${schema}.`, "")}\n`);
} finally {
  await client.query(`drop schema ${schema} cascade`);
  await client.end();
}
console.log(`Wrote ${folder}`);
