import { createGunzip } from "node:zlib";
import type { Context, HonoRequest } from "hono";
import { HTTPException } from "hono/http-exception";
import { isObject, type Json } from "../providers/json.js";
import { InvalidInputError, messageOf } from "../support/errors.js";
import { requireJson } from "../support/http.js";
import { hold } from "./admission.js";
import { checkShape } from "./json-limits.js";

/** For the whole body, so that one which drips is cut off as one which stalls is. */
const UPLOAD_SECONDS = 30;
/** For speed, a body that states no more than this is read without a stream. */
const SMALL_BYTES = 64 * 1024;
/** About what a parsed value takes in memory. */
const BYTES_PER_VALUE = 64;

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** The JSON object that a request holds. `what` names it in errors. */
export async function bodyOf(c: Context, what: string, maxBytes = 64 * 1024): Promise<Json> {
  requireJson(c, what);
  const text = await textOf(c, what, maxBytes);
  hold(c, BYTES_PER_VALUE * checkShape(text, what));
  const fault = `invalid ${what}: the body is not a JSON object`;
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch (error) {
    throw new InvalidInputError(`${fault}: ${messageOf(error)}`);
  }
  if (!isObject(body)) throw new InvalidInputError(fault);
  // Other languages write an absent field as null.
  return Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null));
}

/** Not hono's `bodyLimit`, which knows neither gzip nor time, and fails on a body of unstated length. */
export async function textOf(c: Context, what: string, maxBytes: number): Promise<string> {
  const tooLarge = (): Error =>
    new HTTPException(413, {
      message: `${/^[aeiou]/.test(what) ? "an" : "a"} ${what} may be ${maxBytes} bytes at most`,
    });
  const gather = async (source: Chunks, fault: string): Promise<Uint8Array> => {
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    try {
      for await (const chunk of source) {
        bytes += chunk.length;
        if (bytes > maxBytes) throw tooLarge();
        hold(c, chunk.length);
        chunks.push(chunk);
      }
    } catch (error) {
      throw error instanceof HTTPException ? error : new InvalidInputError(`${fault}: ${messageOf(error)}`);
    }
    return Buffer.concat(chunks);
  };

  const stated = Number(c.req.header("transfer-encoding") ? undefined : c.req.header("content-length"));
  if (stated > maxBytes) throw tooLarge();
  const sent = await inTime(what, (isLate) => gather(chunksOf(c.req, stated, isLate), "the body was cut off"));
  const isGzip = c.req.header("content-encoding")?.toLowerCase() === "gzip";
  return new TextDecoder().decode(isGzip ? await gather(createGunzip().end(sent), "the body is not gzip") : sent);
}

async function* chunksOf(request: HonoRequest, stated: number, isLate: () => boolean): AsyncIterable<Uint8Array> {
  // A middleware of the host's may have read it, and only its context then holds it.
  const isWhole = stated <= SMALL_BYTES || request.raw.bodyUsed;
  const chunks: Chunks = isWhole
    ? [new Uint8Array(await request.arrayBuffer())]
    : (request.raw.body?.values({ preventCancel: true }) ?? []);
  for await (const chunk of chunks) {
    if (isLate()) return;
    yield chunk;
  }
}

function inTime<T>(what: string, read: (isLate: () => boolean) => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      reject(new HTTPException(408, { message: `the ${what} did not arrive within ${UPLOAD_SECONDS} s` }));
    }, UPLOAD_SECONDS * 1000);
    void read(() => isLate)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
