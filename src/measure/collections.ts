/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** A `Map` or a `WeakMap`. */
interface Holder<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** What a map holds under a key, which is made and put there if there is nothing yet. */
export function heldIn<K, V>(map: Holder<K, V>, key: K, make: () => NoInfer<V>): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

/** The first item of each key, in order. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  const firsts = new Map<string, T>();
  for (const item of items) {
    const key = keyOf(item);
    if (!firsts.has(key)) firsts.set(key, item);
  }
  return [...firsts.values()];
}

/** The first so many in that order, which must leave no ties. For speed, the rest are never sorted. */
export function firstBy<T>(items: T[], count: number, compare: (a: T, b: T) => number): T[] {
  if (count >= items.length / 4) return items.toSorted(compare).slice(0, count);
  let [kept, last]: [T[], T | undefined] = [[], undefined];
  for (const item of count > 0 ? items : []) {
    if (last !== undefined && compare(item, last) > 0) continue;
    if (kept.push(item) < 2 * count) continue;
    kept = kept.sort(compare).slice(0, count);
    last = kept.at(-1);
  }
  return kept.sort(compare).slice(0, count);
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function isDefined<T>(value: T | undefined): value is T {
  return value !== undefined;
}

/** For hot paths: the array's own `flatMap` takes about ten times as long. */
export function flatMap<T, U>(items: readonly T[], map: (item: T, index: number) => readonly U[]): U[] {
  const all: U[] = [];
  items.forEach((item, index) => {
    for (const each of map(item, index)) all.push(each);
  });
  return all;
}

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
