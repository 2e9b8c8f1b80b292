import { access, mkdir, rename, rm, stat, unlink } from "node:fs/promises";
import { join } from "node:path";
import { sum } from "../../measure/collections.js";
import type { CatalogueRecord } from "../../providers/tool-list.js";
import {
  asideName,
  type BatchFile,
  catalogueName,
  emptyListing,
  found,
  list,
  newBatchFile,
  onDisk,
  unfinishedName,
  unlessGone,
  writeNew,
} from "./files.js";
import { Damaged, encodeBatch, encodeCatalogue, readBatch, readCatalogue, type SpooledBatch } from "./format.js";
import type { SpoolSettings } from "./spooler.js";

/** A listing is trusted for this long a file, so that a long folder is seldom read. */
const FRESH_MS_PER_FILE = 2;
/** A writer looks again after it has used this share of the room that it saw, since others fill it too. */
const SHARE_OF_ROOM = 1 / 16;
/** An unfinished file of this age has lost its writer. */
const ABANDONED_MS = 10 * 60_000;

/**
 * The spool's folder, which any number of processes share with no lock. A file gets its name only once it is whole, to
 * send one twice does no harm, and the process that removes it is the one that counts it.
 */
export class Folder {
  readonly #settings: SpoolSettings;
  #listing = emptyListing();
  #freshUntil = 0;
  #allowance = 0;
  #line: Promise<unknown> = Promise.resolve();

  constructor(settings: SpoolSettings) {
    this.#settings = settings;
  }

  /** As last seen, oldest first. */
  get batches(): readonly BatchFile[] {
    return this.#listing.batches;
  }

  get size(): { exchanges: number; bytes: number } {
    return { exchanges: sum(this.batches.map(({ count }) => count)), bytes: this.#listing.bytes };
  }

  get hasLaterVersion(): boolean {
    return this.#listing.hasLaterVersion;
  }

  /** Unless the last look will do. */
  look(): Promise<void> {
    return this.#inLine(async () => {
      if (this.batches.length === 0 || performance.now() >= this.#freshUntil) await this.#list();
    });
  }

