const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** The milliseconds in "30s", "15m", "12h", "7d" or "2w". `undefined` for any other text, a bare number too. */
export function lengthOf(text: string): number | undefined {
  const [, amount, unit = ""] = /^(\d+)([smhdw])$/i.exec(text.trim()) ?? [];
  return amount === undefined ? undefined : Number(amount) * 1000 * (SECONDS[unit.toLowerCase()] ?? 0);
}
