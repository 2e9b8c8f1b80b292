import { setTimeout as sleep } from "node:timers/promises";
import type { Report } from "../measure/report.js";
import { withDeadline } from "../support/deadline.js";
import { InvalidInputError, messageOf } from "../support/errors.js";
import type { Overview } from "../watch/overview.js";
import { Carrier } from "./carry-over.js";
import { Database } from "./database.js";
import { deriveFromExchanges } from "./derive.js";
import { CatalogueCache, insertCatalogues, insertExchanges } from "./facts.js";
import { lackingCatalogues } from "./held-catalogues.js";
import { INTAKE_TASKS } from "./intake-tasks.js";
import { addLabel, addLabels, withdrawLabel } from "./labelling.js";
import { NOT_LASTING } from "./lasting.js";
import { describe, IN_MEMORY, isPostgres } from "./location.js";
import { upsertNotices } from "./notices.js";
import { selectOverview } from "./overview.js";
import { postgresEngine } from "./postgres.js";
import { selectReport, selectTurns } from "./queries.js";
import { recountStaleTurns } from "./recount.js";
import type { NoticeRow } from "./schema.js";
import { isReadOnly, sqliteEngine } from "./sqlite.js";
import type {
  Batch,
  LabelResult,
  NewLabel,
  Receipt,
  ReportSelection,
  Store,
  TurnPage,
  TurnSelection,
  WithdrawalReceipt,
  Written,
} from "./store.js";
import { type RunTask, TASKS } from "./tasks.js";
import { admitExchanges } from "./upkeep/admission.js";
import { erase } from "./upkeep/erase.js";
import type { Keeper } from "./upkeep/keeper.js";
import { prune } from "./upkeep/prune.js";
import { rebuild } from "./upkeep/rebuild.js";
import type { Erased, EraseRequest, Pruned, PruneRequest, Rebuilt } from "./upkeep/upkeep.js";
import { Workspace } from "./workspace.js";

/** How long a report waits for older turns to be recounted, before it says that it lacks some. */
const RECOUNT_WAIT_MS = 20_000;
/** Between the steps of a recount, so that other processes get the lock. */
const RECOUNT_PAUSE_MS = 20;
/** How long opening waits for an earlier version's facts to be carried over. Then writes go ahead beside that. */
const CARRY_AT_OPEN_MS = 5000;
/** How long all that needs the whole store waits for it. Less than the library's own deadline, so as to say why. */
const CARRY_WAIT_MS = 50_000;

interface Opened {
  database: Database;
  carrier: Carrier;
  warnings: string[];
}

/** The store on SQLite or PostgreSQL. It opens when first used, and after a failure tries again when next used. */
export class SqlStore implements Store {
  readonly #location: string;
  readonly #catalogues = new CatalogueCache();
  #opening: Promise<Opened> | undefined;
  #recounting: Promise<void> | undefined;
  #closed = false;
  #syncs = false;

  constructor(location: string) {
    this.#location = location;
  }

