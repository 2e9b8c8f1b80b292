import type { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { InvalidInputError } from "../../support/errors.js";
import { requireJson } from "../../support/http.js";
import type { PageEnv, Section } from "../visit.js";
import { type Action, actionNamed } from "./actions.js";
import { OWN_ASSETS } from "./assets.js";
import { showReview } from "./page.js";
import type { Routes } from "./protocol.js";

/** Beside the views and not under them, so that the relative links in a reply hold where it is put. */
function addAction<Name extends keyof Routes>(app: Hono<PageEnv>, name: Name, { takes, run }: Action<Name>): void {
  app.post(`/ui/review-${name}`, async (c) => {
    requireJson(c, "request");
    // The host may allow other sites on all its routes, so the browser's word on who is asking counts too.
    if ((c.req.header("sec-fetch-site") ?? "same-origin") !== "same-origin") {
      throw new HTTPException(403, { message: "only toolsight's own page may send this" });
    }
    const { data, error } = takes.safeParse(await c.req.json().catch(() => undefined));
    if (!error) return c.json(await run(c.var.visit, data));
    const faults = error.issues.slice(0, 3).map(({ path, message }) => `${path.join(".") || "the body"}: ${message}`);
    throw new InvalidInputError(`invalid request: ${faults.join("; ")}`);
  });
}

export const REVIEW: Section = {
  routes(app) {
    app.get("/ui/review", showReview);
    for (const name of [
      "next",
      "renew",
      "label",
      "withdraw",
      "audit",
      "release",
      "progress",
      "answers",
      "tools",
    ] as const) {
      addAction(app, name, actionNamed(name));
    }
  },
  assets: OWN_ASSETS,
};
