import { type Schema, Validator } from "@cfworker/json-schema";
import { isObject, object } from "./json.js";

/** Whether a call's arguments fit its tool's schema. */
export type ArgumentCheck = (input: unknown) => boolean;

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

/** A schema that is missing or cannot be used finds no fault. */
export function argumentCheck(definition: string): ArgumentCheck {
  let validator: Validator | undefined;
  return (input) => {
    try {
      const schema = (): Schema => object(object(JSON.parse(definition, withoutRegularExpressions)).schema);
      validator ??= new Validator(schema(), "2020-12");
      return validator.validate(input).valid;
    } catch {
      return true;
    }
  };
}
