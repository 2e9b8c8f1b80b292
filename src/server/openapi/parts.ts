import * as z from "zod";
import { SEARCH_MODES } from "../../measure/exchange.js";
import { SOURCES } from "../../measure/label.js";
import { OUTCOMES } from "../../measure/verdict.js";

/** The schemas that the document names. They are kept out of zod's global registry, which is also the host's. */
export const COMPONENTS = new Map<z.ZodType, string>();

export function named<T extends z.ZodType>(id: string, schema: T): T {
  COMPONENTS.set(schema, id);
  return schema;
}

/** An object with one field for each key. */
export function each<K extends string, T extends z.ZodType>(keys: readonly K[], value: T): z.ZodObject<Record<K, T>> {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- every key is given
  return z.object(Object.fromEntries(keys.map((key) => [key, value])) as Record<K, T>);
}

export const text = z.string();
export const texts = z.array(text);
export const count = z.int();
export const flag = z.literal(true).optional();
export const tool = named("Tool", z.object({ name: text, server: text.optional() }));
export const outcome = named("Outcome", z.enum(OUTCOMES).describe("Later versions may add members."));
export const source = z.enum(SOURCES);
export const searchMode = z.enum(SEARCH_MODES);
