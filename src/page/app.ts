import { Hono } from "hono";
import { insideOf } from "../api/inside.js";
import type { Toolsight } from "../api/toolsight.js";
import type { Answerable } from "../store/upkeep/range.js";
import { messageOf } from "../support/errors.js";
import { statusOf } from "../support/http.js";
import { showError } from "./layout.js";
import { linker, rootOf } from "./links.js";
import { queryOf, scopeOf } from "./scope.js";
import { SECTIONS } from "./sections.js";
import { ICON, STYLESHEET } from "./styles/index.js";
import type { PageEnv } from "./visit.js";

const POLICY = [
  "default-src 'none'",
  ...["script-src", "style-src", "img-src", "connect-src", "form-action", "frame-ancestors"].map(
    (to) => `${to} 'self'`,
  ),
  "base-uri 'none'",
].join("; ");

/** The views that show figures or turns of a range. */
const WITH_RANGE = new Set(["", "changes", "tool", "pairs", "turns", "review"]);

/** The web page. It routes by the `path` that it is given, since it cannot know where it is mounted. */
export function createPage(sight: Toolsight, traceUrl?: string): Hono<PageEnv> {
  const { run, now: clock } = insideOf(sight);
  const app = new Hono<PageEnv>({ getPath: (_, options) => options?.env?.path.replace(/\/$/, "") ?? "" });

  app.use(async (c, next) => {
    c.header("content-security-policy", POLICY);
    c.header("x-content-type-options", "nosniff");
    c.header("referrer-policy", "same-origin");
    c.header("cache-control", "no-store");
    const [query, root, now] = [queryOf(c.req.url), rootOf(c.env.path), clock()];
    const path = c.req.path.slice("/ui/".length);
    const visit = {
      sight,
      run,
      now,
      path,
      root,
      query,
      scope: {},
      link: linker(root, {}),
      traceUrl,
      viewer: c.env.viewer,
    };
    // Set twice, so that the page that refuses a bad range has links without it.
    c.set("visit", visit);
    const scope = scopeOf(query, now);
    const { range, pruned }: Answerable = WITH_RANGE.has(path) ? await run("answerable", scope) : { range: scope };
    c.set("visit", { ...visit, scope: { ...scope, ...range }, pruned, link: linker(root, query) });
    await next();
  });

  for (const { file, contentType, text } of [STYLESHEET, ICON, ...SECTIONS.flatMap(({ assets = [] }) => assets)]) {
    const headers = { "content-type": contentType, "cache-control": "private, max-age=31536000, immutable" };
    app.get(`/ui/assets/${file}`, (c) => c.body(text, 200, headers));
  }
  for (const { routes } of SECTIONS) routes(app);

  app.notFound((c) => showError(c, 404, "No such page", "Nothing is served at this address."));
  app.onError((error, c) => {
    const status = statusOf(error);
    if (c.req.header("accept")?.startsWith("application/json")) return c.json({ error: messageOf(error) }, status);
    return showError(c, status, status === 503 ? "The store did not answer" : "This cannot be shown", messageOf(error));
  });
  return app;
}
