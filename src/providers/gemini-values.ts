import { isObject, type Json, string } from "./json.js";

const MAX_DEPTH = 64;
const MAX_GAP = 100;
const PATH_STEP = /\.([^.[]+)|\[(\d+)\]|\[(?:'([^']*)'|"([^"]*)")\]/g;

/** Gemini's `parameters` are OpenAPI's dialect: types in capitals, `nullable`, and numbers in an `enum` as text. */
export function jsonSchemaOf(schema: unknown, depth = 0): unknown {
  if (!isObject(schema) || depth > MAX_DEPTH) return schema;
  const { nullable, ...rest } = schema;
  const convert = (inner: unknown): unknown => jsonSchemaOf(inner, depth + 1);
  const type = string(rest.type)?.toLowerCase();
  if (type === "type_unspecified") delete rest.type;
  else if (type !== undefined) rest.type = nullable === true ? [type, "null"] : type;
  if (nullable === true || (type !== undefined && type !== "string")) delete rest.enum;
  if (isObject(rest.items)) rest.items = convert(rest.items);
  if (Array.isArray(rest.anyOf))
    rest.anyOf = [...rest.anyOf.map(convert), ...(nullable === true ? [{ type: "null" }] : [])];
  if (isObject(rest.properties)) {
    rest.properties = Object.fromEntries(Object.entries(rest.properties).map(([name, each]) => [name, convert(each)]));
  }
  return rest;
}

/** Streamed arguments come as values at JSON paths, and a string comes in several pieces. */
export function addPartialArguments(args: Json, pieces: Json[]): void {
  for (const { jsonPath, stringValue, numberValue, boolValue } of pieces) {
    const steps = [...(string(jsonPath) ?? "").matchAll(PATH_STEP)].map(([, name, index, single, double]) =>
      index === undefined ? (name ?? single ?? double ?? "") : Number(index),
    );
    let holder: unknown = args;
    for (const [at, step] of steps.slice(0, MAX_DEPTH).entries()) {
      if (!canHold(holder, step)) break;
      const known: unknown = Object.hasOwn(holder, step) ? Reflect.get(holder, step) : undefined;
      const next = steps[at + 1];
      const text = typeof stringValue === "string" ? (string(known) ?? "") + stringValue : undefined;
      const leaf = text ?? numberValue ?? boolValue ?? null;
      const value = next === undefined ? leaf : (known ?? (typeof next === "number" ? [] : {}));
      // Defined rather than set, since the model chooses the names and may choose `__proto__`.
      Reflect.defineProperty(holder, step, { value, enumerable: true, writable: true, configurable: true });
      holder = value;
    }
  }
}

function canHold(holder: unknown, step: string | number): holder is object {
  return typeof step === "string" ? isObject(holder) : Array.isArray(holder) && step <= holder.length + MAX_GAP;
}
