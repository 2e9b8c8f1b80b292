import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import type { Context } from "../capture/context.js";

const OURS = "x-toolsight-";
const HOP_BY_HOP = new Set([
  "connection",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
]);
const HAS_BODY = new Set(["POST", "PUT", "PATCH"]);

/** Names and values by turns, as in `rawHeaders`, which keeps their case, order and repeats. */
type RawHeaders = string[];

export function requestHeaders(request: IncomingMessage, host: string): RawHeaders {
  // Our server has already answered an Expect.
  const kept = endToEnd(request, (name) => name === "host" || name === "expect" || name.startsWith(OURS));
  const { "transfer-encoding": coding, "content-length": length } = request.headers;
  // Left to itself, Node would frame the body by the method, and not as the client did.
  if (coding !== undefined) kept.push("Transfer-Encoding", coding);
  else if (length === undefined && HAS_BODY.has(request.method ?? "")) kept.push("Content-Length", "0");
  return ["Host", host, ...kept];
}

export function responseHeaders(response: IncomingMessage): RawHeaders {
  return endToEnd(response, () => false);
}

function endToEnd({ rawHeaders, headers }: IncomingMessage, isDropped: (name: string) => boolean): RawHeaders {
  const listed = headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  const kept: RawHeaders = [];
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const [written = "", value = ""] = [rawHeaders[index], rawHeaders[index + 1]];
    const name = written.toLowerCase();
    const isHop = HOP_BY_HOP.has(name) || (listed.includes(name) && name !== "content-length");
    if (!isHop && !isDropped(name)) kept.push(written, value);
  }
  return kept;
}

export function contextOf({ headers }: IncomingMessage): Context {
  const read = (name: string): string | undefined => {
    const value = headers[OURS + name];
    if (typeof value !== "string" || value === "") return undefined;
    // Node reads a header as Latin-1, and most clients write UTF-8.
    const bytes = Buffer.from(value, "latin1");
    return isUtf8(bytes) ? bytes.toString() : value;
  };
  const probe = !/^(?:false|0|no|off)$/i.test(read("probe") ?? "false");
  return { agent: read("agent"), conversation: read("conversation"), key: read("key"), probe };
}
