import { assembleParts } from "../api/create.js";
import { type ProxyOptions, servesPage, startProxy } from "../proxy/proxy.js";
import { setUpLines } from "../proxy/set-up.js";
import { enableTraceContext } from "../proxy/trace.js";
import { parseUpstreams, type Upstream } from "../proxy/upstream.js";
import { isLoopback, LOOPBACK, localUrl } from "../server/listen.js";
import { describe, isCollector } from "../store/location.js";
import { InvalidInputError } from "../support/errors.js";
import { TOKEN_HEADER } from "../support/token.js";
import { type AccessFlags, servingOf } from "./access.js";
import { type CaptureFlags, captureOptions } from "./capture-settings.js";
import { withParts } from "./open.js";
import { type RetentionFlags, retentionOf } from "./retention-settings.js";
import { onPort, untilStopped } from "./serve.js";
import { type TokenFlags, tokenOf } from "./token.js";

export interface ProxyFlags extends RetentionFlags, AccessFlags, CaptureFlags, TokenFlags {
  store: string;
  port: number;
  traceUrl?: string;
  upstream?: string[];
  spool?: string;
  spoolMaxMb?: number;
}

export async function proxy(flags: ProxyFlags): Promise<void> {
  const { store, port, traceUrl } = flags;
  const access = servingOf(flags);
  const upstreams = parseUpstreams(flags.upstream ?? []);
  if (upstreams.some((upstream) => isOwnAddress(upstream, port))) {
    throw new InvalidInputError("invalid upstream: it is the proxy's own address; give the provider's");
  }
  const options = { ...captureOptions(flags), token: tokenOf(flags) };
  const maxBytes = flags.spoolMaxMb && flags.spoolMaxMb * 1_000_000;
  const spool = flags.spool ? { folder: flags.spool, maxBytes } : undefined;
  enableTraceContext();

  await withParts(
    (onWarning) =>
      assembleParts({ ...options, store, spool, retention: retentionOf(flags), onWarning }, { proxied: true }),
    async (parts) => {
      const serving = { ...access, upstreams, port, traceUrl };
      const listener = await onPort(port, startProxy(parts, serving));
      const stopped = untilStopped();
      console.log(greeting(listener.url, serving, store));
      await stopped;
      console.log("Stopping once the calls under way have finished. A second signal stops at once.");
      await listener.close();
    },
    { needsStore: !spool },
  );
}

/** Easily done with `--upstream $ANTHROPIC_BASE_URL`, once that has been set. */
function isOwnAddress({ url }: Upstream, port: number): boolean {
  return url.port === String(port) && [LOOPBACK, "localhost", "0.0.0.0"].includes(url.hostname);
}

function greeting(url: string, options: ProxyOptions, store: string): string {
  const { host = LOOPBACK, tokens, upstreams } = options;
  const page = servesPage(options) ? `\nThe page is at ${isCollector(store) ? describe(store) : localUrl(url)}/ui` : "";
  const routes =
    tokens || isLoopback(host)
      ? "/metrics, /healthz, /v1/report, /v1/turns, POST /v1/labels"
      : "/metrics, /healthz. The API is off, since other hosts can reach this address, and so is the page.";
  const calls =
    tokens && !isLoopback(host) ? `\nEach model call needs a write token in the header ${TOKEN_HEADER}.` : "";
  const local = localUrl(url);
  return [
    `Serving ${url}: ${routes}${page}${calls}`,
    ...upstreams.map((each) => setUpLines(local, each).join("\n")),
  ].join("\n\n");
}
