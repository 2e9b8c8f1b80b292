import { object, parse, string } from "./json.js";

/** A frame's total length, the length of its headers, and a checksum of the two. Another checksum ends it. */
const PRELUDE = 12;
const CHECKSUM = 4;
/** AWS allows 24 MB of payload and 128 kB of headers. */
const MAX_FRAME = 25 * 2 ** 20;
/** The size of a header's value, by its type. Those that are absent give their own. */
const VALUE_SIZES = [0, 0, 1, 2, 4, 8, undefined, undefined, 8, 16];
const STRING = 7;

/** A frame starts with its length, whose first byte starts no text. */
export function startsFrame(byte: number | undefined): boolean {
  return byte === 0 || byte === 1;
}

/**
 * Splits AWS's binary event stream, cut anywhere, into events. The checksums are the client's to verify. AWS's own
 * codec is 7 MB with what it needs, and would have to be loaded before the first byte came.
 */
export class FrameParser {
  readonly #onEvent: (event: string | undefined, data: string) => void;
  #pieces: Uint8Array[] = [];
  #size = 0;
  #needed = PRELUDE;

  constructor(onEvent: (event: string | undefined, data: string) => void) {
    this.#onEvent = onEvent;
  }

  feed(bytes: Uint8Array): void {
    if (this.#needed === Infinity) return;
    this.#size += bytes.length;
    // A copy, since the caller may use its memory again.
    if (this.#size < this.#needed) return void this.#pieces.push(Buffer.from(bytes));

    let rest = Buffer.concat([...this.#pieces, bytes]);
    for (this.#needed = lengthOf(rest); rest.length >= this.#needed; this.#needed = lengthOf(rest)) {
      this.#read(rest.subarray(0, this.#needed));
      rest = rest.subarray(this.#needed);
    }
    this.#pieces = [rest];
    this.#size = rest.length;
  }

  #read(frame: Buffer): void {
    const start = PRELUDE + frame.readUInt32BE(4);
    const headers = headersIn(frame.subarray(PRELUDE, start));
    if (headers.has(":exception-type") || headers.has(":error-code")) return this.#onEvent("error", '{"type":"error"}');
    const event = headers.get(":event-type");
    const payload = frame.toString("utf8", start, frame.length - CHECKSUM);
    if (event !== "chunk") return this.#onEvent(event, payload);
    // The invoke API wraps each of the model's own events.
    this.#onEvent(undefined, Buffer.from(string(object(parse(payload)).bytes) ?? "", "base64").toString());
  }
}

/** How many bytes it takes to read on. After a frame that cannot be one, no number will do. */
function lengthOf(bytes: Buffer): number {
  if (bytes.length < PRELUDE) return PRELUDE;
  const length = bytes.readUInt32BE(0);
  return length > MAX_FRAME || length < PRELUDE + bytes.readUInt32BE(4) + CHECKSUM ? Infinity : length;
}

/** Those whose value is a string. */
function headersIn(bytes: Buffer): Map<string, string> {
  const headers = new Map<string, string>();
  for (let at = 0; at < bytes.length; ) {
    const typeAt = at + 1 + (bytes[at] ?? 0);
    const type = bytes[typeAt] ?? 0;
    const size = VALUE_SIZES[type] ?? 2 + (bytes[typeAt + 1] ?? 0) * 256 + (bytes[typeAt + 2] ?? 0);
    const end = typeAt + 1 + size;
    if (type === STRING) headers.set(bytes.toString("utf8", at + 1, typeAt), bytes.toString("utf8", typeAt + 3, end));
    at = end;
  }
  return headers;
}
