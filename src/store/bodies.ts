/** The bodies of exchanges and turns: the id of a catalogue, the number of a table of phrases, and JSON in shorthand. */
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Catalogue } from "../measure/catalogue.js";
import type { Positioned } from "../measure/order.js";
import { lackingCatalogues } from "./held-catalogues.js";
import { PHRASES, PHRASES_FOR } from "./phrases.js";
import { type Db, decode } from "./schema.js";
import { expand, type Known, Phrases, shorten } from "./shorthand.js";
import { Vocabulary } from "./vocabulary.js";

const ID_BYTES = 8;
const NO_CATALOGUE = "00".repeat(ID_BYTES);
const HEAD_BYTES = ID_BYTES + 1;
/** Shorthand of so many bytes holds text or long lists, and is deflated too. That adds this to the table's number. */
const [LONG, DEFLATED] = [600, 0x80];
const MAX_CACHED_WORDS = 200_000;

/** The columns that a body is read from. */
export const PACKED = ["id", "position", "body"] as const;

export interface PackedRow extends Positioned {
  body: Uint8Array;
}

const TABLES = PHRASES.map((phrases) => new Phrases(phrases));
const scratch = Buffer.allocUnsafeSlow(32_768);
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
  cachedWords += vocabulary.words.length;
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
  kind: keyof typeof PHRASES_FOR,
  items: T[],
): Promise<(T & { body: Uint8Array })[]> {
  const largest = items.map(({ catalogues }) =>
    catalogues.reduce((a, b) => ((b?.tools.length ?? 0) > (a?.tools.length ?? 0) ? b : a), undefined),
  );
  const ids = [...new Set(largest.map((catalogue) => catalogue?.id ?? NO_CATALOGUE))];
  const usable = new Set(ids.filter((id) => /^[\da-f]{16}$/.test(id) && id !== NO_CATALOGUE));
  for (const id of await lackingCatalogues(db, [...usable])) usable.delete(id);
  return items.map((item, index) => {
    const catalogue = usable.has(largest[index]?.id ?? "") ? largest[index] : undefined;
    return Object.assign(item, { body: bodyOf(item, PHRASES_FOR[kind], catalogue) });
  });
}

function bodyOf({ row, json }: Unpacked, table: number, catalogue: Catalogue | undefined): Uint8Array {
  const room = HEAD_BYTES + 3 * json.length;
  const bytes = room <= scratch.length ? scratch : Buffer.allocUnsafe(room);
  const size = shorten(json, knownOf(row, table, catalogue ? vocabularyOf(catalogue) : PLAIN), bytes, HEAD_BYTES);
  bytes.write(catalogue?.id ?? NO_CATALOGUE, "hex");
  bytes[ID_BYTES] = size < LONG ? table : table + DEFLATED;
  if (size < LONG) return Buffer.from(bytes.subarray(0, size));
  return Buffer.concat([bytes.subarray(0, HEAD_BYTES), deflateRawSync(bytes.subarray(HEAD_BYTES, size), { level: 3 })]);
}

function knownOf({ id, position }: Positioned, table: number, vocabulary: Vocabulary): Known {
  const phrases = TABLES[table];
  if (!phrases) throw new Error(`the stored body of ${id} is damaged`);
  return { phrases, vocabulary, own: [id, String(position)] };
}

/** For speed, those whose JSON lacks the text `containing` are left out unparsed. */
export async function unpackRows<T>(db: Db, rows: PackedRow[], containing = ""): Promise<T[]> {
  const unpacked: T[] = [];
  for (const row of rows) {
    const { body } = row;
    const catalogue = Buffer.from(body.buffer, body.byteOffset, ID_BYTES).toString("hex");
    const vocabulary = catalogue === NO_CATALOGUE ? PLAIN : (cached.get(catalogue) ?? (await load(db, catalogue)));
    const [form, rest] = [body[ID_BYTES] ?? 0, body.subarray(HEAD_BYTES)];
    const shorthand = form < DEFLATED ? rest : inflateRawSync(rest);
    const json = expand(shorthand, knownOf(row, form % DEFLATED, vocabulary));
    if (json.includes(containing)) unpacked.push(decode<T>(json));
  }
  return unpacked;
}

async function load(db: Db, id: string): Promise<Vocabulary> {
  const row = await db.selectFrom("toolsight_catalogues").select("body").where("id", "=", id).executeTakeFirst();
  if (!row) throw new Error(`the store has lost catalogue ${id}, without which its exchanges cannot be read`);
  return vocabularyOf(decode<Catalogue>(row.body));
}
