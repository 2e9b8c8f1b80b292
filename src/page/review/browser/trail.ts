import type { Step } from "../protocol.js";

interface Trail {
  /** What can be undone, the latest last. */
  steps: Step[];
  skipped: string[];
}

const query = new URLSearchParams(location.search);
const KEY = JSON.stringify([
  location.pathname,
  query.get("queue") ?? "audit",
  ...["agent", "from", "to"].map((name) => query.get(name)),
]);

/** It outlasts a reload of the tab, where the browser allows storage. */
export function loadTrail(): Trail {
  try {
    return { steps: [], skipped: [], ...JSON.parse(sessionStorage.getItem(KEY) ?? "{}") };
  } catch {
    return { steps: [], skipped: [] };
  }
}

export function keepTrail(trail: Trail): void {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(trail));
  } catch {
    // It then lasts as long as the page.
  }
}
