import { InvalidInputError } from "../support/errors.js";

const NAMED = /^([\w.-]+)=(.*)$/s;
const NAME = /^[a-z\d][\w-]*$/i;
/** The first segments of our own routes, and of the providers' that an upstream with no name would get. */
const RESERVED = /^(?:v\d\w*|healthz|metrics|runbook)$/;
const VERSION = /\/v\d\w*$/;
/** A `..` segment, in each spelling that some server resolves. */
const CLIMBS = /(?:[/\\]|%2f|%5c)(?:\.|%2e){2}(?:$|[/\\;#]|%2f|%5c)/i;

export interface Upstream {
  /** Where the proxy serves it: `/name`, or nothing. */
  prefix: string;
  url: URL;
  /** The URL's path, with no slash at the end. */
  base: string;
}

/** Where one request goes. The request has a say in `path` alone, which ends with its query. */
export interface Target {
  upstream: Upstream;
  path: string;
}

/** Reads `URL` and `name=URL`. No error quotes a URL, since it may hold a key. */
export function parseUpstreams(texts: string[]): Upstream[] {
  if (texts.length === 0) {
    throw new InvalidInputError("name the provider to forward to, as in --upstream https://api.anthropic.com");
  }
  const upstreams = texts.map((text, index) => parseUpstream(text, texts.length > 1 ? ` ${index + 1}` : ""));
  const twice = upstreams.find(({ prefix }, index) => upstreams.findIndex((each) => each.prefix === prefix) < index);
  if (!twice) return upstreams;
  const which = twice.prefix ? `are named ${twice.prefix.slice(1)}` : "have no name";
  throw new InvalidInputError(`two upstreams ${which}; tell them apart, as in --upstream openai=URL`);
}

function parseUpstream(text: string, place: string): Upstream {
  const invalid = (cause: string): Error => new InvalidInputError(`invalid upstream${place}: ${cause}`);
  const [, name, address = text] = NAMED.exec(text) ?? [];
  if (name !== undefined && !NAME.test(name)) throw invalid("a name has only letters, digits, - and _");
  if (name !== undefined && RESERVED.test(name)) throw invalid(`the name ${name} would hide the paths under /${name}`);
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) throw invalid("expected an http:// or https:// URL");
  const url = new URL(address);
  // A proxy that added credentials would lend them to whoever can reach it.
  if (url.username || url.password || url.search) {
    throw invalid("leave out the user, password and query; the proxy holds no key, and passes on the client's own");
  }
  return { prefix: name === undefined ? "" : `/${name}`, url, base: url.pathname.replace(/\/+$/, "") };
}

/** False for a whole URL, as is sent to a forward proxy, and for a path that climbs out of the upstream's. */
export function isPlainPath(requested: string): boolean {
  return requested.startsWith("/") && !CLIMBS.test(withoutQuery(requested));
}

export function targetOf(upstreams: Upstream[], requested: string): Target | undefined {
  const upstream =
    upstreams.find(({ prefix }) => prefix && isUnder(requested, prefix)) ?? upstreams.find(({ prefix }) => !prefix);
  if (!upstream) return undefined;
  const rest = requested.slice(upstream.prefix.length);
  // People put /v1 in the upstream, in the base URL, or in both.
  const version = VERSION.exec(upstream.base)?.[0];
  const path = upstream.base + (version && isUnder(rest, version) ? rest.slice(version.length) : rest);
  return { upstream, path: path.startsWith("/") ? path : `/${path}` };
}

export function withoutQuery(path: string): string {
  return path.split("?", 1)[0] ?? "";
}

function isUnder(path: string, prefix: string): boolean {
  return path.startsWith(prefix) && "/?".includes(path.charAt(prefix.length));
}
