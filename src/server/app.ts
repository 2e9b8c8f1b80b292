import type { Hono } from "hono";
import type { Toolsight } from "../api/toolsight.js";
import { createApi } from "./api.js";
import { addPage } from "./page.js";

export interface AppOptions {
  /** Where a turn's trace can be seen, such as `https://jaeger.example.com/trace/{traceId}`. Default: no links. */
  traceUrl?: string;
}

/**
 * The HTTP API and the web page, at /ui, as a hono app. It checks no credentials, so mount it behind the host's own.
 *
 * @example
 * app.route("/toolsight", createApp(sight));
 */
export function createApp(sight: Toolsight, { traceUrl }: AppOptions = {}): Hono {
  const app = createApi(sight);
  addPage(app, sight, traceUrl);
  return app;
}
