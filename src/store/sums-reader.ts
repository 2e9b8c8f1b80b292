import { heldIn } from "../measure/collections.js";
import { unpack } from "./packing.js";
import { type Db, decode } from "./schema.js";
import type { PackedSums } from "./sums.js";

/** As they are stored. Unpacked, they take some ten times as much. */
const MAX_KEPT_BYTES = 2_000_000;

type Reader = (body: Uint8Array) => PackedSums;

const readers = new WeakMap<Db, Reader>();

/** Unpacks the rows of the rollups, each once in a transaction, since the windows of a scrape share most of theirs. */
export function sumsReader(db: Db): Reader {
  return heldIn(readers, db, newReader);
}

function newReader(): Reader {
  // By content, so that none can be stale.
  const kept = new Map<string, PackedSums>();
  let bytes = 0;
  return (body) => {
    const key = Buffer.from(body.buffer, body.byteOffset, body.length).toString("latin1");
    let sums = kept.get(key);
    if (sums) return sums;
    sums = decode<PackedSums>(unpack(body));
    if ((bytes += body.length) <= MAX_KEPT_BYTES) kept.set(key, sums);
    return sums;
  };
}
