import { isObject, type Json } from "../../providers/json.js";
import { InvalidInputError } from "../../support/errors.js";
import { type Body, Connection } from "./connection.js";

/** The 4xx that say "not now" rather than "never". */
const PASSING = new Set([408, 409, 425, 429]);
const MAX_CAUSE = 1000;

/** The collector will never take this request. */
export class Refusal extends Error {
  readonly status: number;
  /** The collector's own words, where it gave any. */
  readonly said: string | undefined;

  constructor(message: string, status: number, said: string | undefined) {
    super(message);
    this.status = status;
    this.said = said;
  }
}

/** Turns a collector's replies into values and errors. */
export class Client {
  readonly #connection: Connection;
  #takesGzip = true;

  constructor(location: string, token?: string) {
    this.#connection = new Connection(location, token);
  }

  /** `field` is one that the answer must have, so that another server's 200 is not taken for a collector's. */
  async send<T>(path: string, field: keyof T & string, body?: Body): Promise<T> {
    const { name } = this.#connection;
    const { status, text } = await this.#connection.request(path, body);
    const reply = parsed(text);
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- a collector's replies are trusted
    if ((status === 200 || status === 409) && field in reply) return reply as T;

    const said = typeof reply.error === "string" ? reply.error.slice(0, MAX_CAUSE) : undefined;
    const isStranger = status < 400 || status === 404;
    const cause = isStranger ? "is this the address of toolsight serve, and is that up to date?" : said;
    const message = `${name} answered ${status}${cause === undefined ? "" : `: ${cause}`}`;
    throw status >= 400 && status < 500 && !PASSING.has(status)
      ? new Refusal(message, status, said)
      : new Error(message);
  }

  /** As `send`, unless the other end turns out not to read gzip, as behind a middleware that takes bodies for text. */
  async sendCompressed<T>(path: string, field: keyof T & string, json: string): Promise<T> {
    if (this.#takesGzip) {
      try {
        return await this.send<T>(path, field, await gzip(json));
      } catch (error) {
        if (!(error instanceof Refusal && (error.status === 400 || error.status === 415))) throw error;
        this.#takesGzip = false;
      }
    }
    return this.send<T>(path, field, () => [json]);
  }

  /** For what the app waits for: input at fault gives the error that a store of its own would. */
  async ask<T>(path: string, field: keyof T & string, body?: object): Promise<T> {
    try {
      return await this.send<T>(path, field, body && (() => [JSON.stringify(body)]));
    } catch (error) {
      if (error instanceof Refusal && error.status === 400 && error.said) throw new InvalidInputError(error.said);
      throw error;
    }
  }

  close(): void {
    this.#connection.close();
  }
}

/** At the cheapest level, and off the event loop. */
function gzip(text: string): Promise<Uint8Array> {
  return new Promise((resolve, reject) => {
    process
      .getBuiltinModule("node:zlib")
      .gzip(text, { level: 1 }, (error, bytes) => (error ? reject(error) : resolve(bytes)));
  });
}

function parsed(text: string): Json {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}
