import * as z from "zod";
import { isObject, type Json } from "../../providers/json.js";
import { needOf } from "../access/routes.js";
import { OPERATIONS, type Operation } from "./operations.js";
import { COMPONENTS } from "./parts.js";
import { failure } from "./replies.js";

const DESCRIPTION = `Telemetry for agents that search for their tools.

Replies may gain fields. In a request's body, a top-level \`null\` reads as an absent field, and \`content-encoding: gzip\` is
understood. A time is epoch milliseconds, or ISO 8601 with a zone. The routes under /v1/collector are what the library
sends to. A server that was given no tokens asks for none.`;

const ERRORS = {
  400: "The input is invalid, and sending it again will not help.",
  401: "There is no token, or it is unknown or has expired.",
  403: "The token lacks the role, or the `Host` is not allowed.",
  408: "The body did not arrive in time.",
  413: "The body is too large, as sent or when decompressed.",
  415: "The body's type is not `application/json`.",
  421: "This process sends to a collector itself, and takes nothing from others.",
  429: "Too many requests with this token.",
  503: "The store is down, or too much is in flight. Try again.",
};
type ErrorStatus = keyof typeof ERRORS;
const RETRY_AFTER = { "Retry-After": { description: "Seconds to wait.", schema: { type: "integer" } } };

let built: Json | undefined;

/** OpenAPI 3.1, whose schemas are JSON Schema 2020-12, as zod writes it. `prefix` is where the routes are mounted. */
export function openApiDocument(prefix: string): Json {
  built ??= build();
  const info = {
    title: "toolsight",
    version: "1",
    description: DESCRIPTION,
    license: { name: "MIT", identifier: "MIT" },
  };
  return { openapi: "3.1.0", info, servers: [{ url: prefix || "/" }], ...built };
}

function build(): Json {
  const paths: Record<string, Json> = {};
  for (const [route, operation] of Object.entries(OPERATIONS)) {
    const [method = "", path = ""] = route.split(" ");
    const template = path.replace(/:(\w+)/g, "{$1}");
    paths[template] = { ...paths[template], [method.toLowerCase()]: describe(method, path, operation) };
  }
  const responses = Object.entries(ERRORS).map(([status, text]) => [status, responseOf(status, text, failure)]);
  const components = {
    schemas: jsonSchemas(COMPONENTS),
    responses: Object.fromEntries(responses),
    securitySchemes: { token: { type: "http", scheme: "bearer" } },
  };
  return { paths, components };
}

function describe(method: string, path: string, operation: Operation): Json {
  const { id, summary, body, replies } = operation;
  const need = needOf(method, path);
  const parameters = [...parametersOf(operation.path, "path"), ...parametersOf(operation.query, "query")];
  const own = Object.entries(replies).map(([status, reply]) => [status, responseOf(status, ...reply)]);
  const errors = errorsOf(path, operation, need !== "nothing").map((status) => [
    status,
    { $ref: `#/components/responses/${status}` },
  ]);
  return {
    operationId: id,
    summary,
    // For a scheme that is not OAuth, the list names roles.
    security: need === "nothing" ? [] : [{ token: need === "any" ? [] : [need] }],
    ...(parameters.length > 0 && { parameters }),
    ...(body && { requestBody: { required: true, content: contentOf(body) } }),
    responses: Object.fromEntries([...errors, ...own]),
  };
}

function errorsOf(path: string, { body }: Operation, isGuarded: boolean): ErrorStatus[] {
  const when = (applies: boolean, ...statuses: ErrorStatus[]): ErrorStatus[] => (applies ? statuses : []);
  return [
    ...when(path.startsWith("/v1/"), 400, 503),
    // The page answers these with pages.
    ...when(isGuarded && path !== "/ui", 401, 403, 429),
    ...when(body !== undefined, 408, 413, 415),
    ...when(path.startsWith("/v1/collector/"), 421),
  ];
}

function parametersOf(fields: z.ZodObject | undefined, place: string): Json[] {
  const { properties } = fields ? schemaOf(fields) : { properties: {} };
  return Object.entries(isObject(properties) ? properties : {}).map(([name, schema]) => ({
    name,
    in: place,
    required: place === "path",
    schema,
  }));
}

function responseOf(status: string, description: string, content: z.ZodType | string): Json {
  return { description, ...(/^(?:429|503)$/.test(status) && { headers: RETRY_AFTER }), content: contentOf(content) };
}

function contentOf(content: z.ZodType | string): Json {
  return typeof content === "string"
    ? { [content]: { schema: { type: "string" } } }
    : { "application/json": { schema: schemaOf(content) } };
}

const uri = (id: string): string => `#/components/schemas/${id}`;

/** A reference to a component, or else the whole schema. */
function schemaOf(schema: z.ZodType): Json {
  const id = COMPONENTS.get(schema);
  return id === undefined ? (jsonSchemas([[schema, "own"]]).own ?? {}) : { $ref: uri(id) };
}

function jsonSchemas(named: Iterable<[z.ZodType, string]>): Record<string, Json> {
  const registry = z.registry<{ id: string }>();
  for (const [schema, id] of named) registry.add(schema, { id });
  // As input, so that a request is shown before its transforms, and a reply stays open to new fields.
  const { schemas } = z.toJSONSchema(registry, { uri, io: "input", unrepresentable: "any", override: tidy });
  return Object.fromEntries(
    Object.entries(schemas).map(([id, { $id: _id, $schema: _schema, ...schema }]) => [id, schema]),
  );
}

function tidy({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  // The library also takes a `Date`, which JSON does not have.
  if (jsonSchema.anyOf) jsonSchema.anyOf = jsonSchema.anyOf.filter((option) => Object.keys(option).length > 0);
  if (jsonSchema.format?.startsWith("date")) delete jsonSchema.pattern;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}
