import type { Catalogue } from "../measure/catalogue.js";
import type { Tool } from "../measure/tool.js";
import { nodeCrypto } from "../support/crypto.js";
import { string } from "./json.js";

const NAME_LIMIT = 128;
const REFERENCE_LIMIT = 256;
/** A last run of eight or more letters and digits that is no short or padded number, and no name. */
const RANDOM_TAIL = /(?:^|[^A-Za-z\d])(?!\d{8,11}$|0000\d*$|[A-Za-z][a-z]{2,}(?:[A-Z][a-z]+)*\d{0,3}$)[A-Za-z\d]{8,}$/;

export function digest(text: string): string {
  return nodeCrypto().hash("sha256", text, "hex").slice(0, 16);
}

/** The id that `ToolList` gives, worked out in one go. */
export function catalogueId({ source, server, tools }: Omit<Catalogue, "id">): string {
  const hashes = tools.map(({ hash, deferred }) => (deferred ? `${hash}*` : hash));
  return digest([source, server, ...hashes.sort()].join());
}

/** Fit for a database key or a metric label. Text that has to change keeps a hash, so that it stays distinct. */
function fit(text: string, limit: number): string {
  if (text.length <= limit && !/[\p{Cc}\p{Cs}]/u.test(text)) return text;
  return `${text.slice(0, limit - 17).replace(/[\p{Cc}\p{Cs}]/gu, " ")}~${digest(JSON.stringify(text))}`;
}

export function nameOf(value: unknown): string | undefined {
  const text = string(value);
  return text && fit(text, NAME_LIMIT);
}

export function referenceOf(value: string): string;
export function referenceOf(value: unknown): string | undefined;
export function referenceOf(value: unknown): string | undefined {
  const text = string(value);
  return text && fit(text, REFERENCE_LIMIT);
}

/** A top-level function may be called with its own name as its namespace, which is no scope at all. */
export function toolOf(name: unknown, scope?: unknown): Tool {
  const server = scope === name ? undefined : nameOf(scope);
  const own = nameOf(name) ?? "(unnamed)";
  return server === undefined ? { name: own } : { name: own, server };
}

/** An MCP server is a real scope, even one named like its tool. */
export function mcpToolOf(name: unknown, server: unknown): Tool {
  return { name: toolOf(name).name, server: nameOf(server) ?? "(unnamed)" };
}

/**
 * Whether an id ends in something random. Counters (`call_0`, `call_00000001`), times in seconds and names
 * (`call_getWeather`) come again in other conversations.
 */
export function isUnique(id: string): boolean {
  // Bedrock's are random all through, and may have a dash anywhere.
  return RANDOM_TAIL.test(id) || /^tooluse_[\w-]{22}$/.test(id);
}

/** A part of a URL's path, which clients encode or not. */
export function decodeSegment(segment: string | undefined): string | undefined {
  try {
    return segment && decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
