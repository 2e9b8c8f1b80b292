import type { Hono, MiddlewareHandler } from "hono";
import type { Toolsight } from "../../api/toolsight.js";
import { digest } from "../../providers/identity.js";
import { InvalidInputError, isInvalidInput, messageOf } from "../../support/errors.js";
import { bodyOf } from "../body.js";
import { callers } from "./caller.js";

const MAX_BODY_BYTES = 16 * 1024;
/** Not `source`, `id` or `at`, with which a browser could outrank a reviewer, replace another label or outlast later ones. */
const FIELDS = ["expected", "missing", "wrong", "wrongArguments", "confirmed"];

/** Takes a user's correction from their browser, for the one turn that its token names. */
export function addCorrections(app: Hono, sight: Toolsight, admit: MiddlewareHandler): void {
  app.post("/v1/corrections", admit, async (c) => {
    const caller = callers.get(c);
    if (!caller || !("reference" in caller)) {
      return c.json({ error: "this collector has no tokens, so it can check none; use POST /v1/labels" }, 401);
    }
    const body = await bodyOf(c, "correction", MAX_BODY_BYTES);
    if (Object.keys(body).some((field) => !FIELDS.includes(field))) {
      throw new InvalidInputError(`invalid correction: a browser may send only ${FIELDS.join(", ")}`);
    }
    const { confirmed = false, ...claim } = body;
    if (typeof confirmed !== "boolean") {
      throw new InvalidInputError("invalid correction: confirmed: expected true or false");
    }
    const { reference } = caller;
    // One id for the turn, so each answer replaces the last.
    const label = { ...claim, source: "user", id: `browser_${digest(reference)}` } as const;
    try {
      await (confirmed ? sight.confirm(reference, label) : sight.correct(reference, label));
    } catch (error) {
      if (isInvalidInput(error)) throw error;
      // The cause may name the database, so it is left for the log.
      c.error = new Error(messageOf(error));
      return c.json({ error: "the correction was not stored; send it again" }, 503, { "retry-after": "1" });
    }
    // Not the receipt, which would tell the public which tools the agent has.
    return c.json({ status: "received" });
  });
}
