/** The instrumentation scope of our meter and tracer. */
export const SCOPE = "toolsight";

/** One value for the process, however many copies of this module it loads. Change the name if the shape changes. */
export function processWide<T extends object>(name: string, create: () => T): T {
  const key = Symbol.for(`toolsight.otel.${name}`);
  if (!Reflect.has(globalThis, key)) Object.defineProperty(globalThis, key, { value: create(), configurable: true });
  return Reflect.get(globalThis, key);
}
