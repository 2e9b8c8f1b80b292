import { isObject } from "./json.js";

/** Keywords that ask nothing of a value. */
const NOTES = new Set(["description", "title", "default", "examples", "$schema"]);

/**
 * For speed: most arguments fit a schema of the commonest keywords, which takes no validator to see. False means only
 * that it is not plain to see.
 */
export function plainlyFits(value: unknown, schema: unknown): boolean {
  if (!isObject(schema) || value === undefined) return false;
  for (const keyword in schema) if (!meets(value, keyword, schema[keyword], schema.properties)) return false;
  return true;
}

function meets(value: unknown, keyword: string, rule: unknown, properties: unknown): boolean {
  switch (keyword) {
    case "type":
      if (rule === "integer") return Number.isInteger(value);
      return rule === (Array.isArray(value) ? "array" : value === null ? "null" : typeof value);
    case "properties":
      return everyMember(
        value,
        (key, member) => isObject(rule) && (!Object.hasOwn(rule, key) || plainlyFits(member, rule[key])),
      );
    case "additionalProperties":
      return rule === true || everyMember(value, (key) => isObject(properties) && Object.hasOwn(properties, key));
    case "required":
      return isObject(value) && Array.isArray(rule) && rule.every((key) => Object.hasOwn(value, key));
    case "items":
      return Array.isArray(value) && value.every((item) => plainlyFits(item, rule));
    case "enum":
      return Array.isArray(rule) && rule.includes(value);
    default:
      return NOTES.has(keyword);
  }
}

function everyMember(value: unknown, test: (key: string, member: unknown) => boolean): boolean {
  if (!isObject(value)) return false;
  for (const key in value) if (!test(key, value[key])) return false;
  return true;
}
