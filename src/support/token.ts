import { nodeCrypto } from "./crypto.js";

/** For a request whose `Authorization` is taken, by a gateway's password or a provider's key. */
export const TOKEN_HEADER = "x-toolsight-token";

const [MIN_LENGTH, MAX_LENGTH] = [32, 512];
const MIN_DISTINCT = 8;

/** Why a token will not do, in words that hold none of it. What it signs is public, so guesses can be tried at leisure. */
export function weaknessOf(token: string): string | undefined {
  if (!/^[\w.~+/=-]*$/.test(token)) return "may hold only letters, digits and . _ ~ + / = -";
  if (token.length < MIN_LENGTH || token.length > MAX_LENGTH) {
    return `must have ${MIN_LENGTH} to ${MAX_LENGTH} characters`;
  }
  const repeats = (token + token).indexOf(token, 1) < token.length;
  return repeats || new Set(token).size < MIN_DISTINCT ? "is too easy to guess" : undefined;
}

/** What is signed for one purpose is worth nothing for another. */
type Purpose = "turn" | "session";

export interface Claim {
  subject: string;
  /** Epoch milliseconds. */
  expires: number;
}

/** As `purpose.subject.expires.signature`. Whoever has the same token can check it, with no state between them. */
export function sign(token: string, purpose: Purpose, { subject, expires }: Claim): string {
  const content = `${purpose}.${Buffer.from(subject).toString("base64url")}.${Math.floor(expires)}`;
  return `${content}.${signatureOf(token, content)}`;
}

/** What `signed` claims, expired or not, if this token signed it for this purpose. */
export function verify(token: string, purpose: Purpose, signed: string): Claim | undefined {
  const [, content = "", named, subject = "", expires, signature = ""] =
    /^((\w+)\.([\w-]*)\.(\d+))\.([\w-]{43})$/.exec(signed) ?? [];
  if (named !== purpose) return undefined;
  if (!nodeCrypto().timingSafeEqual(Buffer.from(signature), Buffer.from(signatureOf(token, content)))) return undefined;
  return { subject: Buffer.from(subject, "base64url").toString(), expires: Number(expires) };
}

function signatureOf(token: string, content: string): string {
  return nodeCrypto().createHmac("sha256", token).update(content).digest("base64url");
}
