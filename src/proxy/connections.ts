import http, { type ClientRequest } from "node:http";
import https from "node:https";
import type { Target } from "./upstream.js";

/**
 * Under the 5 s at which many servers close an idle connection, so that a call is not sent down one that is closing.
 * A server that announces a shorter time is heeded. A connection in use is never timed out.
 */
const IDLE_MS = 4000;
const MAX_HEADER_BYTES = 256 * 1024;
const POOL = {
  keepAlive: true,
  keepAliveMsecs: 30_000,
  timeout: IDLE_MS,
  noDelay: true,
  // Node gives each of a host's addresses but the last 250 ms, which a distant host can miss.
  autoSelectFamilyAttemptTimeout: 2000,
};

/** Our connections to the upstreams. Not `fetch`, which decodes bodies, adds headers and gives up after 300 s. */
export class Connections {
  readonly #plain = new http.Agent(POOL);
  readonly #secure = new https.Agent(POOL);

  request({ upstream: { url }, path }: Target, method: string | undefined, headers: string[]): ClientRequest {
    const [client, agent] = url.protocol === "https:" ? [https, this.#secure] : [http, this.#plain];
    const options = { agent, path, method, headers, maxHeaderSize: MAX_HEADER_BYTES };
    return client.request(url, options);
  }

  close(): void {
    this.#plain.destroy();
    this.#secure.destroy();
  }
}
