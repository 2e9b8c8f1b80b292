/** In milliseconds, or `undefined` if the header asks for no wait. It holds seconds, or a date by the clock that `now` is of. */
export function retryAfter(header: string | null | undefined, now: number = Date.now()): number | undefined {
  if (!header) return undefined;
  const wait = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return wait >= 0 ? wait : undefined;
}
