const MAX_DELAY_MS = 30_000;

/** How long to wait after so many failures in a row. Half of it is chance, so that a fleet does not return at once. */
export function backoff(firstMs: number, failures: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), MAX_DELAY_MS) * (1 - Math.random() / 2);
}
