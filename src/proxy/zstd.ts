import { Decompress } from "fzstd";

const MAGIC = 0xfd2fb528;
const SKIPPABLE = 0x184d2a5;
const SINGLE_SEGMENT = 0x20;
const CHECKSUM = 0x04;
const RUN_BLOCK = 1;

/** Node 20 has no zstd of its own. Throws a `RangeError` as soon as the result passes `maxBytes`. */
export function zstd(bytes: Buffer, maxBytes: number): Buffer {
  // The decoder sets aside whatever window a frame's header asks for.
  for (const window of windowsOf(bytes)) if (window > maxBytes) throw new RangeError("too large");
  const blocks: Uint8Array[] = [];
  let length = 0;
  new Decompress((block) => {
    length += block.length;
    if (length > maxBytes) throw new RangeError("too large");
    blocks.push(block);
  }).push(bytes);
  return Buffer.concat(blocks);
}

/** The window of each frame, by RFC 8878. */
function* windowsOf(bytes: Buffer): Generator<number> {
  let at = 0;
  const next = (size: number): number =>
    bytes.subarray(at, (at += size)).reduceRight((value, byte) => value * 256 + byte, 0);

  while (at < bytes.length) {
    const magic = next(4);
    if (magic !== MAGIC) {
      if (magic >>> 4 !== SKIPPABLE) return;
      const skippable = next(4);
      at += skippable;
      continue;
    }
    const flags = next(1);
    const exponent = flags & SINGLE_SEGMENT ? undefined : next(1) >> 3;
    next([0, 1, 2, 4][flags & 3] ?? 0);
    const contentSize = next([exponent === undefined ? 1 : 0, 2, 4, 8][flags >> 6] ?? 0);
    yield exponent === undefined ? contentSize : 2 ** (10 + exponent);
    for (let isLast = false; !isLast && at < bytes.length; ) {
      const block = next(3);
      isLast = (block & 1) === 1;
      at += ((block >> 1) & 3) === RUN_BLOCK ? 1 : block >> 3;
    }
    if (flags & CHECKSUM) at += 4;
  }
}