  write(exchanges: string[], records: CatalogueRecord[]): Promise<BatchFile> {
    return this.#inLine(async () => {
      const bytes = await encodeBatch({ exchanges, catalogues: records.map(({ catalogue }) => catalogue.id) });
      const file = newBatchFile(exchanges.length, bytes.length);
      await mkdir(this.#settings.folder, { recursive: true, mode: 0o700 });
      // Only once the batch shows in the folder will `tidy` spare its catalogues.
      await this.#put(file.name, bytes, async () => {
        for (const record of records) await this.#ensure(record);
      });
      if (!this.batches.some(({ name }) => name === file.name)) this.#listing.batches.push(file);
      return file;
    });
  }

  /** Marks a file, so that other processes leave it until last. False if one of them was first. */
  async take(file: BatchFile): Promise<boolean> {
    if (file.isTaken) return true;
    file.isTaken = true;
    return found(rename(this.#path(file.name), this.#path(`${file.name}.taken`)));
  }

  /** `undefined` if another process has sent it. */
  read(file: BatchFile): Promise<SpooledBatch | undefined> {
    return unlessGone(readBatch(this.#path(`${file.name}.taken`), file.count));
  }

  /** Until the next listing shows them again. */
  forget(files: BatchFile[]): Promise<void> {
    return this.#inLine(async () => this.#forget(files));
  }

  /** `undefined` if it is lost. A damaged one is removed, so that the next batch to name it brings it again. */
  async catalogue(id: string): Promise<CatalogueRecord | undefined> {
    for (const isRetry of [false, true]) {
      if (isRetry) await this.#inLine(() => this.#list());
      const files = this.#listing.catalogues.filter((file) => file.id === id);
      // One that was set aside may have been put back since.
      for (const path of files.flatMap(({ foundAs, name }) => [this.#path(foundAs), this.#path(name)])) {
        try {
          const record = await unlessGone(readCatalogue(path));
          if (record) return record;
        } catch (error) {
          if (!(error instanceof Damaged)) throw error;
          await rm(path, { force: true });
        }
      }
    }
    return undefined;
  }

  /** Returns those that no other process removed first. */
  remove(files: BatchFile[]): Promise<BatchFile[]> {
    return this.#inLine(async () => {
      const removed: BatchFile[] = [];
      for (const file of files) {
        const path = this.#path(file.name);
        if ((!file.isTaken && (await found(unlink(path)))) || (await found(unlink(`${path}.taken`))))
          removed.push(file);
      }
      this.#forget(files);
      return removed;
    });
  }

  /** Removes what a killed writer left, and the catalogues if no batch is there to name them. */
  tidy(): Promise<void> {
    return this.#inLine(async () => {
      for (const path of this.#listing.unfinished.map((name) => this.#path(name))) {
        const age = Date.now() - ((await unlessGone(stat(path)))?.mtimeMs ?? 0);
        if (Math.abs(age) > ABANDONED_MS) await rm(path, { force: true });
      }
      const isUnused = async (): Promise<boolean> => {
        await this.#list();
        return this.batches.length + this.#listing.unfinished.length === 0 && !this.hasLaterVersion;
      };
      if (this.#listing.bytes === 0 || !(await isUnused())) return;
      // Set aside first: a writer that has just seen one in place shows in the next listing, and a later one rewrites it.
      const files = this.#listing.catalogues.map((file) => ({ ...file, aside: this.#path(asideName(file.name)) }));
      for (const { foundAs, aside } of files) await unlessGone(rename(this.#path(foundAs), aside));
      const mayGo = await isUnused();
      for (const { name, aside } of files) await unlessGone(mayGo ? unlink(aside) : rename(aside, this.#path(name)));
      await this.#list();
    });
  }

  async #ensure(record: CatalogueRecord): Promise<void> {
    const { id } = record.catalogue;
    const known = this.#listing.catalogues.find((file) => file.id === id);
    if (known && (await found(access(this.#path(known.name))))) return;
    const bytes = await encodeCatalogue(record);
    const name = catalogueName(id, bytes.length);
    await this.#put(name, bytes);
    this.#listing.catalogues.unshift({ name, id, foundAs: name });
  }

  async #put(name: string, bytes: Buffer, beforeNaming?: () => Promise<void>): Promise<void> {
    await this.#reserve(onDisk(bytes.length));
    const unfinished = this.#path(unfinishedName(bytes.length));
    try {
      await writeNew(unfinished, bytes);
      await beforeNaming?.();
      await rename(unfinished, this.#path(name));
    } catch (error) {
      this.#freshUntil = 0;
      await rm(unfinished, { force: true });
      throw error;
    }
  }

  async #reserve(bytes: number): Promise<void> {
    const { folder, maxBytes } = this.#settings;
    const isFull = (): boolean => this.#listing.bytes + bytes > maxBytes;
    if (performance.now() >= this.#freshUntil || (bytes > this.#allowance && !isFull())) await this.#list();
    if (isFull()) throw new Error(`${folder} has reached its limit of ${maxBytes} bytes`);
    this.#allowance -= bytes;
    this.#listing.bytes += bytes;
  }

  async #list(): Promise<void> {
    this.#listing = await list(this.#settings.folder);
    this.#freshUntil = performance.now() + FRESH_MS_PER_FILE * this.batches.length;
    this.#allowance = (this.#settings.maxBytes - this.#listing.bytes) * SHARE_OF_ROOM;
  }

  #forget(files: BatchFile[]): void {
    const names = new Set(files.map(({ name }) => name));
    const isGone = ({ name }: BatchFile): boolean => names.has(name);
    this.#listing.bytes -= sum(this.batches.filter(isGone).map(({ bytes }) => bytes));
    this.#listing.batches = this.batches.filter((file) => !isGone(file));
  }

  /** All that changes the listing takes turns. */
  #inLine<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#line.then(work);
    this.#line = result.catch(() => undefined);
    return result;
  }

  #path(name: string): string {
    return join(this.#settings.folder, name);
  }
}
