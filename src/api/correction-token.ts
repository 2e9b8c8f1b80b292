import { referenceOf } from "../providers/identity.js";
import { isObject } from "../providers/json.js";
import { InvalidInputError } from "../support/errors.js";
import { sign } from "../support/token.js";

const DAY_SECONDS = 86_400;
const MAX_SECONDS = 30 * DAY_SECONDS;
const MAX_REFERENCE = 1024;

/** `sight.correctionToken()`. Checked by hand, since it returns at once and zod is loaded on demand. */
export function correctionToken(token: string | undefined, reference: unknown, options: unknown = {}): string {
  if (token === undefined) {
    throw new InvalidInputError("correctionToken() signs with the option token: give it the collector's write token");
  }
  if (typeof reference !== "string" || reference.trim() === "" || reference.length > MAX_REFERENCE) {
    throw new InvalidInputError("invalid reference: expected a response id, tool-call id, trace id or key");
  }
  if (!isObject(options) || Object.keys(options).some((key) => key !== "expiresInSeconds")) {
    throw new InvalidInputError("invalid options: expected { expiresInSeconds }");
  }
  const { expiresInSeconds: seconds = DAY_SECONDS } = options;
  if (typeof seconds !== "number" || !(seconds >= 1 && seconds <= MAX_SECONDS)) {
    throw new InvalidInputError(`invalid option expiresInSeconds: expected 1 to ${MAX_SECONDS}, which is 30 days`);
  }
  return sign(token, "turn", { subject: referenceOf(reference.trim()), expires: Date.now() + seconds * 1000 });
}
