import { deflateRawSync, inflateRawSync } from "node:zlib";
import { DICTIONARIES, DICTIONARY_FOR } from "./dictionaries.js";

/** A longer text has enough repeats of its own, and is worth less effort a byte. */
const SHORT = 4096;

/** JSON as it is stored: the number of a dictionary, and the text deflated with that. */
export function pack(json: string, kind: keyof typeof DICTIONARY_FOR): Uint8Array {
  const number = DICTIONARY_FOR[kind];
  // For speed: zlib's defaults set up 256 kB of tables for each call.
  const effort = json.length < SHORT ? { windowBits: 13, memLevel: 4, chunkSize: 1024 } : { level: 2 };
  return Buffer.concat([Uint8Array.of(number), deflateRawSync(json, { dictionary: DICTIONARIES[number], ...effort })]);
}

export function unpack(body: Uint8Array): string {
  const options = { dictionary: DICTIONARIES[body[0] ?? 0], chunkSize: Math.max(2048, 8 * body.length) };
  return inflateRawSync(body.subarray(1), options).toString();
}
