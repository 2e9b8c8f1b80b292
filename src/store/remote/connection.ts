import type { Agent, ClientRequest, IncomingMessage, RequestOptions } from "node:http";
import { clearTimeout, setImmediate, setTimeout } from "node:timers";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { urlToHttpOptions } from "node:url";
import { context, createContextKey, ROOT_CONTEXT } from "@opentelemetry/api";
import { messageOf } from "../../support/errors.js";
import { retryAfter } from "../../support/retry-after.js";
import { TOKEN_HEADER } from "../../support/token.js";
import { describe } from "../location.js";

const ANSWER_MS = 30_000;
/** Node cannot unref a connect or a write that is under way, so this is how long one can delay the host's exit. */
const STALL_MS = 3000;
/** A shorter `Retry-After` is waited out. During a longer one, requests fail without being sent. */
const MAX_WAIT_MS = 5000;
const MAX_RETRY_AFTER_MS = 5 * 60_000;
/** Under the 5 s after which many servers close a connection. */
const IDLE_MS = 4000;
/** Far more than a page of turns. Without a limit, a reply too long for a string would throw in the host. */
const MAX_REPLY_CHARACTERS = 128_000_000;

/** OpenTelemetry's instrumentations, and those built on them, skip what runs under this key. */
const UNTRACED = ROOT_CONTEXT.setValue(createContextKey("OpenTelemetry SDK Context Key SUPPRESS_TRACING"), true);

/** JSON text in slices. The event loop gets a turn after each, and a retry asks for them again. Bytes are gzip. */
export type Body = (() => Iterable<string>) | Uint8Array;
type Slices = Iterable<string | Uint8Array>;

const PLAIN = { "content-type": "application/json" };
const GZIP = { ...PLAIN, "content-encoding": "gzip" };

export interface Reply {
  status: number;
  text: string;
}

interface Transport {
  agent: Agent;
  start: (options: RequestOptions) => ClientRequest;
}

/** HTTP to one collector, unseen by the host: not through its `fetch`, its agents or its traces. */
export class Connection {
  readonly name: string;
  /** How many milliseconds our clock is ahead of the other end's, by its last reply. */
  skew: number | undefined;
  readonly #target: RequestOptions;
  readonly #prefix: string;
  readonly #credentials: Record<string, string> = {};
  #transport: Transport | undefined;
  #notBefore = 0;
  /** Added to a wait by chance, or all who were told the same time would return at once. */
  #spread = 0;
  #closed = false;

  constructor(location: string, token?: string) {
    const url = new URL(location);
    const { protocol, hostname, port, auth } = urlToHttpOptions(url);
    this.name = `the collector at ${describe(location)}`;
    this.#target = { protocol, hostname, port, auth };
    if (token !== undefined)
      this.#credentials = auth ? { [TOKEN_HEADER]: token } : { authorization: `Bearer ${token}` };
    this.#prefix = url.pathname.replace(/\/+$/, "");
  }

