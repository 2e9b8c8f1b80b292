import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Kysely } from "kysely";
import { Carrier } from "./carry-over.js";
import { Database } from "./database.js";
import { CatalogueCache } from "./facts.js";
import { type Db, inChunks } from "./schema.js";
import { sqliteEngine } from "./sqlite.js";
import { Workspace } from "./workspace.js";

type AnyTables = Record<string, Record<string, string | number>>;

const PAGE = 200;
/** Each with the migration that made it. Those with a key of one column can be large, and are read in pages. */
const KEPT = [
  { table: "toolsight_exchanges", into: "toolsight_former_exchanges", key: "id", since: "0001-initial" },
  { table: "toolsight_catalogues", key: "id", since: "0001-initial" },
  { table: "toolsight_definitions", key: "hash", since: "0001-initial" },
  { table: "toolsight_labels", since: "0001-initial" },
  { table: "toolsight_notices", since: "0002-notices" },
  { table: "toolsight_audits", since: "0003-reviews" },
  { table: "toolsight_members", since: "0003-reviews" },
];

/** Reads a store from before `0004-compact` without changing it: its facts go into a temporary store of today's format. */
export async function readFormer<T>(
  source: Db,
  migrations: ReadonlySet<string>,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "toolsight-copy-"));
  let copy: Database | undefined;
  try {
    copy = await Database.open(await sqliteEngine(join(folder, "copy.db"), []));
    await copy.write((db) => copyFacts(source.withTables<AnyTables>(), db.withTables<AnyTables>(), migrations));
    const carrier = await Carrier.of(copy);
    await carrier.finishWithin();
    return await copy.read((db) => work(new Workspace(db, carrier.shards, new CatalogueCache())));
  } finally {
    await copy?.close();
    await rm(folder, { recursive: true, force: true });
  }
}

async function copyFacts(from: Kysely<AnyTables>, to: Kysely<AnyTables>, had: ReadonlySet<string>): Promise<void> {
  for (const { table, into = table, key } of KEPT.filter(({ since }) => had.has(since))) {
    const all = from.selectFrom(table).selectAll();
    for (let after: string | number | undefined = ""; after !== undefined; ) {
      const rows: AnyTables[string][] = await (key
        ? all.where(key, ">", after).orderBy(key).limit(PAGE)
        : all
      ).execute();
      for (const row of rows) if ("shard" in row) row.shard = 0;
      await inChunks(rows, (chunk) => to.insertInto(into).values(chunk).execute());
      after = key && rows.at(-1)?.[key];
    }
  }
}
