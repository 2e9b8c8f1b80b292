import { hash } from "node:crypto";
import { type Kysely, sql } from "kysely";
import type { Storage } from "./0004-compact.js";

const PAGE = 1000;

interface Row {
  tag: string;
  position: number;
  shard: number;
  probe: number;
  turn_id: string;
  agent: string;
}

type Tags = Kysely<{ toolsight_former_tags: Row; toolsight_tags: Row }>;

/** Keeps each tag as its hash, which takes less room than the names in it. */
export async function up(db: Kysely<unknown>, { rowsLiveInIndex, keyedTable }: Storage): Promise<void> {
  const run = (statement: string): Promise<unknown> => sql.raw(statement).execute(db);
  const columns = sql`tag bigint not null, position bigint not null, shard integer not null,
    probe integer not null, turn_id text not null, agent text not null`;

  await run("alter table toolsight_tags rename to toolsight_former_tags");
  if (rowsLiveInIndex) {
    await sql`create table toolsight_tags (${columns}, primary key (tag, position, turn_id)) ${keyedTable}`.execute(db);
  } else {
    // A primary key would hold each id a second time.
    await sql`create table toolsight_tags (${columns})`.execute(db);
    await run("create index toolsight_tags_by_tag on toolsight_tags (tag, position)");
    await run("alter table toolsight_tags replica identity full");
  }
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the tables as they now stand
  await copyHashed(db as Tags);
  await run("drop table toolsight_former_tags");
}

/** Not in SQL, since SQLite has no SHA-256. */
async function copyHashed(db: Tags): Promise<void> {
  const hashOf = (tag: string): string => hash("sha256", tag, "buffer").readBigInt64BE().toString();
  const key = ["tag", "position", "shard", "turn_id"] as const;
  const ordered = key.reduce(
    (query, column) => query.orderBy(column),
    db.selectFrom("toolsight_former_tags").selectAll(),
  );
  for (let page = ordered; ; ) {
    const rows = await page.limit(PAGE).execute();
    const last = rows.at(-1);
    if (!last) return;
    const hashed = rows.map((row) => ({ ...row, tag: hashOf(row.tag) }));
    await db.insertInto("toolsight_tags").values(hashed).execute();
    const after = [last.tag, last.position, last.shard, last.turn_id] as const;
    page = ordered.where((eb) => eb(eb.refTuple(...key), ">", eb.tuple(...after)));
  }
}
