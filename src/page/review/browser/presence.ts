const EVERY_MS = 60_000;

/** Calls `act` at a sign of the reader, once a minute at most. A tab that was left open gives none. */
export function onPresence(act: () => unknown): void {
  let last = Date.now();
  const notice = (): void => {
    if (Date.now() - last < EVERY_MS) return;
    last = Date.now();
    act();
  };
  for (const sign of ["focus", "keydown", "pointermove", "scroll"]) addEventListener(sign, notice, { passive: true });
}
