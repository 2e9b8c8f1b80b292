import type { LiveStore } from "./store.js";

/** The words by which a warning tells of a fall back to memory, since only text crosses from the store's thread. */
export const NOT_LASTING = "data is kept in memory only";

/**
 * A file that cannot be written falls back to memory. The check that this returns then rejects, for whoever would let
 * another copy go once the store has taken it.
 */
export function checkOfLasting(store: Pick<LiveStore, "open">, taker: string): () => Promise<void> {
  let lasts = false;
  return async () => {
    if (lasts) return;
    const fallback = (await store.open()).find((warning) => warning.includes(NOT_LASTING));
    if (fallback !== undefined) throw new Error(`${taker} takes nothing that it would lose: ${fallback}`);
    lasts = true;
  };
}
