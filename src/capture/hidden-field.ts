export interface HiddenField<T> {
  get(target: object): T | undefined;
  /** Once for each object. */
  set(target: object, value: T): void;
}

/** A constructor that returns another object gives that object the fields of its subclass. */
// oxlint-disable-next-line typescript/no-extraneous-class -- it is there to be extended
class Adopter {
  constructor(target: object) {
    return target;
  }
}

/**
 * A private field on objects that are not ours, which no reflection shows. Not a `WeakMap`, whose values outlive the
 * quick collections, and so would keep every call's objects for a full one.
 */
export function hiddenField<T>(): HiddenField<T> {
  class Field extends Adopter {
    readonly #value: T;

    constructor(target: object, value: T) {
      super(target);
      this.#value = value;
    }

    static read(target: object): T | undefined {
      return #value in target ? target.#value : undefined;
    }
  }
  return { get: (target) => Field.read(target), set: (target, value) => new Field(target, value) };
}
