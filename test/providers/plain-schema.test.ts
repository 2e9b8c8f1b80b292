import { Validator } from "@cfworker/json-schema";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { plainlyFits } from "../../src/providers/plain-schema.js";

const KEY = fc.constantFrom("a", "b", "constructor", "type");
const SCALAR = fc.constantFrom("x", "", 1, 2.5, true, null);
const { value: VALUE, schema: SCHEMA } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    SCALAR,
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(KEY, tie("value"), { maxKeys: 2, noNullPrototype: true }),
  ),
  keyword: fc.oneof(
    { maxDepth: 3 },
    fc.record({ type: fc.constantFrom("string", "integer", "number", "boolean", "null", "array", "object") }),
    fc.record({ required: fc.array(KEY, { maxLength: 1 }) }),
    fc.record({ enum: fc.array(SCALAR, { maxLength: 3 }) }),
    fc.record({ additionalProperties: fc.oneof(fc.boolean(), tie("schema")) }),
    fc.record({ properties: fc.dictionary(KEY, fc.oneof(fc.boolean(), tie("schema")), { maxKeys: 3 }) }),
    fc.record({ items: tie("schema") }),
    fc.constantFrom({ description: "A note" }, { minLength: 1 }, { maximum: 2 }, { not: {} }),
  ),
  schema: fc.array(tie("keyword"), { maxLength: 2 }).map((keywords) => Object.assign({}, ...keywords)),
}));

describe("arguments that plainly fit", () => {
  it("are valid to the validator too", () => {
    let plain = 0;
    const agrees = (value, schema) => {
      if (Object.keys(schema).length === 0 || !plainlyFits(value, schema)) return true;
      plain++;
      return new Validator(structuredClone(schema), "2020-12").validate(value).valid;
    };
    fc.assert(fc.property(VALUE, SCHEMA, agrees), { seed: 7, numRuns: 5000 });
    expect(plain).toBeGreaterThan(200);
  });

  it("are those of a usual tool", () => {
    const properties = {
      city: { type: "string", description: "Where" },
      days: { type: "integer", default: 1 },
      units: { type: "array", items: { enum: ["C", "F"] } },
    };
    const schema = { type: "object", properties, required: ["city"], additionalProperties: false };
    const inputs = [{ city: "Oslo", days: 2, units: ["C"] }, { days: 2 }, { city: 1 }, { city: "Oslo", hours: 1 }];
    expect(inputs.map((input) => plainlyFits(input, schema))).toEqual([true, false, false, false]);
  });
});
