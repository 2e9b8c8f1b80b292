import type { Context } from "hono";
import { TOKEN_HEADER } from "../../support/token.js";
import type { Role } from "./routes.js";

/** Whom the gate let in: a token's holder, perhaps by the page's cookie, or a browser that may correct one turn. */
export type Caller = { role: Role; session: boolean } | { reference: string };

/** Beside the context and not in it, where a middleware of the host's could set the same name. */
export const callers = new WeakMap<Context, Caller>();

/** From our own header, as a bearer token, or as the password in a URL, for a client that can send nothing else. */
export function tokenIn(header: (name: string) => string | undefined): string | undefined {
  const own = header(TOKEN_HEADER);
  if (own) return own;
  const [, scheme, value = ""] = /^(bearer|basic) +(\S+)$/i.exec(header("authorization") ?? "") ?? [];
  if (scheme?.toLowerCase() !== "basic") return value || undefined;
  const pair = Buffer.from(value, "base64").toString();
  return pair.slice(pair.indexOf(":") + 1);
}
