import { randomUUID } from "node:crypto";
import type { Context } from "hono";
import { getCookie } from "hono/cookie";
import { serialize } from "hono/utils/cookie";
import type { Key, Keyring } from "./keyring.js";
import { isSecure } from "./sites.js";

export const SESSION_COOKIE = "toolsight_session";
const SESSION_SECONDS = 12 * 3600;

/** The cookie is signed with the token and does not hold it. So every collector knows it, until that token is retired. */
export function startSession(c: Context, key: Key): void {
  setSession(
    c,
    key.signSession({ subject: randomUUID(), expires: Date.now() + SESSION_SECONDS * 1000 }),
    SESSION_SECONDS,
  );
}

export function endSession(c: Context): void {
  setSession(c, "", 0);
}

export function sessionKeyOf(c: Context, keyring: Keyring): Key | undefined {
  const session = keyring.signerOf("session", getCookie(c, SESSION_COOKIE) ?? "");
  return session && session.expires > Date.now() ? session.key : undefined;
}

/**
 * With no path, which hono's `setCookie` would add: the browser then takes the log-in's folder, which is /ui under
 * whatever prefix a gateway has hidden from us. Lax, so that an alert's link opens without another log-in.
 */
function setSession(c: Context, value: string, maxAge: number): void {
  const options = { maxAge, httpOnly: true, sameSite: "Lax", secure: isSecure(c.req) } as const;
  c.header("set-cookie", serialize(SESSION_COOKIE, value, options), { append: true });
}
