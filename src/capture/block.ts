const [SMALL, LARGE] = [2048, 65_536];
const MAX_SPARE = 32;

/** For speed, large blocks are used again: new memory is slow to touch, and brings on full collections. */
const spare: Buffer[] = [];

/** Bytes that wait to be read. More may join them until they are taken. */
export class Block {
  #bytes: Buffer | undefined;
  #size = 0;
  #isTaken = false;
  readonly capacity: number;

  /** A block that fills up before it is read is followed by a large one. */
  constructor(first: Uint8Array, previous?: Block) {
    this.capacity = Math.max(first.length, previous && !previous.#isTaken ? LARGE : SMALL);
    this.#bytes = (this.capacity === LARGE && spare.pop()) || Buffer.allocUnsafe(this.capacity);
    this.add(first);
  }

  /** Copies the chunk, since the app may reuse its memory. Returns false if it is too late, or there is no room. */
  add(chunk: Uint8Array): boolean {
    const size = this.#size + chunk.length;
    if (this.#isTaken || size > this.capacity) return false;
    this.#bytes?.set(chunk, this.#size);
    this.#size = size;
    return true;
  }

  /** The bytes stay as they are until `release`. */
  take(): Uint8Array {
    this.#isTaken = true;
    const bytes = this.#bytes?.subarray(0, this.#size) ?? new Uint8Array();
    if (this.capacity !== LARGE || this.#size >= LARGE / 4) return bytes;
    // A reader that keeps these few would keep the whole block.
    const copy = Buffer.from(bytes);
    this.release();
    return copy;
  }

  release(): void {
    if (this.#bytes && this.capacity === LARGE && spare.length < MAX_SPARE) spare.push(this.#bytes);
    this.#bytes = undefined;
  }
}
