import { createHash } from "node:crypto";
import { isObject } from "../../providers/json.js";
import { InvalidInputError } from "../../support/errors.js";
import { type Claim, sign, verify, weaknessOf } from "../../support/token.js";
import { allows, ROLES, type Role } from "./routes.js";

const ADVICE = "make one with: openssl rand -hex 32";

/** Each is a secret of 32 characters or more, or several while one replaces another. */
export interface Tokens {
  /** For agents: sends exchanges and labels, and reads no turn or text. */
  write: string | readonly string[];
  /** For Prometheus, reports and the page. It changes nothing. */
  read: string | readonly string[];
  /** Both, and draws audits, runs the judge and reviews on the page. */
  review?: string | readonly string[];
  /** All that, and prunes, erases and rebuilds. */
  admin?: string | readonly string[];
}

/** One token. Its text is private, so that nothing which prints a key prints that. */
export class Key {
  readonly role: Role;
  readonly #token: string;

  constructor(role: Role, token: string) {
    this.role = role;
    this.#token = token;
  }

  signSession(claim: Claim): string {
    return sign(this.#token, "session", claim);
  }

  verify(purpose: "turn" | "session", signed: string): Claim | undefined {
    // Or whoever may only read could sign themselves the right to correct.
    return allows(this.role, purpose === "turn" ? "write" : "read") ? verify(this.#token, purpose, signed) : undefined;
  }
}

export class Keyring {
  /** By hash, so the time that a look-up takes says nothing of any token. */
  readonly #keys = new Map<string, Key>();

  constructor(tokens: Tokens) {
    const given: unknown = tokens;
    if (!isObject(given) || Object.keys(given).some((name) => !ROLES.some((role) => role === name))) {
      throw new InvalidInputError(`invalid tokens: expected { ${ROLES.join(", ")} }`);
    }
    for (const role of ROLES) {
      const list: unknown[] = [given[role] ?? []].flat();
      if (list.length === 0 && (role === "write" || role === "read")) {
        throw new InvalidInputError(
          `there is no ${role} token, and writing and reading each need their own; ${ADVICE}`,
        );
      }
      for (const token of list) this.#add(role, token);
    }
  }

  find(token: string): Key | undefined {
    return this.#keys.get(hashOf(token));
  }

  /** The key that signed this, and what it claims. */
  signerOf(purpose: "turn" | "session", signed: string): (Claim & { key: Key }) | undefined {
    for (const key of this.#keys.values()) {
      const claim = key.verify(purpose, signed);
      if (claim) return { ...claim, key };
    }
    return undefined;
  }

  #add(role: Role, given: unknown): void {
    if (typeof given !== "string") throw new InvalidInputError(`invalid ${role} token: expected a string`);
    const token = given.trim();
    const weakness = weaknessOf(token);
    if (weakness) throw new InvalidInputError(`invalid ${role} token: it ${weakness}; ${ADVICE}`);
    const twin = this.find(token)?.role ?? role;
    if (twin !== role) throw new InvalidInputError(`the ${twin} and ${role} tokens are the same; ${ADVICE}`);
    this.#keys.set(hashOf(token), new Key(role, token));
  }
}

function hashOf(token: string): string {
  return createHash("sha256").update(token).digest("base64");
}
