import { createHash } from "node:crypto";

const TYPES = { css: "text/css", js: "text/javascript", svg: "image/svg+xml" };

/** A file that the page serves itself. It is kept in a module, so that a bundle of the package has it too. */
export interface Asset {
  kind: keyof typeof TYPES;
  /** Holds a hash of the text, so a browser may keep it for good. */
  file: string;
  contentType: string;
  text: string;
}

export function asset(name: string, kind: Asset["kind"], text: string): Asset {
  const hash = createHash("sha256").update(text).digest("hex").slice(0, 10);
  return { kind, file: `${name}.${hash}.${kind}`, contentType: `${TYPES[kind]}; charset=utf-8`, text };
}
