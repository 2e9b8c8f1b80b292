/** A map that holds at least its `limit` newest entries, and at most twice as many. */
export class Latest<K, V> {
  readonly #limit: number;
  #young = new Map<K, V>();
  #old = new Map<K, V>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  get(key: K): V | undefined {
    return this.#young.get(key) ?? this.#old.get(key);
  }

  set(key: K, value: V): void {
    if (this.#young.size >= this.#limit) [this.#old, this.#young] = [this.#young, new Map<K, V>()];
    this.#young.set(key, value);
  }
}
