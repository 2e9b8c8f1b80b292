import { clearTimeout, setTimeout } from "node:timers";
import { sum } from "../../measure/collections.js";
import type { Batch } from "../../store/store.js";
import { backoff } from "../../support/backoff.js";
import type { Delivery, DropReason, Health } from "../../support/health.js";
import { BATCH_SIZE, FIRST_RETRY_MS, GIVE_UP_MS } from "../queue.js";
import type { BatchFile } from "./files.js";
import { Folder } from "./folder.js";
import { type Load, Loader } from "./loader.js";
import type { Deliver, SpoolSettings } from "./spooler.js";

/** A file is given up once it has failed this often right after the store took another. */
const MAX_STRIKES = 3;

type Answer = Delivery & Partial<Pick<Load, "orphans">>;

interface Failure {
  since: number;
  /** The number of its last attempt. */
  attempt: number;
  strikes: number;
}

/** Keeps batches on disk while the store fails, and sends whatever the folder holds once it works. */
export class Spool {
  readonly #folder: Folder;
  readonly #loader: Loader;
  readonly #deliver: Deliver;
  readonly #health: Health;
  /** By a file's name. */
  readonly #failed = new Map<string, Failure>();
  #failures = 0;
  #attempts = 0;
  #lastSuccess = -1;
  /** A send that was under way when its batch was spooled. It never rejects. */
  #overdue: Promise<boolean> | undefined;
  #running: Promise<void> | undefined;
  #counting: Promise<unknown> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isWanted = false;
  #stopped = false;

  constructor(settings: SpoolSettings, deliver: Deliver, health: Health) {
    this.#folder = new Folder(settings);
    this.#loader = new Loader(this.#folder);
    this.#deliver = deliver;
    this.#health = health;
  }

  /** The store is failing or has not answered, so a new batch need not try it. */
  get isHeldUp(): boolean {
    return this.#failures > 0 || this.#overdue !== undefined;
  }

