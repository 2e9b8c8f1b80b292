/** Wire data is read leniently: a field of the wrong type reads as absent, and nothing here throws. */
export type Json = Record<string, unknown>;

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function object(value: unknown): Json {
  return isObject(value) ? value : {};
}

export function array(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function objects(value: unknown): Json[] {
  return array(value).filter(isObject);
}

export function string(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function count(value: unknown): number {
  return typeof value === "number" && Number.isSafeInteger(value) && value > 0 ? value : 0;
}

export function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The text of pieces of UTF-8. */
export function decoded(pieces: Buffer[]): string {
  const [only] = pieces;
  return (only && pieces.length === 1 ? only : Buffer.concat(pieces)).toString();
}

/** `undefined` also for a value that is nested too deeply, as the arguments of a model in a loop can be. */
export function stringify(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}

/** Arguments that come as JSON text. Some hosts send nothing for none, or the object itself. */
export function argumentsOf(value: unknown): unknown {
  return typeof value === "string" ? parse(value.trim() || "{}") : (value ?? {});
}

/** The text of a message's content, whether that is a string or a list of parts. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return objects(content)
    .map((part) => part.text)
    .filter(string)
    .join("\n");
}

/** As `Number`, which throws for an object that has a member named `toString`. */
export function numeric(value: unknown): number {
  return typeof value === "object" && value !== null ? NaN : Number(value);
}
