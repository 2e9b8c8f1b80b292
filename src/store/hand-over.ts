import { setImmediate as nextTurn } from "node:timers/promises";
import { sum } from "../measure/collections.js";
import type { CatalogueRecord } from "../providers/tool-list.js";
import { listing, slicesOf } from "./slices.js";
import type { Batch, Store, Written } from "./store.js";

/** Copying so many definitions to another thread takes about a millisecond. */
const TOOLS_PER_MESSAGE = 500;

const sizeOf = ({ catalogue }: CatalogueRecord): number => catalogue.tools.length;

/**
 * Gives a batch to a store in another thread. For speed, large catalogues go ahead of it in small messages, and only what
 * the store lacks of them: one message with 10,000 definitions would hold up the host's event loop.
 */
export async function handOver(
  store: Pick<Store, "ingest" | "run">,
  { exchanges, catalogues: unsent, sent = [], needs }: Batch,
): Promise<Written<number>> {
  // Retention may have deleted one since it was sent.
  const catalogues = [...unsent, ...(await lackedOf(store.run, sent))];
  if (sum(catalogues.map(sizeOf)) <= TOOLS_PER_MESSAGE) {
    const records = catalogues.map(({ catalogue, definitions }) => ({ catalogue, definitions }));
    return store.ingest({ exchanges, catalogues: records, needs });
  }
  const records = await lackedOf(store.run, catalogues);
  for (const group of slicesOf(records, TOOLS_PER_MESSAGE, sizeOf)) await handOverGroup(store.run, group);
  return store.ingest({ exchanges, catalogues: [], needs });
}

async function lackedOf(run: Store["run"], records: CatalogueRecord[]): Promise<CatalogueRecord[]> {
  const ids = records.map(({ catalogue }) => catalogue.id);
  const lacking = new Set(ids.length > 0 ? await run("lackingCatalogues", ids) : []);
  return records.filter(({ catalogue }) => lacking.has(catalogue.id));
}

async function handOverGroup(run: Store["run"], records: CatalogueRecord[]): Promise<void> {
  for (const slice of slicesOf(toolsOf(records), TOOLS_PER_MESSAGE)) {
    const owners = new Map(slice);
    const lacking = await run("lackingDefinitions", [...owners.keys()]);
    const definitions = new Map(lacking.map((hash) => [hash, owners.get(hash)?.definitions.get(hash) ?? "{}"]));
    if (definitions.size > 0) await run("addDefinitions", definitions);
  }
  let json = "";
  for (const slice of listing(records)) {
    json += slice;
    await nextTurn();
  }
  await run("addCatalogues", json);
}

function* toolsOf(records: CatalogueRecord[]): Generator<[hash: string, owner: CatalogueRecord]> {
  for (const record of records) for (const { hash } of record.catalogue.tools) yield [hash, record];
}
