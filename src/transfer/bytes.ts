import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { STDIN } from "./files.js";

const HEAD_BYTES = 64 * 1024;
const BYTE_ORDER_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

export type Chunks = AsyncIterable<Buffer>;

export interface Content {
  /** The first 64 KB or so, to tell the format by. */
  head: string;
  /** All of it, as UTF-8 with no byte order mark. */
  chunks: Chunks;
  close(): void;
}

/** `onBytes` is told how much of the file, as it is on disk, was read. */
export async function openContent(path: string, onBytes: (count: number) => void): Promise<Content> {
  const stream = path === STDIN ? process.stdin : createReadStream(path);
  const counted = async function* (): Chunks {
    for await (const chunk of stream as Chunks) {
      onBytes(chunk.length);
      yield chunk;
    }
  };
  const close = (): void => void stream.destroy();
  try {
    let { head, chunks } = await peek(counted());
    // An error in the pipeline also comes out of its last stream.
    if (isGzip(head)) ({ head, chunks } = await peek(pipeline(chunks, createGunzip(), () => undefined)));
    const encoding = BYTE_ORDER_MARKS[head.toString("hex", 0, 2)];
    if (encoding) ({ head, chunks } = await peek(asUtf8(chunks, encoding)));
    if (head.toString("hex", 0, 3) === "efbbbf") ({ head, chunks } = await peek(chunks, 3));
    return { head: head.toString(), chunks, close };
  } catch (error) {
    close();
    throw error;
  }
}

export function isGzip(bytes: Buffer): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

async function peek(source: Chunks, from = 0): Promise<{ head: Buffer; chunks: Chunks }> {
  const iterator = source[Symbol.asyncIterator]();
  const first: Buffer[] = [];
  for (let size = 0; size < HEAD_BYTES; ) {
    const next = await iterator.next();
    if (next.done) break;
    first.push(next.value);
    size += next.value.length;
  }
  const head = Buffer.concat(first).subarray(from);
  const chunks = async function* (): Chunks {
    yield head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  };
  return { head, chunks: chunks() };
}

async function* asUtf8(chunks: Chunks, encoding: string): Chunks {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}
