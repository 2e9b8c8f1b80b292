import type { Catalogue } from "../measure/catalogue.js";
import { flatMap, groupBy, uniqueBy } from "../measure/collections.js";
import type { Exchange } from "../measure/exchange.js";
import { byRevision, isWithdrawal, type Revision } from "../measure/label.js";
import { digest } from "../providers/identity.js";
import type { CatalogueRecord } from "../providers/tool-list.js";
import { redactKeys } from "../support/redact.js";
import { PACKED, packRows, unpackRows } from "./bodies.js";
import { storeOverlapped } from "./overlap.js";
import { type Db, decode, inChunks } from "./schema.js";
import type { Workspace } from "./workspace.js";

const MAX_CACHED_TOOLS = 200_000;

/** Returns the exchanges that the store did not have. */
export async function insertExchanges(workspace: Workspace, bodies: string[]): Promise<Exchange[]> {
  const offered = uniqueBy(
    bodies.map((body) => ({ body, exchange: decode<Exchange>(body) })),
    ({ exchange }) => exchange.id,
  );
  const { db } = workspace;
  const catalogues = await workspace.catalogues(flatMap(offered, ({ exchange }) => exchange.catalogues));
  const unpacked = offered.map(({ body, exchange }) => ({
    row: exchange,
    json: body,
    catalogues: exchange.catalogues.map((id) => catalogues.get(id)),
  }));
  const inserted = await storeOverlapped(
    unpacked,
    (part) => packRows(db, "exchange", part),
    (packed) =>
      inChunks(packed, (chunk) =>
        db
          .insertInto("toolsight_exchanges")
          .values(chunk.map(({ row: { id, position }, body }) => ({ id, position, body })))
          .onConflict((conflict) => conflict.doNothing())
          .returning("id")
          .execute(),
      ),
  );
  const fresh = new Set(inserted.map(({ id }) => id));
  return offered.map(({ exchange }) => exchange).filter(({ id }) => fresh.has(id));
}

export async function selectExchanges(db: Db, ids: string[]): Promise<Exchange[]> {
  return unpackRows(db, await db.selectFrom("toolsight_exchanges").select(PACKED).where("id", "in", ids).execute());
}

export async function insertCatalogues(db: Db, records: CatalogueRecord[]): Promise<void> {
  const inserted = await inChunks(records, (chunk) =>
    db
      .insertInto("toolsight_catalogues")
      .values(chunk.map(({ catalogue }) => ({ id: catalogue.id, body: JSON.stringify(catalogue) })))
      .onConflict((conflict) => conflict.doNothing())
      .returning("id")
      .execute(),
  );
  const fresh = new Set(inserted.map(({ id }) => id));
  const definitions = records.flatMap(({ catalogue, definitions }) =>
    fresh.has(catalogue.id) ? [...definitions] : [],
  );
  await insertDefinitions(db, new Map(definitions));
}

export async function insertDefinitions(db: Db, definitions: Map<string, string>): Promise<void> {
  await inChunks(definitions, (chunk) =>
    db
      .insertInto("toolsight_definitions")
      .values(chunk.map(([hash, body]) => ({ hash, body: redactKeys(body) })))
      .onConflict((conflict) => conflict.doNothing())
      .execute(),
  );
}

/** A catalogue's id is a hash of its content, so a cached one can never be stale. */
export class CatalogueCache {
  readonly #cached = new Map<string, Catalogue>();
  #tools = 0;

  async load(db: Db, ids: Iterable<string>): Promise<Map<string, Catalogue>> {
    const found = new Map<string, Catalogue>();
    const missing: string[] = [];
    for (const id of new Set(ids)) {
      const cached = this.#cached.get(id);
      if (cached) found.set(id, cached);
      else missing.push(id);
    }
    const rows = await inChunks(missing, (chunk) =>
      db.selectFrom("toolsight_catalogues").select("body").where("id", "in", chunk).execute(),
    );
    for (const catalogue of rows.map(({ body }) => decode<Catalogue>(body))) {
      found.set(catalogue.id, catalogue);
      this.#remember(catalogue);
    }
    return found;
  }

  #remember(catalogue: Catalogue): void {
    if (this.#tools > MAX_CACHED_TOOLS) {
      this.#cached.clear();
      this.#tools = 0;
    }
    this.#cached.set(catalogue.id, catalogue);
    this.#tools += catalogue.tools.length + 1;
  }
}

/** Returns whether the store lacked it. */
export async function insertRevision(db: Db, revision: Revision): Promise<boolean> {
  const body = JSON.stringify(revision);
  const reference = isWithdrawal(revision) ? "" : revision.reference;
  const inserted = await db
    .insertInto("toolsight_labels")
    .values({ id: revision.id, position: revision.position, digest: digest(body), body, reference })
    .onConflict((conflict) => conflict.doNothing())
    .returning("id")
    .execute();
  return inserted.length > 0;
}

/** Every revision of each label, oldest first. */
export async function selectRevisions(db: Db, ids: Iterable<string>): Promise<Map<string, Revision[]>> {
  const rows = await inChunks(ids, (chunk) =>
    db.selectFrom("toolsight_labels").select("body").where("id", "in", chunk).execute(),
  );
  return groupBy(rows.map(({ body }) => decode<Revision>(body)).sort(byRevision), ({ id }) => id);
}
