import type { IncomingMessage } from "node:http";
import { tokenIn } from "../server/access/caller.js";
import type { Keyring } from "../server/access/keyring.js";
import { allows } from "../server/access/routes.js";
import { SESSION_COOKIE } from "../server/access/session.js";
import { TOKEN_HEADER } from "../support/token.js";

/** An answer of the proxy's own, in place of upstream's. */
export interface Refusal {
  status: 400 | 401 | 404 | 502;
  message: string;
}

/** Why a proxy that has tokens will not pass a request on. What it passes it records, so other hosts must be writers. */
export function refusalOf({ headers }: IncomingMessage, keyring: Keyring, isLocal: boolean): Refusal | undefined {
  const meantForUs = tokenIn((name) => (name === "authorization" ? headers.authorization : undefined));
  if ((meantForUs && keyring.find(meantForUs)) || headers.cookie?.includes(`${SESSION_COOKIE}=`)) {
    return { status: 404, message: "no such route of toolsight's, and its token or cookie is not sent upstream" };
  }
  if (isLocal) return undefined;
  const key = keyring.find(String(headers[TOKEN_HEADER]));
  return key && allows(key.role, "write")
    ? undefined
    : { status: 401, message: `send a write token in ${TOKEN_HEADER}` };
}
