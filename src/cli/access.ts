import type { Tokens } from "../server/access/keyring.js";
import { type AccessOptions, readAccess } from "../server/access/options.js";
import { ROLES, type Role } from "../server/access/routes.js";
import { isLoopback, LOOPBACK } from "../server/listen.js";
import { tokensIn } from "./token.js";

export type AccessFlags = Partial<Record<`${Role}Token`, string[]> & Record<`${Role}TokenFile`, string>> & {
  host?: string;
  allowedHosts?: string[];
  rateLimit?: number;
};

export interface Serving extends AccessOptions {
  host: string;
}

/** Checked here, so that a fault is told before a store or a socket is opened. */
export function servingOf(flags: AccessFlags): Serving {
  // To Node, an empty host is every address.
  const host = flags.host?.trim().replace(/^\[(.+)\]$/, "$1") || LOOPBACK;
  const serving = { host, tokens: tokensOf(flags), allowedHosts: flags.allowedHosts, rateLimit: flags.rateLimit };
  readAccess(serving);
  return serving;
}

/** The same, for a server that has nothing to offer other hosts without tokens. */
export function accessOf(flags: AccessFlags): Serving {
  const serving = servingOf(flags);
  if (serving.tokens || isLoopback(serving.host)) return serving;
  throw new Error(
    "other hosts can reach that --host, so it needs tokens: set TOOLSIGHT_WRITE_TOKEN and TOOLSIGHT_READ_TOKEN, " +
      "or give --write-token-file and --read-token-file. Make each with: openssl rand -hex 32",
  );
}

/** An empty write or read token is a secret that failed to arrive, and must not leave the server open. */
function tokensOf(flags: AccessFlags): Tokens | undefined {
  const given = (role: Role): string[] => {
    const file = flags[`${role}TokenFile`];
    return [...(flags[`${role}Token`] ?? []), ...(file ? tokensIn(file, `--${role}-token-file`) : [])];
  };
  if (ROLES.every((role) => (flags[`${role}Token`] ?? flags[`${role}TokenFile`]) === undefined)) return undefined;
  return { write: given("write"), read: given("read"), review: given("review"), admin: given("admin") };
}
