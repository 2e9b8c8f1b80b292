import type { Context } from "hono";
import { rootOf } from "../../page/links.js";
import { callers, tokenIn } from "./caller.js";
import type { Key } from "./keyring.js";
import type { Access } from "./options.js";
import { RateLimit } from "./rate.js";
import { allows, type Need } from "./routes.js";
import { sessionKeyOf } from "./session.js";
import { isCrossSite, isOwnHost } from "./sites.js";

const BURST_SECONDS = 2;
/** Room for a user who changes their mind, and none for one who would fill the store with revisions. */
const [TURN_BURST, TURN_PER_SECOND] = [10, 1 / 60];

/** Decides on each request before its body is read. It answers with a refusal, or with nothing to let it in. */
export class Gate {
  readonly #access: Access;
  readonly #byToken: RateLimit<Key | "browsers">;
  readonly #byTurn = new RateLimit<string>(TURN_PER_SECOND, TURN_BURST);

  constructor(access: Access) {
    this.#access = access;
    this.#byToken = new RateLimit(access.rateLimit, access.rateLimit * BURST_SECONDS);
  }

  /** No cookie counts here, so neither another site nor a borrowed name can make a browser speak for its user. */
  api(c: Context, need: Need): Response | undefined {
    if (need === "nothing") return undefined;
    const token = tokenIn((name) => c.req.header(name));
    if (token === undefined)
      return unknown(c, "this needs a token, as the option token or in an Authorization header after Bearer");
    if (need === "turn") return this.#browser(c, token);
    const key = this.#access.keyring.find(token);
    return key ? this.#admit(c, key, need, false) : unknown(c, "the token is not one of this collector's");
  }

  /** `path` is the route's, from /ui on. */
  page(c: Context, need: Need, path: string): Response | undefined {
    const { keyring, hostNames } = this.#access;
    if (!isOwnHost(c.req, hostNames)) {
      return c.json({ error: "the page is not served under this name; add it to --allowed-hosts (allowedHosts)" }, 403);
    }
    const isWrite = c.req.method === "POST";
    if (isWrite && isCrossSite(c.req)) return c.json({ error: "only toolsight's own page may send this" }, 403);
    if (need === "nothing") return undefined;

    // The cookie first, since a gateway's own password may be in the header.
    const session = sessionKeyOf(c, keyring);
    const key = session ?? keyring.find(tokenIn((name) => c.req.header(name)) ?? "");
    if (key) return this.#admit(c, key, need, session !== undefined);
    if (isWrite || !c.req.header("accept")?.includes("text/html")) {
      return unknown(c, "you are not logged in. Open the page again to log in");
    }
    const next = path.slice(1) + new URL(c.req.url).search;
    return c.redirect(`${rootOf(path)}ui/login${next === "ui" ? "" : `?next=${encodeURIComponent(next)}`}`, 303);
  }

  #admit(c: Context, key: Key, need: Need, session: boolean): Response | undefined {
    const { role } = key;
    if (!allows(role, need)) return c.json({ error: `this needs the ${need} token, not the ${role} token` }, 403);
    callers.set(c, { role, session });
    return limited(c, this.#byToken.take(key), `a token may send ${this.#access.rateLimit} requests a second`);
  }

  #browser(c: Context, token: string): Response | undefined {
    const claim = this.#access.keyring.signerOf("turn", token);
    if (!claim)
      return unknown(c, "this needs a token from correctionToken(), signed with a write token of this collector's");
    if (claim.expires <= Date.now()) return unknown(c, "the token has expired");
    callers.set(c, { reference: claim.subject });
    // Apart from the agents' allowance, which the public must not be able to use up.
    return limited(c, this.#byTurn.take(claim.subject) || this.#byToken.take("browsers"), "too many corrections");
  }
}

function unknown(c: Context, error: string): Response {
  return c.json({ error }, 401, { "www-authenticate": 'Bearer realm="toolsight"' });
}

function limited(c: Context, seconds: number, rule: string): Response | undefined {
  if (seconds === 0) return undefined;
  return c.json({ error: `${rule}; try again in ${seconds} s` }, 429, { "retry-after": String(seconds) });
}