  /** `attempt` is a send of this batch that has failed, or that may yet succeed. */
  async keep({ exchanges, catalogues, sent = [] }: Batch, attempt?: Promise<Delivery>): Promise<void> {
    const file = await this.#folder.write(exchanges, [...catalogues, ...sent]).finally(() => this.#show());
    if (!attempt) return this.wake();
    this.#overdue = this.#settle([file], attempt).finally(() => {
      this.#overdue = undefined;
      this.wake();
    });
  }

  /** Sends the folder's files, after the wait that failures call for. */
  wake(): void {
    this.#isWanted = true;
    if (this.#timer || this.#running || this.#stopped) return;
    const delay = this.#failures === 0 ? 0 : backoff(FIRST_RETRY_MS, this.#failures);
    this.#timer = setTimeout(() => void this.#run(), delay).unref();
  }

  /** Sends them now, and stops at the first failure. */
  async drain(): Promise<void> {
    await this.#running;
    if (this.#isWanted || this.#folder.batches.length > 0) await this.#run();
  }

  /** A file whose answer comes after this stays, for the next process to count. */
  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await this.#counting;
  }

  #run(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#running ??= this.#sendAll()
      .catch((error: unknown) => this.#health.spoolFailed(error))
      .finally(() => {
        this.#running = undefined;
        this.#show();
        if (this.#isWanted || this.#failures > 0) this.wake();
      });
    return this.#running;
  }

  async #sendAll(): Promise<void> {
    const unreadable = new Set<string>();
    while (!this.#stopped) {
      this.#isWanted = false;
      if ((await this.#overdue) === false) return;
      await this.#folder.look();
      this.#show();
      const files = this.#next(this.#folder.batches.filter(({ name }) => !unreadable.has(name)));
      if (files.length === 0) return this.#rest();
      const load = await this.#loader.load(files, (file, error) => {
        unreadable.add(file.name);
        this.#health.spoolFailed(error);
      });
      for (const { file, cause } of load.damaged) await this.#drop(file, "spool_damaged", cause);
      if (load.files.length > 0 && !this.#stopped && !(await this.#settle(load.files, this.#send(load)))) return;
    }
  }

  /** Files that no process has tried go first, and many at once. Then one that is taken, and last one that has failed here. */
  #next(files: BatchFile[]): BatchFile[] {
    const untried = files.filter(({ name }) => !this.#failed.has(name));
    const lastAttempt = ({ name }: BatchFile): number => this.#failed.get(name)?.attempt ?? 0;
    if (untried.length === 0) return files.toSorted((a, b) => lastAttempt(a) - lastAttempt(b)).slice(0, 1);
    const free = untried.filter(({ isTaken }) => !isTaken);
    if (free.length === 0 || this.#failures > 0) return (free.length > 0 ? free : untried).slice(0, 1);
    let count = 0;
    return free.slice(0, BATCH_SIZE).filter((file, index) => (count += file.count) <= BATCH_SIZE || index === 0);
  }

  /** What lacks its catalogue counts with the answer, since the file that holds it stays until then. */
  async #send({ batch, orphans }: Load): Promise<Answer> {
    return { ...(await this.#deliver(batch)), orphans };
  }

  async #settle(files: BatchFile[], attempt: Promise<Answer>): Promise<boolean> {
    const number = ++this.#attempts;
    try {
      return await attempt.then(
        (answer) => this.#delivered(files, answer, number).then(() => true),
        (error: unknown) => this.#notDelivered(files, error, number).then(() => false),
      );
    } catch (error) {
      // It counts as a failure, or a file that cannot be removed would be sent again at once.
      this.#health.spoolFailed(error);
      this.#failures++;
      return false;
    }
  }

  async #delivered(files: BatchFile[], delivery: Answer, number: number): Promise<void> {
    await this.#takeOut(files, (count) => {
      const lost = Math.min(count, delivery.orphans ?? 0);
      if (lost > 0) this.#health.drop("spool_damaged", lost, "their catalogue is lost");
      this.#health.delivered(count - lost, delivery);
    });
    [this.#failures, this.#lastSuccess] = [0, number];
  }

  async #notDelivered(files: BatchFile[], error: unknown, attempt: number): Promise<void> {
    if (this.#stopped) return;
    this.#health.storeFailed(error);
    this.#failures++;
    for (const file of files) {
      const { since, strikes } = this.#failed.get(file.name) ?? { since: performance.now(), strikes: 0 };
      const failure = {
        since,
        attempt,
        strikes: strikes + Number(files.length === 1 && this.#lastSuccess === attempt - 1),
      };
      this.#failed.set(file.name, failure);
      if (failure.strikes >= MAX_STRIKES && performance.now() - since >= GIVE_UP_MS)
        await this.#drop(file, "store_error");
    }
  }

  #drop(file: BatchFile, reason: DropReason, cause?: string): Promise<void> {
    return this.#takeOut([file], (count) => count > 0 && this.#health.drop(reason, count, cause));
  }

  async #takeOut(files: BatchFile[], account: (count: number) => unknown): Promise<void> {
    if (this.#stopped) return;
    const counting = this.#folder.remove(files).then((removed) => {
      const count = sum(removed.map((file) => file.count));
      for (const { name } of files) this.#failed.delete(name);
      this.#health.flow.unspooled += count;
      account(count);
      this.#show();
    });
    this.#counting = counting.catch(() => undefined);
    await counting;
  }

  /** With nothing left to try the store with, the next batch does. */
  async #rest(): Promise<void> {
    this.#failures = 0;
    this.#failed.clear();
    this.#loader.forget();
    await this.#folder.tidy();
  }

  #show(): void {
    this.#health.spool = this.#folder.size;
    if (!this.#folder.hasLaterVersion) return;
    this.#health.warn("spool version", "the spool holds files of a newer version of toolsight, which are left for it");
  }
}
