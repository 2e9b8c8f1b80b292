import type { Hono } from "hono";
import type { Toolsight } from "../api/toolsight.js";
import { guarded } from "./access/guard.js";
import { addLogin } from "./access/login.js";
import { type AccessOptions, readAccess } from "./access/options.js";
import { createApi } from "./api.js";
import { addPage } from "./page.js";

export interface AppOptions extends AccessOptions {
  /** Where a turn's trace can be seen, such as `https://jaeger.example.com/trace/{traceId}`. Default: no links. */
  traceUrl?: string;
  /** Whether the route that prunes, erases and rebuilds is on. Default: only with `tokens`, for the admin token. */
  upkeep?: boolean;
}

/**
 * The HTTP API and the web page, at /ui, as a hono app. Give it `tokens`, or mount it behind the host's own checks.
 *
 * @example
 * app.route("/toolsight", createApp(sight));
 */
export function createApp(sight: Toolsight, options: AppOptions = {}): Hono {
  const access = readAccess(options);
  const app = createApi(sight, options.upkeep ?? access !== undefined);
  const servePage = addPage(app, sight, options.traceUrl);
  if (access) addLogin(app, access.keyring, servePage);
  return guarded(app, access);
}
