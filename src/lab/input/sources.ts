import { InvalidInputError } from "../../support/errors.js";
import type { RequestSet } from "../request.js";
import type { Toolbox } from "../toolbox.js";
import { type CatalogueSource, parseCatalogue } from "./catalogue/toolbox.js";
import type { SourceOptions } from "./options.js";
import type { Drafts } from "./requests/draft.js";
import { parseRequests } from "./requests/file.js";
import { resolveRequests } from "./requests/resolve.js";
import { readText, type Text } from "./text.js";

const STORE = /^store:/i;
const MCP = /^(?:mcp:|(?=https?:\/\/))/i;

/** The store and the MCP client are loaded only when they are asked for. */
export async function readCatalogue(source: string, options: SourceOptions = {}): Promise<CatalogueSource> {
  if (STORE.test(source)) {
    const { storedCatalogue } = await import("./store/catalogue.js");
    return storedCatalogue(source.replace(STORE, ""), options);
  }
  if (MCP.test(source)) {
    const { mcpCatalogue } = await import("./mcp/catalogue.js");
    return mcpCatalogue(source.replace(MCP, "").trim(), options);
  }
  return parseCatalogue(await readFile(source));
}

/** Tool names are resolved against all of `toolboxes`, as a label's are against its turn's catalogue. */
export async function readRequests(
  source: string,
  toolboxes: Toolbox[],
  options: SourceOptions = {},
): Promise<RequestSet> {
  return resolveRequests(await readDrafts(source, options), toolboxes);
}

async function readDrafts(source: string, options: SourceOptions): Promise<Drafts> {
  if (source.toLowerCase() === "store:") {
    const { storedRequests } = await import("./store/requests.js");
    return storedRequests(options);
  }
  if (STORE.test(source) || MCP.test(source)) {
    const kind = STORE.test(source) ? "a version in the store" : "an MCP server";
    throw new InvalidInputError(`${kind} is a catalogue, where requests were expected: give a file, or store: alone`);
  }
  return parseRequests(await readFile(source));
}

async function readFile(path: string): Promise<Text> {
  // A URL is not repeated, as it may hold a password.
  if (/^[a-z][a-z\d+.-]+:\/\//i.test(path)) {
    throw new InvalidInputError("only an MCP server is given by its URL. For a store, write store: and use --store");
  }
  return readText(path);
}
