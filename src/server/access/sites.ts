import { isIP } from "node:net";
import type { HonoRequest } from "hono";
import { InvalidInputError } from "../../support/errors.js";

/** Takes each as people write it: a name, with a port, or the page's whole address. */
export function hostNamesOf(allowedHosts: unknown): string[] {
  const fault = "invalid allowed hosts: expected a list of names such as toolsight.example.com, with no wildcard";
  if (!Array.isArray(allowedHosts)) throw new InvalidInputError(fault);
  return allowedHosts.map((given: unknown) => {
    const text = typeof given === "string" ? given.trim() : "";
    const name = hostNameOf(text.includes("://") ? text : `http://${text}`);
    if (!/^(?:[\w.-]+|\[[\da-f:]+\])$/.test(name)) throw new InvalidInputError(fault);
    return name;
  });
}

/** In lower case, with no port and no last dot. Empty if there is none. */
export function hostNameOf(url: string): string {
  return URL.canParse(url) ? new URL(url).hostname.replace(/\.$/, "") : "";
}

/** A web page can point a name of its own at our address. It cannot make a number, or localhost, its own. */
export function isOwnHost({ url }: HonoRequest, names: string[]): boolean {
  const name = hostNameOf(url);
  return name === "localhost" || name.startsWith("[") || isIP(name) !== 0 || names.includes(name);
}

/**
 * By the browser's own word. Over plain HTTP it sends no `Sec-Fetch-Site`, and behind a gateway `Host` may be ours and
 * not the one that it asked for. Not hono's `csrf`, which checks only forms, and holds the origin to our own scheme.
 */
export function isCrossSite(request: HonoRequest): boolean {
  const [site, origin] = [request.header("sec-fetch-site"), request.header("origin")];
  if (site !== undefined) return site !== "same-origin";
  if (origin === undefined) return false;
  const ours = [new URL(request.url).host, request.header("x-forwarded-host")?.split(",")[0]?.trim()];
  return !URL.canParse(origin) || !ours.includes(new URL(origin).host);
}

/** Whether the browser's side is HTTPS, though TLS may have ended at a gateway. */
export function isSecure(request: HonoRequest): boolean {
  const signs = [request.url, request.header("origin"), request.header("x-forwarded-proto")];
  return signs.some((sign) => /^https\b/i.test(sign ?? ""));
}
