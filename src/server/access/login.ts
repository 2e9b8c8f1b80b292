import type { Context, Hono } from "hono";
import { textOf } from "../body.js";
import type { ServePage } from "../page.js";
import type { Keyring } from "./keyring.js";
import { allows } from "./routes.js";
import { endSession, startSession } from "./session.js";

const MAX_FORM_BYTES = 4096;

export function addLogin(app: Hono, keyring: Keyring, serve: ServePage): void {
  app.get("/ui/login", (c) => serve(c, "/ui/login"));
  app.post("/ui/login", async (c) => {
    const form = new URLSearchParams(await textOf(c, "log-in", MAX_FORM_BYTES));
    const key = keyring.find(form.get("token")?.trim() ?? "");
    if (!key || !allows(key.role, "read")) return serve(c, "/ui/login", { fault: key ? "writeOnly" : "unknown" });
    startSession(c, key);
    return c.redirect(`../${nextOf(c)}`, 303);
  });
  app.post("/ui/logout", (c) => {
    endSession(c);
    return c.redirect("login", 303);
  });
}

/** Only a view of our own, or a link to the log-in could send its user anywhere. */
function nextOf({ req }: Context): string {
  const next = req.query("next") ?? "";
  return /^ui(?:\/[a-z]*)*(?:\?[!-~]*)?$/.test(next) ? next : "ui";
}
