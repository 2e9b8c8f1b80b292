import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { isInvalidInput } from "./errors.js";

/** A page on another site cannot send this type without asking first, and so cannot write. */
export function requireJson(c: Context, what: string): void {
  if (/^application\/json\s*(;|$)/i.test(c.req.header("content-type") ?? "")) return;
  throw new HTTPException(415, { message: `send the ${what} with content-type: application/json` });
}

export function statusOf(error: Error): ContentfulStatusCode {
  if (error instanceof HTTPException) return error.status;
  return isInvalidInput(error) ? 400 : 503;
}
