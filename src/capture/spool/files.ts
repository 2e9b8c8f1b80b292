import { randomBytes } from "node:crypto";
import { open, opendir, rm } from "node:fs/promises";
import { object } from "../../providers/json.js";

/** What a file takes of a disk is rounded up to this. */
const BLOCK = 4096;

/** Names hold all that a listing needs, so no file is opened for it. */
const BATCH = /^(toolsight-1-\d{13,16}-[\da-f]{12}-(\d{1,6})-(\d{1,12})\.batch)(\.taken)?$/;
const CATALOGUE = /^(toolsight-1-([\da-f]{16})-(\d{1,12})\.tools)(?:\.[\da-f]{12})?$/;
const UNFINISHED = /^toolsight-1-[\da-f]{12}-(\d{1,12})\.part$/;
const LATER_VERSION = /^toolsight-(?!1-)\d+-.*\.batch/;

export interface BatchFile {
  /** Without `.taken`. */
  name: string;
  count: number;
  bytes: number;
  /** A process has begun to send it. */
  isTaken: boolean;
}

export interface CatalogueFile {
  name: string;
  id: string;
  /** Its name, unless it has been set aside. */
  foundAs: string;
}

export interface Listing {
  /** Oldest first. */
  batches: BatchFile[];
  catalogues: CatalogueFile[];
  unfinished: string[];
  bytes: number;
  hasLaterVersion: boolean;
}

export const onDisk = (bytes: number): number => Math.ceil(bytes / BLOCK) * BLOCK;
const unique = (): string => randomBytes(6).toString("hex");

export function newBatchFile(count: number, bytes: number): BatchFile {
  const name = `toolsight-1-${String(Date.now()).padStart(13, "0")}-${unique()}-${count}-${bytes}.batch`;
  return { name, count, bytes: onDisk(bytes), isTaken: false };
}

export const catalogueName = (id: string, bytes: number): string => `toolsight-1-${id}-${bytes}.tools`;
export const asideName = (name: string): string => `${name}.${unique()}`;
export const unfinishedName = (bytes: number): string => `toolsight-1-${unique()}-${bytes}.part`;

export const emptyListing = (): Listing => ({
  batches: [],
  catalogues: [],
  unfinished: [],
  bytes: 0,
  hasLaterVersion: false,
});

/** Passes over all that is not ours, and reads a long folder a part at a time. */
export async function list(folder: string): Promise<Listing> {
  const listing = emptyListing();
  for await (const entry of (await unlessGone(opendir(folder, { bufferSize: 512 }))) ?? []) {
    if (!entry.isFile()) continue;
    const [, name, count, batchBytes, taken] = BATCH.exec(entry.name) ?? [];
    const [, tools, id = "", toolBytes] = CATALOGUE.exec(entry.name) ?? [];
    const [part, partBytes] = UNFINISHED.exec(entry.name) ?? [];
    const bytes = onDisk(Number(batchBytes ?? toolBytes ?? partBytes ?? 0));
    listing.bytes += bytes;
    if (name) listing.batches.push({ name, count: Number(count), bytes, isTaken: taken !== undefined });
    else if (tools) listing.catalogues.push({ name: tools, id, foundAs: entry.name });
    else if (part) listing.unfinished.push(part);
    else if (LATER_VERSION.test(entry.name)) listing.hasLaterVersion = true;
  }
  listing.batches.sort((a, b) => (a.name < b.name ? -1 : 1));
  return listing;
}

/** For its owner alone, and on the disk when this resolves. A failure leaves no file. */
export async function writeNew(path: string, bytes: Uint8Array): Promise<void> {
  const file = await open(path, "wx", 0o600);
  try {
    await file.writeFile(bytes);
    await file.datasync();
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  } finally {
    await file.close();
  }
}

/** Another process may take any file at any moment. */
export async function unlessGone<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (object(error).code === "ENOENT") return undefined;
    throw error;
  }
}

/** Whether the file was there for `work`. */
export async function found(work: Promise<unknown>): Promise<boolean> {
  return (await unlessGone(work.then(() => true))) ?? false;
}
