import type { StepContext } from "../providers/context.js";
import type { Health } from "../support/health.js";
import { redact } from "../support/redact.js";

const TEXT_LIMIT = 4000;
/** Text is cut after it is cleaned, so that no secret is cut in half and so escapes. */
const MARGIN = 4000;
/** Cleaning can shrink text by more than the margin, so what may be the first half of a secret goes too. */
const LOOSE_END = /(?:[\d -]{1,24}|[\w.@%+/:=-]{1,200})$/;

export interface TextOptions {
  captureText: boolean;
  redact?: (text: string) => string;
}

/** The one gate that message, query and argument text passes on its way to the store. */
export function textKeeper(options: TextOptions, health: Health): StepContext["keep"] {
  if (!options.captureText) return () => undefined;
  return (read) => {
    const text = read();
    if (text === undefined) return undefined;
    const cleaned = redact(startOf(text));
    try {
      const kept: unknown = options.redact ? options.redact(cleaned) : cleaned;
      if (typeof kept === "string") return cut(kept);
      // An async hook that rejects must not become an unhandled rejection.
      Promise.resolve(kept).catch(() => undefined);
    } catch {
      // Counted below.
    }
    health.callbackFailed("redact");
    return undefined;
  };
}

function startOf(text: string): string {
  return text.length <= TEXT_LIMIT + MARGIN ? text : text.slice(0, TEXT_LIMIT + MARGIN).replace(LOOSE_END, "");
}

/** A copy, since a slice keeps the whole of its source alive. Half a character at the end is left off. */
function cut(text: string): string {
  return Buffer.from(text.slice(0, TEXT_LIMIT).replace(/\p{Cs}$/u, "")).toString();
}