  /** A GET, or with a body a POST. It rejects only if there was no reply. */
  async request(path: string, body?: Body): Promise<Reply> {
    const wait = this.#notBefore - performance.now();
    if (wait > MAX_WAIT_MS) throw new Error(`${this.name} asked to be left for another ${Math.ceil(wait / 1000)} s`);
    if (wait > 0) await sleep(Math.ceil(wait + this.#spread), undefined, { ref: false });
    // For a quick start: createToolsight returns before node:http is loaded.
    if (!this.#transport) await nextTurn();
    const transport = (this.#transport ??= transportFor(this.#target));
    try {
      return await context.with(UNTRACED, () => this.#send(transport, path, body));
    } catch (error) {
      throw new Error(`no answer from ${this.name}: ${messageOf(error)}`, { cause: error });
    }
  }

  close(): void {
    this.#closed = true;
    this.#transport?.agent.destroy();
  }

  async #send(transport: Transport, path: string, body: Body | undefined): Promise<Reply> {
    if (this.#closed) throw new Error("the connection is closed");
    const request = transport.start({
      ...this.#target,
      agent: transport.agent,
      path: this.#prefix + path,
      method: body ? "POST" : "GET",
      headers: { ...this.#credentials, ...(body && (body instanceof Uint8Array ? GZIP : PLAIN)) },
    });
    try {
      const sentAt = Date.now();
      const { response, text } = await converse(request, body instanceof Uint8Array ? [body] : (body?.() ?? []));
      const theirTime = Date.parse(response.headers.date ?? "");
      if (theirTime > 0) this.skew = skewOf(theirTime, sentAt, Date.now());
      const asked = (response.statusCode ?? 0) >= 400 ? response.headers["retry-after"] : undefined;
      const wait = Math.min(retryAfter(asked, theirTime || Date.now()) ?? 0, MAX_RETRY_AFTER_MS);
      if (wait > 0) {
        this.#notBefore = performance.now() + wait;
        this.#spread = (Math.random() * Math.min(wait, MAX_WAIT_MS)) / 2;
      }
      return { status: response.statusCode ?? 0, text };
    } catch (error) {
      // The other end may close a kept connection just as it is used again.
      const wasClosed = error instanceof Error && "code" in error && /^(?:ECONNRESET|EPIPE)$/.test(String(error.code));
      if (wasClosed && request.reusedSocket) return this.#send(transport, path, body);
      throw error;
    }
  }
}

/** Not by `import`, which would load all that node:http can load. `ClientRequest` is below what instrumentations patch. */
function transportFor({ protocol }: RequestOptions): Transport {
  const http = process.getBuiltinModule("node:http");
  const scheme = protocol === "https:" ? process.getBuiltinModule("node:https") : http;
  const agent = new scheme.Agent({ keepAlive: true, maxFreeSockets: 2, timeout: IDLE_MS });
  return { agent, start: (options) => new http.ClientRequest(options) };
}

async function converse(request: ClientRequest, slices: Slices): Promise<{ response: IncomingMessage; text: string }> {
  const patience = new Patience(request);
  request.on("socket", (socket) => {
    socket.unref();
    // After a refusal that came before the body was written, the write's error can find Node no longer listening.
    if (!request.reusedSocket) socket.on("error", () => undefined);
  });
  try {
    return await new Promise((resolve, reject) => {
      request.on("error", reject).on("response", (response) => {
        let text = "";
        response.setEncoding("utf8").on("data", (chunk: string) => {
          text += chunk;
          if (text.length <= MAX_REPLY_CHARACTERS) return;
          reject(new Error(`its reply is longer than ${MAX_REPLY_CHARACTERS} characters`));
          response.destroy();
        });
        response.on("error", reject).on("end", () => resolve({ response, text }));
      });
      write(request, slices, patience).catch(reject);
    });
  } finally {
    patience.end();
    // A refusal can come before the body has been sent.
    if (!request.writableFinished) request.destroy();
  }
}

async function write(request: ClientRequest, slices: Slices, patience: Patience): Promise<void> {
  let last: string | Uint8Array | undefined;
  for (const slice of slices) {
    if (last !== undefined) {
      patience.allow(STALL_MS);
      await new Promise((resolve) => request.write(last, resolve));
      await nextTurn();
      if (request.destroyed) return;
    }
    last = slice;
  }
  patience.allow(STALL_MS);
  request.end(last, () => patience.allow(ANSWER_MS));
}

/** Ends a request whose present step takes too long. */
class Patience {
  readonly #request: ClientRequest;
  #timer: NodeJS.Timeout | undefined;
  #ended = false;

  constructor(request: ClientRequest) {
    this.#request = request;
  }

  allow(milliseconds: number): void {
    clearTimeout(this.#timer);
    if (this.#ended) return;
    const giveUp = (): void => {
      if (this.#timer === timer) this.#request.destroy(new Error(`timed out after ${milliseconds / 1000} s`));
    };
    // If it was the host that blocked the loop, what came meanwhile is read first.
    const timer = setTimeout(() => setImmediate(giveUp), milliseconds).unref();
    this.#timer = timer;
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#ended = true;
  }
}

/** The least that explains a `Date` header, which is in whole seconds and was written between two readings of ours. */
function skewOf(theirTime: number, sentAt: number, receivedAt: number): number {
  return Math.max(0, sentAt - theirTime - 1000) + Math.min(0, receivedAt - theirTime);
}
