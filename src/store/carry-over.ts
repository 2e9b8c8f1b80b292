/** Brings the facts of a store that was written before `0004-compact` into today's tables, by today's write path. */
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { DAY } from "../measure/time.js";
import { withDeadline } from "../support/deadline.js";
import { messageOf } from "../support/errors.js";
import { recountInFull } from "./audits.js";
import type { Database } from "./database.js";
import { deriveFromExchanges, deriveFromLabels } from "./derive.js";
import { CatalogueCache, insertExchanges } from "./facts.js";
import { type Db, selectShards } from "./schema.js";
import { overwriteDeleted } from "./upkeep/wipe.js";
import { Workspace } from "./workspace.js";

const FACTS_PER_WRITE = 500;
/** So that other processes get the lock. */
const PAUSE_MS = 20;
/** Is there until the work is done, and holds the id of the last label that has been joined. */
const SETTING = "carrying";

export const UNFINISHED =
  "the store's upgrade is not finished; it goes on in any process that has it open, such as toolsight serve";

export async function carryingFrom(db: Db): Promise<string | undefined> {
  const setting = db.selectFrom("toolsight_settings").select("value").where("name", "=", SETTING);
  return (await setting.executeTakeFirst())?.value;
}

/** Each step is a write of its own, so the work can stop anywhere, and any number of processes can share it. */
export class Carrier {
  readonly shards: number;
  readonly #database: Database;
  #isLeft: boolean;
  #isStopped = false;
  #running: Promise<void> | undefined;

  private constructor(database: Database, shards: number, isLeft: boolean) {
    this.#database = database;
    this.shards = shards;
    this.#isLeft = isLeft;
  }

  static of(database: Database): Promise<Carrier> {
    return database.read(
      async (db) => new Carrier(database, await selectShards(db), (await carryingFrom(db)) !== undefined),
    );
  }

  /** Resolves when all is carried over. After a failure, the next call goes on. */
  finish(): Promise<void> {
    if (!this.#isLeft) return Promise.resolve();
    return (this.#running ??= this.#run().finally(() => (this.#running = undefined)));
  }

  /** The same, but it keeps the process alive, and rejects rather than wait longer. The work goes on. */
  async finishWithin(milliseconds = DAY): Promise<void> {
    if (!this.#isLeft) return;
    const outcome = this.finish().then(
      () => undefined,
      (error: unknown) => `the store's upgrade failed: ${messageOf(error)}`,
    );
    const fault = await withDeadline(outcome, milliseconds).catch(() => UNFINISHED);
    if (fault !== undefined) throw new Error(fault);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#running?.catch(() => undefined);
  }

  async #run(): Promise<void> {
    const catalogues = new CatalogueCache();
    // The former rows hold text in the clear, which retention could not reach in free pages.
    await overwriteDeleted(this.#database);
    while (this.#isLeft) {
      if (this.#isStopped) throw new Error("it was closed meanwhile");
      this.#isLeft = await this.#database.write((db) => step(new Workspace(db, this.shards, catalogues)));
      if (this.#isLeft) await sleep(PAUSE_MS, undefined, { ref: false });
    }
  }
}

/** Returns whether there are more. */
async function step(workspace: Workspace): Promise<boolean> {
  const { db } = workspace;
  const after = await carryingFrom(db);
  if (after === undefined) return false;
  if ((await moveExchanges(workspace)) || (await joinLabels(workspace, after))) return true;
  await recountInFull(workspace);
  await sql`drop table toolsight_former_exchanges`.execute(db);
  await db.deleteFrom("toolsight_settings").where("name", "=", SETTING).execute();
  return false;
}

async function moveExchanges(workspace: Workspace): Promise<boolean> {
  const { db } = workspace;
  const former = db.withTables<{ toolsight_former_exchanges: { id: string; position: number; body: string } }>();
  const oldest = former.selectFrom("toolsight_former_exchanges").select(["id", "body"]).orderBy("position");
  const rows = await oldest.limit(FACTS_PER_WRITE).execute();
  if (rows.length === 0) return false;
  const [ids, bodies] = [rows.map(({ id }) => id), rows.map(({ body }) => body)];
  await deriveFromExchanges(workspace, await insertExchanges(workspace, bodies));
  await former.deleteFrom("toolsight_former_exchanges").where("id", "in", ids).execute();
  return true;
}

async function joinLabels(workspace: Workspace, after: string): Promise<boolean> {
  const { db } = workspace;
  const later = db.selectFrom("toolsight_labels").select("id").distinct().where("id", ">", after);
  const ids = (await later.orderBy("id").limit(FACTS_PER_WRITE).execute()).map(({ id }) => id);
  const last = ids.at(-1);
  if (last === undefined) return false;
  await deriveFromLabels(workspace, ids);
  await db.updateTable("toolsight_settings").set({ value: last }).where("name", "=", SETTING).execute();
  return true;
}
