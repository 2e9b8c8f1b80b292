import { object } from "../providers/json.js";

export interface Watcher {
  value(value: unknown): void;
  /** May come more than once. */
  end?(): void;
}

const ENDINGS = new Set<unknown>(["return", "throw", "close", Symbol.dispose, Symbol.asyncDispose]);

/**
 * The same async iterable or iterator, with a watcher beside its reader. Nothing is read ahead, and the reader gets
 * the very promises that the source made, so values, errors and their timing stay as they are.
 */
export function watchIterable<T extends object>(source: T, watcher: Watcher): T {
  const see = (result: unknown): void => {
    try {
      const { done, value } = object(result);
      if (done) watcher.end?.();
      else watcher.value(value);
    } catch {
      // A value that cannot be read is the reader's business.
    }
  };
  const end = (): void => see({ done: true });

  const after = (key: string | symbol, result: unknown): unknown => {
    if (key === "next") Promise.resolve(result).then(see, end);
    else if (ENDINGS.has(key)) end();
    if (result === source) return watched;
    // The SDK's iterator is not the query itself, and ends differently.
    const isIterator = key === Symbol.asyncIterator && typeof result === "object" && result !== null;
    return isIterator ? watchIterable(result, watcher) : result;
  };

  const methods = new WeakMap<object, unknown>();
  const watched = new Proxy(source, {
    get(target, key): unknown {
      const member: unknown = Reflect.get(target, key);
      if (typeof member !== "function" || key === "constructor" || isFixed(target, key)) return member;
      // Private fields are found only on the source.
      const apply = (_: unknown, self: unknown, given: unknown[]): unknown =>
        after(key, Reflect.apply(member, self === watched ? target : self, given));
      if (!methods.has(member)) methods.set(member, new Proxy(member, { apply }));
      return methods.get(member);
    },
    set: (target, key, value) => Reflect.set(target, key, value),
  });
  return watched;
}

/** A proxy must give a frozen member as it is. */
function isFixed(target: object, key: string | symbol): boolean {
  const own = Reflect.getOwnPropertyDescriptor(target, key);
  return own?.configurable === false && own.writable === false;
}
