import type { Exchange } from "../measure/exchange.js";
import type { Report } from "../measure/report.js";
import { sumTotals } from "../measure/tally.js";
import { messageOf } from "../support/errors.js";
import type { Overview } from "../watch/overview.js";
import { Database } from "./database.js";
import { deriveFromExchanges, deriveFromLabels } from "./derive.js";
import { CatalogueCache, insertCatalogues, insertExchanges } from "./facts.js";
import { addLabel, withdrawLabel } from "./labelling.js";
import { describe, IN_MEMORY, isPostgres } from "./location.js";
import { selectOverview } from "./overview.js";
import { postgresEngine } from "./postgres.js";
import { selectReport, selectTurns } from "./queries.js";
import { type Db, DERIVED_TABLES, decode } from "./schema.js";
import { isReadOnly, sqliteEngine } from "./sqlite.js";
import type {
  Batch,
  NewLabel,
  Receipt,
  Selection,
  Store,
  TurnPage,
  TurnSelection,
  WithdrawalReceipt,
  Written,
} from "./store.js";
import { Workspace } from "./workspace.js";

const REBUILD_BATCH = 1000;

interface Opened {
  database: Database;
  shards: number;
  warnings: string[];
}

/** The store on SQLite or PostgreSQL. It opens when first used, and after a failure tries again when next used. */
export class SqlStore implements Store {
  readonly #location: string;
  readonly #catalogues = new CatalogueCache();
  #opening: Promise<Opened> | undefined;

  constructor(location: string) {
    this.#location = location;
  }

  async open(): Promise<string[]> {
    return (await this.#opened()).warnings;
  }

  ingest({ exchanges, catalogues }: Batch): Promise<Written<null>> {
    return this.#write(async (workspace) => {
      await insertCatalogues(workspace.db, catalogues);
      const fresh = await insertExchanges(workspace.db, exchanges);
      return { result: null, firstSeen: sumTotals(await deriveFromExchanges(workspace, fresh)) };
    });
  }

  label(label: NewLabel): Promise<Written<Receipt>> {
    return this.#write((workspace) => addLabel(workspace, label));
  }

  withdraw(id: string, position: number): Promise<Written<WithdrawalReceipt>> {
    return this.#write((workspace) => withdrawLabel(workspace, id, position));
  }

  report(selection: Selection, top: number): Promise<Report> {
    return this.#in("read", (workspace) => selectReport(workspace, selection, top));
  }

  turns(selection: TurnSelection): Promise<TurnPage> {
    return this.#in("read", (workspace) => selectTurns(workspace, selection));
  }

  overview(now: number): Promise<Overview> {
    return this.#in("read", (workspace) => selectOverview(workspace, now));
  }

  async rebuild(): Promise<void> {
    const { database, shards } = await this.#opened();
    await database.write(async (db) => {
      const workspace = (): Workspace => new Workspace(db, shards, this.#catalogues);
      for (const table of DERIVED_TABLES) await db.deleteFrom(table).execute();
      for await (const rows of pagesOf(db, "toolsight_exchanges")) {
        await deriveFromExchanges(
          workspace(),
          rows.map(({ body }) => decode<Exchange>(body)),
        );
      }
      for await (const rows of pagesOf(db, "toolsight_labels")) {
        await deriveFromLabels(workspace(), [...new Set(rows.map(({ id }) => id))]);
      }
    });
  }

  async close(): Promise<void> {
    const opened = await this.#opening?.catch(() => undefined);
    await opened?.database.close();
  }

  #write<T>(work: (workspace: Workspace) => Promise<Written<T>>): Promise<Written<T>> {
    return this.#in("write", async (workspace) => ({ ...(await work(workspace)), verdicts: workspace.verdicts }));
  }

  async #in<T>(mode: "read" | "write", work: (workspace: Workspace) => Promise<T>): Promise<T> {
    const { database, shards } = await this.#opened();
    return database[mode]((db) => work(new Workspace(db, shards, this.#catalogues)));
  }

  #opened(): Promise<Opened> {
    this.#opening ??= connect(this.#location).catch((error: unknown) => {
      this.#opening = undefined;
      throw new Error(`cannot open the store ${describe(this.#location)}: ${messageOf(error)}`);
    });
    return this.#opening;
  }
}

async function connect(location: string, warnings: string[] = []): Promise<Opened> {
  try {
    const engine = isPostgres(location) ? await postgresEngine(location) : await sqliteEngine(location, warnings);
    const database = await Database.open(engine);
    const { value } = await database.read((db) =>
      db.selectFrom("toolsight_settings").select("value").where("name", "=", "shards").executeTakeFirstOrThrow(),
    );
    return { database, shards: Number(value), warnings };
  } catch (error) {
    if (isPostgres(location) || location === IN_MEMORY || !isReadOnly(error)) throw error;
    return connect(IN_MEMORY, [`${location} cannot be written, so data is kept in memory only (${messageOf(error)})`]);
  }
}

async function* pagesOf(
  db: Db,
  table: "toolsight_exchanges" | "toolsight_labels",
): AsyncGenerator<{ id: string; body: string }[]> {
  const page = db.selectFrom(table).select(["id", "body"]).orderBy("id").limit(REBUILD_BATCH);
  for (let rows = await page.execute(); rows.length > 0; ) {
    yield rows;
    rows = await page.where("id", ">", rows.at(-1)?.id ?? "").execute();
  }
}
