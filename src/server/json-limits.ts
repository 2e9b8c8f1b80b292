import { HTTPException } from "hono/http-exception";
import { endOfString } from "../providers/json-text.js";
import { InvalidInputError } from "../support/errors.js";

/** Far beyond any tool's schema, and far short of what overflows the stack of code that walks it. */
const MAX_DEPTH = 256;
/** 32 MiB of real definitions have about 1.2 million. As `[{},{},…]` as many bytes would parse to over 600 MB. */
const MAX_VALUES = 3_000_000;

const [QUOTE, COMMA] = [0x22, 0x2c];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/** Refuses JSON text that would cost too much to parse, or counts its values. Whether it is JSON at all is left to the parser. */
export function checkShape(text: string, what: string): number {
  let [depth, values] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) depth--;
    else if (code === COMMA || code === OPEN_ARRAY || code === OPEN_OBJECT) {
      if (code !== COMMA && ++depth > MAX_DEPTH) {
        throw new InvalidInputError(`invalid ${what}: it is nested too deeply; the limit is ${MAX_DEPTH} levels`);
      }
      if (++values > MAX_VALUES)
        throw new HTTPException(413, { message: `a body may hold ${MAX_VALUES} values at most` });
    }
  }
  return values;
}
