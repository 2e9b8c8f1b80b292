import { isObject, type Json } from "../providers/json.js";
import { InvalidInputError } from "../support/errors.js";
import type { Health } from "../support/health.js";
import type { Fetch, Outgoing, Tap } from "./tap.js";

/** A client of the Anthropic or OpenAI SDK, by the one method that wrapping needs. */
export interface Client {
  withOptions(options: object): this;
}

type Middleware = (request: Outgoing, next: (request: Outgoing) => Promise<Response>) => Promise<Response>;

/** Returns a copy of the client that records its calls. The original is left as it was. */
export function wrapClient<C extends Client>(client: C, tap: Tap, health: Health): C {
  const fields: unknown = client;
  if (!isObject(fields) || typeof fields.withOptions !== "function" || !isFetch(fields.fetch)) {
    throw new InvalidInputError(
      "wrap() takes a client of @anthropic-ai/sdk or openai. For any other client, pass it sight.fetch() as its fetch.",
    );
  }
  try {
    const copy = client.withOptions(optionsFor(fields, fields.fetch, tap));
    // OpenAI's copy takes the key that the client was made with, not one set since.
    if (typeof fields.apiKey === "string") Reflect.set(copy, "apiKey", fields.apiKey);
    return copy;
  } catch (error) {
    health.warn("wrap", "this client refuses to be wrapped, so its calls are not recorded", error);
    return client;
  }
}

function isFetch(value: unknown): value is Fetch {
  return typeof value === "function";
}

function optionsFor({ middleware, apiVersion, deploymentName }: Json, fetch: Fetch, tap: Tap): object {
  if (Array.isArray(middleware)) {
    // Middleware sees plain Messages traffic even on Bedrock and Vertex. Ours goes last, to see what is really sent.
    const ours: Middleware = (request, next) =>
      tap.send(
        () => request,
        () => next(request),
      );
    return { middleware: [...middleware, ours] };
  }
  // Azure's client does not hand these on to its copies by itself.
  const azure = typeof apiVersion === "string" ? { apiVersion, deployment: deploymentName } : {};
  return { fetch: tap.fetch(fetch), ...azure };
}