  async open(): Promise<string[]> {
    return (await this.#opened()).warnings;
  }

  ingest({ exchanges, catalogues, needs = [] }: Batch): Promise<Written<number>> {
    return this.#atOnce("write", async (workspace) => {
      await insertCatalogues(workspace.db, catalogues);
      const lacking = await lackingCatalogues(workspace.db, needs);
      if (lacking.length > 0) return { ...workspace.written(0), lacking };
      try {
        const { bodies, ...refusal } = await admitExchanges(workspace, exchanges);
        const fresh = await insertExchanges(workspace, bodies);
        await deriveFromExchanges(workspace, fresh);
        return { ...workspace.written(fresh.length), fresh: fresh.map(({ id }) => id), ...refusal };
      } catch (error) {
        throw isDataFault(error) ? new InvalidInputError(`an exchange cannot be stored: ${messageOf(error)}`) : error;
      }
    });
  }

  label(label: NewLabel): Promise<Written<Receipt>> {
    return this.#atOnce("write", (workspace) => addLabel(workspace, label));
  }

  labels(labels: NewLabel[]): Promise<Written<LabelResult[]>> {
    return this.#atOnce("write", (workspace) => addLabels(workspace, labels));
  }

  withdraw(id: string, position: number): Promise<Written<WithdrawalReceipt>> {
    return this.#atOnce("write", (workspace) => withdrawLabel(workspace, id, position));
  }

  note(rows: NoticeRow[]): Promise<void> {
    return this.#atOnce("write", ({ db }) => upsertNotices(db, rows));
  }

  async report(selection: ReportSelection, top: number): Promise<Report> {
    const read = (): Promise<Report> => this.#in("read", (workspace) => selectReport(workspace, selection, top));
    const report = await read();
    if (report.searchFaults.turnsToRecount === 0) return report;
    await withDeadline(this.#recount(), RECOUNT_WAIT_MS).catch(() => undefined);
    return read();
  }

  turns(selection: TurnSelection): Promise<TurnPage> {
    return this.#in("read", (workspace) => selectTurns(workspace, selection));
  }

  overview(now: number): Promise<Overview> {
    return this.#in("read", (workspace) => selectOverview(workspace, now));
  }

  readonly run: RunTask = (name, argument) => {
    const task = TASKS[name];
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the name ties the argument to the result
    const run = task.run as (workspace: Workspace, given: typeof argument) => Promise<never>;
    const work = (workspace: Workspace): Promise<never> => run(workspace, argument);
    return name in INTAKE_TASKS ? this.#atOnce(task.mode, work) : this.#in(task.mode, work);
  };

  syncCommits(): Promise<void> {
    this.#syncs = true;
    return Promise.resolve();
  }

  async prune(request: PruneRequest): Promise<Pruned> {
    return prune(await this.#keeper(), request);
  }

  async erase(request: EraseRequest): Promise<Erased> {
    return erase(await this.#keeper(), request);
  }

  async rebuild(): Promise<Rebuilt> {
    if (!isPostgres(this.#location)) return this.#in("write", rebuild);
    const { carrier } = await this.#opened();
    await carrier.finishWithin(CARRY_WAIT_MS);
    // On a connection of its own, since emptying a large table takes longer than a statement otherwise may.
    const patient = await Database.open(await postgresEngine(this.#location, { patient: true }));
    return patient
      .write((db) => rebuild(new Workspace(db, carrier.shards, this.#catalogues)))
      .finally(() => patient.close());
  }

  async close(): Promise<void> {
    this.#closed = true;
    const opened = await this.#opening?.catch(() => undefined);
    await opened?.carrier.stop();
    await this.#recounting;
    await opened?.database.close();
  }

  /** Runs when the store opens, and when a report meets turns that a process of an earlier version has added since. */
  #recount(): Promise<void> {
    const run = async (): Promise<void> => {
      for await (const _ of recountStaleTurns((mode, work) => this.#in(mode, work))) {
        if (this.#closed) return;
        await sleep(RECOUNT_PAUSE_MS, undefined, { ref: false });
      }
    };
    // After a failure the next report tries again, and says what is left.
    this.#recounting ??= run()
      .catch(() => undefined)
      .finally(() => (this.#recounting = undefined));
    return this.#recounting;
  }

  async #keeper(): Promise<Keeper> {
    const transact: Keeper["transact"] = (mode, work) =>
      this.#closed ? Promise.reject(new Error("the store was closed meanwhile")) : this.#in(mode, work);
    return { database: (await this.#opened()).database, transact };
  }

  async #in<T>(mode: "read" | "write", work: (workspace: Workspace) => Promise<T>): Promise<T> {
    await (await this.#opened()).carrier.finishWithin(CARRY_WAIT_MS);
    return this.#atOnce(mode, work);
  }

  /** For new facts. They can come in any order, and so need not wait for the older ones to be carried over. */
  async #atOnce<T>(mode: "read" | "write", work: (workspace: Workspace) => Promise<T>): Promise<T> {
    const { database, carrier } = await this.#opened();
    // It may have stopped at a failure.
    carrier.finish().catch(() => undefined);
    if (this.#syncs && mode === "write") await database.syncCommits();
    return database[mode]((db) => work(new Workspace(db, carrier.shards, this.#catalogues)));
  }

  #opened(): Promise<Opened> {
    this.#opening ??= connect(this.#location).then(
      (opened) => {
        if (!this.#closed) void this.#recount();
        return opened;
      },
      (error: unknown) => {
        this.#opening = undefined;
        throw new Error(`cannot open the store ${describe(this.#location)}: ${messageOf(error)}`);
      },
    );
    return this.#opening;
  }
}

async function connect(location: string, warnings: string[] = []): Promise<Opened> {
  try {
    const engine = isPostgres(location) ? await postgresEngine(location) : await sqliteEngine(location, warnings);
    const database = await Database.open(engine);
    const carrier = await Carrier.of(database).catch(async (error: unknown) => {
      await database.close();
      throw error;
    });
    await carrier.finishWithin(CARRY_AT_OPEN_MS).catch(() => undefined);
    return { database, carrier, warnings };
  } catch (error) {
    if (isPostgres(location) || location === IN_MEMORY || !isReadOnly(error)) throw error;
    return connect(IN_MEMORY, [`${location} cannot be written, so ${NOT_LASTING} (${messageOf(error)})`]);
  }
}

/** The data is at fault and not the database. PostgreSQL's classes 22 and 54 are for a bad value and a limit passed. */
function isDataFault(error: unknown): boolean {
  if (error instanceof TypeError || error instanceof RangeError) return true;
  return error instanceof Error && "code" in error && /^(?:22|54)\w{3}$/.test(String(error.code));
}
