import type { Toolsight } from "../api/toolsight.js";
import { stopExporting } from "./otel.js";

/** Runs a command on an open store. Failing to open it is the command's error, and not a warning as well. */
export async function withToolsight(
  create: (onWarning: (message: string) => void) => Toolsight,
  work: (sight: Toolsight) => Promise<void>,
): Promise<void> {
  let early: string[] | undefined = [];
  const sight = create((message) => (early ? void early.push(message) : console.warn(message)));
  try {
    await sight.ready();
    for (const message of early) console.warn(message);
    early = undefined;
    await work(sight);
  } finally {
    // First, since a closed toolsight has no gauges for the last export.
    await stopExporting(() => sight.flush());
    await sight.close();
  }
}
