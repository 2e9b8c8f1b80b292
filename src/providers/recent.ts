/** A set that forgets its oldest member when full. */
export class Recent<T> implements Iterable<T> {
  readonly #members = new Set<T>();
  /** Kept for speed, as a new iterator steps over every deleted slot. One left idle would keep old tables alive. */
  #oldest: Iterator<T> | undefined;
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(member: T): void {
    this.delete(member);
    this.#members.add(member);
    if (this.#members.size > this.#limit) this.#members.delete((this.#oldest ??= this.#members.values()).next().value);
  }

  has(member: T): boolean {
    return this.#members.has(member);
  }

  delete(member: T): void {
    if (this.#members.delete(member)) this.#oldest = undefined;
  }

  [Symbol.iterator](): Iterator<T> {
    return this.#members.values();
  }
}

/** A map that forgets its oldest entry when full. */
export class RecentMap<K, V> extends Map<K, V> {
  /** Kept as in `Recent`. */
  #oldest: Iterator<K> | undefined;
  readonly #limit: number;

  constructor(limit: number) {
    super();
    this.#limit = limit;
  }

  override set(key: K, value: V): this {
    this.delete(key);
    super.set(key, value);
    if (this.size > this.#limit) super.delete((this.#oldest ??= this.keys()).next().value);
    return this;
  }

  override delete(key: K): boolean {
    const had = super.delete(key);
    if (had) this.#oldest = undefined;
    return had;
  }

  remember(key: K, work: () => V): V {
    const value = this.get(key) ?? work();
    this.set(key, value);
    return value;
  }
}
