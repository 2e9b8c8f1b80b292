import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";

/** A page on another site cannot send this type without asking first, and so cannot write. */
export function requireJson(c: Context, what: string): void {
  if (/^application\/json\s*(;|$)/i.test(c.req.header("content-type") ?? "")) return;
  throw new HTTPException(415, { message: `send the ${what} with content-type: application/json` });
}

/** By name, because the app and the toolsight may come from two copies of this package. */
export function statusOf(error: Error): ContentfulStatusCode {
  if (error instanceof HTTPException) return error.status;
  return error.name === "InvalidInputError" ? 400 : 503;
}
