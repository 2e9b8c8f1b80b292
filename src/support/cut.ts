/** Shortens text to be shown, and marks that it did. It never leaves half of a character. */
export function cut(text: string, most: number): string {
  return text.length > most
    ? `${text
        .slice(0, most)
        .replace(/\p{Cs}$/u, "")
        .toWellFormed()}…`
    : text;
}

/** The same, on one line. */
export function excerpt(text: string, most: number): string {
  return cut(text.replace(/\s+/g, " ").trim(), most);
}
