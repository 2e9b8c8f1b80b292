/** A set that forgets its oldest member when full. */
export class Recent<T> implements Iterable<T> {
  readonly #members = new Set<T>();
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(member: T): void {
    this.#members.delete(member);
    this.#members.add(member);
    for (const oldest of this.#members) {
      if (this.#members.size <= this.#limit) return;
      this.#members.delete(oldest);
    }
  }

  has(member: T): boolean {
    return this.#members.has(member);
  }

  delete(member: T): void {
    this.#members.delete(member);
  }

  [Symbol.iterator](): Iterator<T> {
    return this.#members.values();
  }
}

/** A map that forgets its oldest entry when full. */
export class RecentMap<K, V> extends Map<K, V> {
  readonly #limit: number;

  constructor(limit: number) {
    super();
    this.#limit = limit;
  }

  override set(key: K, value: V): this {
    this.delete(key);
    super.set(key, value);
    const [oldest] = this.keys();
    if (this.size > this.#limit && oldest !== undefined) this.delete(oldest);
    return this;
  }

  remember(key: K, work: () => V): V {
    const value = this.get(key) ?? work();
    this.set(key, value);
    return value;
  }
}
