import fc from "fast-check";
import { ODD_NUMBER, ODD_VALUE } from "./odd.js";

function fits(text, { pattern = "", minLength = 0, maxLength = Infinity }) {
  return text.length >= minLength && text.length <= maxLength && new RegExp(pattern, "u").test(text);
}

/** Values that a JSON Schema allows, with the odd among them as likely as the usual. `texts(name)` offers strings. */
export function allowedBy(root, texts, document = root) {
  const of = (schema, name) => {
    const { $ref, type, properties = {}, required = [], minimum = -Infinity, maximum = Infinity } = schema;
    if ($ref)
      return of(
        $ref
          .split("/")
          .slice(1)
          .reduce((part, key) => part[key], document),
        name,
      );
    if ("const" in schema || schema.enum) return fc.constantFrom(...(schema.enum ?? [schema.const]));
    const choices =
      schema.anyOf ?? schema.oneOf ?? (Array.isArray(type) && type.map((it) => ({ ...schema, type: it })));
    if (choices) return fc.oneof(...choices.map((choice) => of(choice, name)));

    if (type === "object") {
      const members = Object.entries(properties).map(([key, member]) => {
        const value = of(member, key);
        return [key, required.includes(key) ? value : fc.oneof(value, fc.constant(undefined), fc.constant(undefined))];
      });
      return fc.record(Object.fromEntries(members));
    }
    if (schema.prefixItems) return fc.tuple(...schema.prefixItems.map((item) => of(item, name)));
    if (type === "array")
      return fc.array(of(schema.items ?? {}, name), { minLength: schema.minItems ?? 0, maxLength: 3 });
    if (type === "string") {
      // A few tries, since some patterns allow none of what is offered.
      const offered = fc.array(texts(name), { minLength: 4, maxLength: 4 });
      return offered.map((all) => all.find((text) => fits(text, schema)) ?? all[0]);
    }
    if (type === "integer" || type === "number") {
      const recent = fc.integer({ min: 0, max: 3 * 86_400_000 }).map((ago) => Date.now() - ago);
      const number = fc.oneof(
        ODD_NUMBER,
        fc.nat(20),
        recent,
        name === "position" ? recent.map((it) => it * 1000) : fc.nat(),
      );
      return number.map((it) => Math.min(Math.max(type === "integer" ? Math.floor(it) : it, minimum), maximum));
    }
    return { boolean: fc.boolean(), null: fc.constant(null) }[type] ?? ODD_VALUE;
  };
  return of(root, "");
}
