import { InvalidInputError } from "../../support/errors.js";
import { Keyring, type Tokens } from "./keyring.js";
import { hostNamesOf } from "./sites.js";

/** Even at one exchange a request, well above the 2,000 a second that a collector is sized for. */
const DEFAULT_RATE = 5000;

export interface AccessOptions {
  /** With these, every route that shows or changes data needs one, and the page has a log-in. Default: no checks. */
  tokens?: Tokens;
  /** The names that browsers reach the page by, besides `localhost` and IP addresses. It needs `tokens`. */
  allowedHosts?: readonly string[];
  /** Requests a second for each token. It needs `tokens`. Default: 5,000. */
  rateLimit?: number;
}

export interface Access {
  keyring: Keyring;
  hostNames: string[];
  rateLimit: number;
}

/** Checks the options. With no tokens there is nothing to guard. */
export function readAccess({ tokens, allowedHosts = [], rateLimit }: AccessOptions): Access | undefined {
  const hostNames = hostNamesOf(allowedHosts);
  if (tokens === undefined) {
    if (hostNames.length === 0 && rateLimit === undefined) return undefined;
    throw new InvalidInputError("allowed hosts and a rate limit need a write token and a read token");
  }
  if (rateLimit !== undefined && !(Number.isFinite(rateLimit) && rateLimit >= 1)) {
    throw new InvalidInputError("invalid rate limit: expected 1 or more requests a second");
  }
  return { keyring: new Keyring(tokens), hostNames, rateLimit: rateLimit ?? DEFAULT_RATE };
}
