import { type Schema, Validator } from "@cfworker/json-schema";
import { isObject, object } from "./json.js";
import { plainlyFits } from "./plain-schema.js";
import { RecentMap } from "./recent.js";

const MAX_CHECKS = 5000;
/** By the hash of the definition, so that lists which have a tool in common share its check. */
const checks = new RecentMap<string, { schema: Schema; validator?: Validator }>(MAX_CHECKS);

/**
 * Patterns and formats are left unchecked: they are regular expressions, which a model's arguments could keep busy
 * on the host's event loop. Options that they alone told apart would then all match, so `oneOf` becomes `anyOf`.
 */
function withoutRegularExpressions(key: string, value: unknown): unknown {
  if ((key === "pattern" || key === "format") && typeof value === "string") return undefined;
  if (!isObject(value)) return value;
  const { oneOf, patternProperties, ...rest } = value;
  if (patternProperties !== undefined) delete rest.additionalProperties;
  return oneOf === undefined ? rest : { ...rest, ...(Array.isArray(oneOf) ? { anyOf: oneOf } : { oneOf }) };
}

/** Whether a call's arguments fit its tool's schema. One that is missing or cannot be used finds no fault. */
export function fitsSchema(input: unknown, hash: string, definitions: Map<string, string>): boolean {
  try {
    const parsed = (reviver?: typeof withoutRegularExpressions): Schema =>
      object(object(JSON.parse(definitions.get(hash) ?? "{}", reviver)).schema);
    let check = checks.get(hash);
    if (!check) checks.set(hash, (check = { schema: parsed() }));
    if (plainlyFits(input, check.schema)) return true;
    check.validator ??= new Validator(parsed(withoutRegularExpressions), "2020-12");
    return check.validator.validate(input).valid;
  } catch {
    return true;
  }
}
