export function number(value: number): string {
  return value.toLocaleString("en-US");
}

export function plural(value: number, one: string, many = `${one}s`): string {
  return `${number(value)} ${value === 1 ? one : many}`;
}

/** Never rounds to 100% or 0% what is not. */
export function percent(share: number, digits = 1): string {
  const step = 10 ** -digits;
  const shown = share === 0 || share === 1 ? share * 100 : Math.min(Math.max(share * 100, step), 100 - step);
  return `${shown.toFixed(digits)}%`;
}

/** The first few of a list, for a message. */
export function some(items: string[], most = 5): string {
  const more = items.length > most ? ` and ${number(items.length - most)} more` : "";
  return items.slice(0, most).join(", ") + more;
}
