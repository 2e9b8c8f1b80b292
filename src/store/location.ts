import { resolve } from "node:path";
import { InvalidInputError } from "../support/errors.js";

export const IN_MEMORY = ":memory:";
export const DEFAULT_STORE = "toolsight.db";

export function isPostgres(location: string): boolean {
  return /^postgres(ql)?:\/\//i.test(location);
}

/** A file's path is fixed now, in case the app changes its directory later. */
export function locate(store: string): string {
  if (store === IN_MEMORY || isPostgres(store)) return store;
  const scheme = /^([a-z][a-z\d+.-]+):\/\//i.exec(store)?.[1];
  if (scheme === undefined) return resolve(store);
  throw new InvalidInputError(
    `store: ${scheme}:// is not supported; give a file's path, ":memory:" or a postgres:// URL`,
  );
}

/** For messages: without the user, the password and the query, where secrets go. */
export function describe(location: string): string {
  if (!isPostgres(location)) return location;
  const url = URL.canParse(location) ? new URL(location) : undefined;
  // With a stray `/` or `#` in a password, a part of it would be read as the host.
  return url && !`${url.pathname}${url.search}${url.hash}`.includes("@")
    ? `postgres://${url.host}${url.pathname}`
    : "postgres://…";
}
