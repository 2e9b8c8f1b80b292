import type { Toolsight } from "../api/toolsight.js";
import { stopExporting } from "./otel.js";

/** Runs a command on an open store. Failing to open it is the command's error, and not a warning as well. */
export function withToolsight(
  create: (onWarning: (message: string) => void) => Toolsight,
  work: (sight: Toolsight) => Promise<void>,
): Promise<void> {
  return withParts(
    (onWarning) => ({ sight: create(onWarning) }),
    ({ sight }) => work(sight),
  );
}

/** The same, for a command that needs more of a toolsight than its public API. One with a spool needs no open store. */
export async function withParts<Parts extends { sight: Toolsight }>(
  create: (onWarning: (message: string) => void) => Parts,
  work: (parts: Parts) => Promise<void>,
  { needsStore = true } = {},
): Promise<void> {
  let early: string[] | undefined = [];
  const parts = create((message) => (early ? void early.push(message) : console.warn(message)));
  const { sight } = parts;
  try {
    if (needsStore) await sight.ready();
    for (const message of early) console.warn(message);
    early = undefined;
    await work(parts);
  } finally {
    // First, since a closed toolsight has no gauges for the last export.
    await stopExporting(() => sight.flush());
    await sight.close();
  }
}
