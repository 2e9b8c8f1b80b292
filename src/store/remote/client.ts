import { setTimeout as sleep } from "node:timers/promises";
import { isObject, type Json } from "../../providers/json.js";
import { backoff } from "../../support/backoff.js";
import { InvalidInputError, isDenied, isInvalidInput } from "../../support/errors.js";
import { type Body, Connection } from "./connection.js";

/** The statuses by which a collector faults what was sent. Any other may pass, or be a gateway's. */
const FAULTS = new Set([400, 415, 422]);
const MAX_CAUSE = 1000;
/** For what the app waits for: enough to get past a collector that restarts or sheds load, but no outage. */
const MAX_TRIES = 3;
const RETRY_WITHIN_MS = 5000;
const FIRST_RETRY_MS = 200;

/** A reply that is not the answer. */
class BadReply extends Error {
  readonly status: number;
  /** The collector's own words, where it gave any. */
  readonly said: string | undefined;

  constructor(message: string, status: number, said: string | undefined) {
    super(message);
    this.status = status;
    this.said = said;
  }
}

/** The collector will never take this request. */
export class Refusal extends BadReply {}

/** Turns a collector's replies into values and errors. */
export class Client {
  readonly #connection: Connection;
  #takesGzip = true;

  constructor(location: string, token?: string) {
    this.#connection = new Connection(location, token);
  }

  get skew(): number | undefined {
    return this.#connection.skew;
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
    const isFinal = status === 413 || (FAULTS.has(status) && said !== undefined);
    throw new (isFinal ? Refusal : BadReply)(message, status, said);
  }

  /** As `send`, unless the other end turns out not to read gzip, as behind a middleware that takes bodies for text. */
  async sendCompressed<T>(path: string, field: keyof T & string, json: string): Promise<T> {
    if (this.#takesGzip) {
      try {
        return await this.send<T>(path, field, await gzip(json));
      } catch (error) {
        if (!(error instanceof BadReply && FAULTS.has(error.status))) throw error;
      }
    }
    const reply = await this.send<T>(path, field, () => [json]);
    this.#takesGzip = false;
    return reply;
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

  /** As `ask`, for what does no harm if it arrives twice. */
  async insist<T>(path: string, field: keyof T & string, body?: object): Promise<T> {
    const until = performance.now() + RETRY_WITHIN_MS;
    for (let tries = 1; ; tries++) {
      try {
        return await this.ask<T>(path, field, body);
      } catch (error) {
        const isFinal = error instanceof Refusal || isInvalidInput(error) || isDenied(error);
        if (isFinal || tries === MAX_TRIES || performance.now() > until) throw error;
        await sleep(backoff(FIRST_RETRY_MS, tries), undefined, { ref: false });
      }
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
