import { brotliDecompressSync, gunzipSync } from "node:zlib";
import { isObject, type Json, objects, string } from "../../providers/json.js";
import { InvalidInputError } from "../../support/errors.js";
import { isGzip } from "../bytes.js";
import { MAX_ENTRY_BYTES } from "../entry.js";

/** A body as it was logged: parsed, as text or bytes, or as the list of a stream's events. */
export type Body = Json | unknown[] | string | Buffer;

/** One HTTP exchange, whatever logged it. Its URL and headers are looked at and never kept. */
export interface Call {
  url?: string;
  method?: string;
  request?: Body;
  status?: number;
  response?: Body;
  header(name: string): string | undefined;
  /** Why the transport ended early, if the log says that it did. */
  failure?: "network" | "aborted";
  time?: unknown;
  /** The log holds every request that a program made, so only the URL can say which are model calls. */
  unfiltered?: boolean;
}

/** Headers come as an object or as a list of `{ name, value }`, in any letter case. */
export function headerReader(headers: unknown): Call["header"] {
  return (wanted) => {
    const pairs = isObject(headers)
      ? Object.entries(headers)
      : objects(headers).map(({ name, value }) => [name, value]);
    return string([pairs.find(([name]) => string(name)?.toLowerCase() === wanted.toLowerCase())?.[1]].flat()[0]);
  };
}

export function bodyOf(value: unknown, encoding?: unknown): Body | undefined {
  if (isObject(value) || Array.isArray(value)) return value;
  const text = string(value);
  return text && string(encoding)?.toLowerCase() === "base64" ? Buffer.from(text, "base64") : text;
}

/** Some proxies save a body as it was sent, and others decode it and leave the header, so the bytes decide. */
export function decompressed(bytes: Buffer, contentEncoding?: string): Buffer {
  const limit = { maxOutputLength: MAX_ENTRY_BYTES };
  try {
    if (isGzip(bytes)) return gunzipSync(bytes, limit);
    return contentEncoding === "br" ? brotliDecompressSync(bytes, limit) : bytes;
  } catch {
    if (isGzip(bytes)) throw new InvalidInputError("a compressed body is damaged, or too large");
    return bytes;
  }
}

export function failureIn(message: unknown): Call["failure"] {
  if (!message) return undefined;
  return /abort|cancel|time[d ]*out/i.test(JSON.stringify(message)) ? "aborted" : "network";
}
