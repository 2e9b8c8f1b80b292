// Two of Fisher and Yates's shuffles. Neither may change: a seed must give the curve that it gave, and a resumed eval
// must deal what it dealt.

import { hash } from "node:crypto";

type Key = (string | number)[];

/** `items` in an order that follows from the key and their number alone. It works only for what is taken. */
export function* shuffled<T>(items: readonly T[], ...key: Key): Generator<T> {
  const seed = JSON.stringify(key);
  const moved = new Map<number, number>();
  let block = Buffer.alloc(0);
  for (let place = 0; place < items.length; place++) {
    if (place % 16 === 0) block = hash("sha512", `${seed}${place}`, "buffer");
    const pick = place + Math.floor((block.readUInt32BE((place % 16) * 4) / 2 ** 32) * (items.length - place));
    const item = items[moved.get(pick) ?? pick];
    moved.set(pick, moved.get(place) ?? place);
    if (item !== undefined) yield item;
  }
}

/** For speed, where all of a long list is wanted for each request: a xorshift generator starts from the key's hash. */
export function permutation(length: number, key: string): Int32Array {
  let state = hash("sha256", key, "buffer").readInt32BE() || 1;
  const order = new Int32Array(length);
  for (let place = 0; place < length; place++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    const other = Math.floor(((state >>> 0) / 2 ** 32) * (place + 1));
    order[place] = order[other] ?? 0;
    order[other] = place;
  }
  return order;
}
