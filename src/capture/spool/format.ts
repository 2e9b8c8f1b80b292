/**
 * Version 1 of the spool's files, which every later release must read. Each is JSON lines in gzip, whose checksum shows
 * damage. A batch has `{ catalogues: [id] }`, then an exchange a line. A catalogue has itself without its tools, then
 * two lines a tool: its entry and its definition. Fields may be added; any other change needs a new version in the names.
 */
import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import type { Catalogue, CatalogueTool } from "../../measure/catalogue.js";
import { catalogueId, digest } from "../../providers/identity.js";
import { array, isObject, object, parse, string } from "../../providers/json.js";
import type { CatalogueRecord } from "../../providers/tool-list.js";
import { slicesOf } from "../../store/slices.js";
import { redactKeys } from "../../support/redact.js";

/** The event loop gets a turn after so many. */
const CHARACTERS_PER_SLICE = 64_000;
/** More than any file of ours unpacks to, and less than a string can hold. */
const MAX_CHARACTERS = 500_000_000;

export class Damaged extends Error {}

export interface SpooledBatch {
  catalogues: string[];
  exchanges: string[];
}

export function encodeBatch({ catalogues, exchanges }: SpooledBatch): Promise<Buffer> {
  return pack([JSON.stringify({ catalogues }), ...exchanges]);
}

export async function readBatch(path: string, count: number): Promise<SpooledBatch> {
  const exchanges: string[] = [];
  const head = await unpack(path, (line) => {
    if (!isObject(parse(line))) throw new Damaged("a line is no exchange");
    exchanges.push(line);
  });
  if (exchanges.length !== count) throw new Damaged(`it holds ${exchanges.length} of ${count} exchanges`);
  return { catalogues: array(head.catalogues).flatMap((id) => string(id) ?? []), exchanges };
}

export function encodeCatalogue(record: CatalogueRecord): Promise<Buffer> {
  return pack(linesOf(record));
}

function* linesOf({ catalogue: { tools, ...head }, definitions }: CatalogueRecord): Generator<string> {
  yield JSON.stringify(head);
  for (const tool of tools) {
    const definition = definitions.get(tool.hash) ?? "{}";
    const kept = redactKeys(definition);
    yield JSON.stringify(kept === definition ? tool : { ...tool, hash: digest(kept) });
    yield kept;
  }
}

/** A collector checks hashes, so a catalogue that had a key taken out comes back with an id that fits what is left. */
export async function readCatalogue(path: string): Promise<CatalogueRecord> {
  const tools: CatalogueTool[] = [];
  const definitions = new Map<string, string>();
  let entry: CatalogueTool | undefined;
  const head = await unpack(path, (line) => {
    if (entry) definitions.set(entry.hash, line);
    const value = entry ? undefined : object(parse(line));
    if (value && !string(value.hash)) throw new Damaged("a line is no tool");
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the checksum vouches for the rest
    entry = value as CatalogueTool | undefined;
    if (entry) tools.push(entry);
  });
  if (entry || !string(head.source)) throw new Damaged("it is no catalogue");
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- as above
  const catalogue = { ...head, tools } as Catalogue;
  return { catalogue: { ...catalogue, id: catalogueId(catalogue) }, definitions };
}

async function pack(lines: Iterable<string>): Promise<Buffer> {
  function* texts(): Generator<string> {
    for (const slice of slicesOf(lines, CHARACTERS_PER_SLICE, ({ length }) => length)) yield `${slice.join("\n")}\n`;
  }
  const gzip = createGzip({ level: 1 });
  const [bytes] = await Promise.all([buffer(gzip), pipeline(Readable.from(texts(), { highWaterMark: 1 }), gzip)]);
  return bytes;
}

/** Returns the first line's fields, and gives `take` each of the others. */
async function unpack(path: string, take: (line: string) => void): Promise<Record<string, unknown>> {
  const [file, gunzip] = [createReadStream(path), createGunzip()];
  file.on("error", (error) => gunzip.destroy(error)).pipe(gunzip);
  let [head, rest, characters]: [unknown, string, number] = [undefined, "", 0];
  try {
    for await (const chunk of gunzip.setEncoding("utf8") as AsyncIterable<string>) {
      if ((characters += chunk.length) > MAX_CHARACTERS) throw new Damaged("it is too large");
      const lines = chunk.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      for (const line of lines) {
        if (head === undefined) head = parse(line) ?? null;
        else take(line);
      }
    }
  } catch (error) {
    throw error instanceof Error && string(object(error).code)?.startsWith("Z_") ? new Damaged(error.message) : error;
  } finally {
    file.destroy();
  }
  if (!isObject(head) || rest !== "") throw new Damaged("it is cut short");
  return head;
}
