import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import * as z from "zod";
import type { Json } from "../../../providers/json.js";
import { cut, excerpt } from "../../../support/cut.js";
import { messageOf } from "../../../support/errors.js";
import { number } from "../../../support/numbers.js";
import { redact } from "../../../support/redact.js";
import { type CatalogueSource, MAX_TOOLS, parseCatalogue } from "../catalogue/toolbox.js";
import { DEFAULT_MCP_TIMEOUT, type McpOptions } from "../options.js";
import { httpServer } from "./http.js";
import type { List, Server } from "./server.js";
import { stdioServer } from "./stdio.js";

const LINES_SHOWN = 8;
const MAX_LINE = 300;
/** Anything shorter is an ordinary word. */
const MIN_SECRET = 6;
/** The client's own check would refuse the very tools that lint is to report. */
const PAGE = z.object({ tools: z.array(z.looseObject({})), nextCursor: z.string().nullish() });

/** `target` is a command or an http(s) URL. */
export async function mcpCatalogue(target: string, options: McpOptions): Promise<CatalogueSource> {
  const { mcpHeader = [], mcpTimeout = DEFAULT_MCP_TIMEOUT } = options;
  const server = /^https?:\/\//i.test(target) ? httpServer(target, mcpHeader) : stdioServer(target);
  const timeout = Math.ceil(mcpTimeout * 1000);
  const signal = AbortSignal.timeout(timeout);
  const tools = await server.tools(lister(signal, timeout)).catch((error: unknown) => {
    const tooLong = `it did not list its tools within ${mcpTimeout} s. --mcp-timeout allows more`;
    throw failure(server, error instanceof Error && !signal.aborted ? error : new Error(tooLong));
  });
  return parseCatalogue({ name: server.name, text: `${JSON.stringify({ tools }, null, 2)}\n` });
}

function lister(signal: AbortSignal, timeout: number): List {
  return async (transport, mode) => {
    signal.throwIfAborted();
    const client = new Client({ name: "toolsight", version: "1" }, { versionNegotiation: { mode } });
    // Opening a transport heeds no signal.
    const timedOut = once(signal, "abort").then(() => Promise.reject(signal.reason));
    const listed = client.connect(transport, { signal, timeout }).then(() => allPages(client, timeout));
    try {
      return await Promise.race([listed, timedOut]);
    } finally {
      await transport.close();
    }
  };
}

async function allPages(client: Client, timeout: number): Promise<Json[]> {
  const pages: Json[][] = [];
  const cursors = new Set<string>();
  let [cursor, count] = ["", 0];
  do {
    cursors.add(cursor);
    const page = await client.request({ method: "tools/list", params: cursor ? { cursor } : {} }, PAGE, { timeout });
    pages.push(page.tools);
    count += page.tools.length;
    if (count > MAX_TOOLS) throw new Error(`it has more than the limit of ${number(MAX_TOOLS)} tools`);
    cursor = page.nextCursor ?? "";
    if (cursor && cursors.has(cursor)) throw new Error("its pages of tools go round in a circle");
  } while (cursor);
  return pages.flat();
}

function failure(server: Server, error: Error): Error {
  const secrets = server.secrets.filter(({ length }) => length >= MIN_SECRET).sort((a, b) => b.length - a.length);
  const safe = (text: string): string => {
    const plain = stripVTControlCharacters(text).replace(/[^\P{Cc}\n]/gu, " ");
    return redact(secrets.reduce((rest, secret) => rest.replaceAll(secret, "…"), plain));
  };
  const lines = safe(server.output?.() ?? "")
    .split("\n")
    .filter((line) => line.trim() !== "" && !/^\s+at /.test(line))
    .slice(-LINES_SHOWN)
    .map((line) => `\n  ${cut(line, MAX_LINE)}`);
  const why = excerpt(safe(messageOf(error)), MAX_LINE);
  return new Error(
    `cannot list the tools of ${server.name}: ${why}${lines.length > 0 ? ". It wrote:" : ""}${lines.join("")}`,
  );
}
