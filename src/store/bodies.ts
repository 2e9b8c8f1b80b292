/** The bodies of exchanges and turns: the id of a catalogue, then JSON shortened by its vocabulary, and packed. */
import type { Catalogue } from "../measure/catalogue.js";
import type { Positioned } from "../measure/order.js";
import { pack, unpack } from "./packing.js";
import { type Db, decode, inChunks } from "./schema.js";
import { Vocabulary } from "./vocabulary.js";

const ID_BYTES = 8;
const NO_CATALOGUE = "00".repeat(ID_BYTES);
const MAX_CACHED_WORDS = 200_000;

/** The columns that a body is read from. */
export const PACKED = ["id", "position", "body"] as const;

export interface PackedRow extends Positioned {
  body: Uint8Array;
}

const PLAIN = new Vocabulary();
/** A catalogue's id is a hash of its content, so one cache serves every store. */
const cached = new Map<string, Vocabulary>();
let cachedWords = 0;

function vocabularyOf(catalogue: Catalogue): Vocabulary {
  const known = cached.get(catalogue.id);
  if (known) return known;
  if (cachedWords > MAX_CACHED_WORDS) {
    cached.clear();
    cachedWords = 0;
  }
  const vocabulary = new Vocabulary(catalogue);
  cached.set(catalogue.id, vocabulary);
  cachedWords += vocabulary.size;
  return vocabulary;
}

export interface Unpacked {
  row: Positioned;
  json: string;
  /** Those that it draws on. The largest is used, and must then stay in the store for as long as the row does. */
  catalogues: (Catalogue | undefined)[];
}

export async function packRows<T extends Unpacked>(
  db: Db,
  kind: "exchange" | "turn",
  items: T[],
): Promise<(T & { body: Uint8Array })[]> {
  const largest = items.map(({ catalogues }) =>
    catalogues.reduce((a, b) => ((b?.tools.length ?? 0) > (a?.tools.length ?? 0) ? b : a), undefined),
  );
  // A process may remember a catalogue that the store has not, as after a rollback or a restore.
  const held = await inChunks(new Set(largest.map((catalogue) => catalogue?.id ?? NO_CATALOGUE)), (ids) =>
    db.selectFrom("toolsight_catalogues").select("id").where("id", "in", ids).execute(),
  );
  const usable = new Set(held.map(({ id }) => id).filter((id) => /^[\da-f]{16}$/.test(id) && id !== NO_CATALOGUE));
  return items.map((item, index) => {
    const catalogue = usable.has(largest[index]?.id ?? "") ? largest[index] : undefined;
    const text = (catalogue ? vocabularyOf(catalogue) : PLAIN).shorten(item.json, [
      item.row.id,
      String(item.row.position),
    ]);
    const body = Buffer.concat([Buffer.from(catalogue?.id ?? NO_CATALOGUE, "hex"), pack(text, kind)]);
    return Object.assign(item, { body });
  });
}

export async function unpackRows<T>(db: Db, rows: PackedRow[]): Promise<T[]> {
  const unpacked: T[] = [];
  for (const { id, position, body } of rows) {
    const catalogue = Buffer.from(body.buffer, body.byteOffset, ID_BYTES).toString("hex");
    const vocabulary = catalogue === NO_CATALOGUE ? PLAIN : (cached.get(catalogue) ?? (await load(db, catalogue)));
    unpacked.push(decode<T>(vocabulary.restore(unpack(body.subarray(ID_BYTES)), [id, String(position)])));
  }
  return unpacked;
}

async function load(db: Db, id: string): Promise<Vocabulary> {
  const row = await db.selectFrom("toolsight_catalogues").select("body").where("id", "=", id).executeTakeFirst();
  if (!row) throw new Error(`the store has lost catalogue ${id}, without which its exchanges cannot be read`);
  return vocabularyOf(decode<Catalogue>(row.body));
}
