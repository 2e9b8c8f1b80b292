import type { Catalogue, CatalogueTool } from "../measure/catalogue.js";
import { uniqueBy } from "../measure/collections.js";
import { bareTool, type Tool, toolId, WHOLE_SERVER } from "../measure/tool.js";
import { digest, mcpToolOf } from "./identity.js";
import { type Json, stringify } from "./json.js";
import type { Offer } from "./reader.js";
import { showsSignOfRole } from "./role-signs.js";
import { fitsSchema } from "./schema.js";
import { type Defined, shareOfVersion, type Tables, tablesOf } from "./tool-tables.js";
import { complete } from "./work.js";

const CHARACTERS_PER_TOKEN = 4;

/** A catalogue with its definitions as JSON, by hash. A definition is a name, a description and a schema, no more. */
export interface CatalogueRecord {
  catalogue: Catalogue;
  definitions: Map<string, string>;
}

export function definitionJson({ name, server, description, schema }: Offer): string {
  // A part that is nested too deeply to write must not cost the agent every call that offers its tool.
  const written = stringify({ name, server, description, schema }) ?? stringify({ name, server, description });
  return written ?? JSON.stringify({ name, server });
}

export function tokensIn(definition: string): number {
  return Math.ceil(definition.length / CHARACTERS_PER_TOKEN);
}

export function define(offer: Offer): Defined {
  const { name, server, deferred, kind, ownSearch, disabled } = offer;
  const definition = definitionJson(offer);
  // For speed: entries made by a spread are slow to read, in every pass over a list.
  const entry: CatalogueTool = Object.assign(bareTool(offer), {
    hash: digest(definition),
    tokens: tokensIn(definition),
  });
  if (deferred) entry.deferred = true;
  if (kind) entry.kind = kind;
  const [bytes, mayHaveRole] = [Buffer.byteLength(definition), showsSignOfRole(name, definition)];
  return { name, server, deferred, ownSearch, disabled, entry, definition, bytes, mayHaveRole };
}

function hexOf(total: bigint): string {
  return BigInt.asUintN(64, total).toString(16).padStart(16, "0");
}

/** One list of tools, read once and then asked about on every call that sends it. */
export class ToolList implements CatalogueRecord {
  readonly catalogue: Catalogue;
  readonly definitions: Map<string, string>;
  readonly order: string;
  readonly bytes: number;
  /** The format itself marks one of these tools as a search that the app runs. */
  readonly ownSearch: boolean;
  /** A hash of all that `offerOf` depends on. */
  readonly serverSettings: string;
  readonly defers: boolean;
  /** The few tools that show a sign of being a search or a gateway. */
  readonly mayHaveRole: ReadonlySet<CatalogueTool>;
  readonly #byId: Map<string, CatalogueTool>;
  readonly #sum: bigint;
  readonly #version: string;
  readonly #scoped: Map<string, Offer>;
  readonly #scopedByName: Map<string, Offer[]>;
  readonly #servers: string[];

  constructor(offers: Offer[] | Tables, source: Catalogue["source"], server?: string) {
    const tables = Array.isArray(offers) ? complete(tablesOf(offers.map(define))) : offers;
    const id = digest([source, server, ...tables.sorted].join());
    this.catalogue = { id, source, ...(server !== undefined && { server }), tools: tables.tools };
    this.definitions = tables.definitions;
    this.order = tables.order;
    this.bytes = tables.bytes;
    this.ownSearch = tables.ownSearch;
    this.serverSettings = tables.serverSettings;
    this.defers = tables.defers;
    this.mayHaveRole = tables.mayHaveRole;
    this.#byId = tables.byId;
    this.#sum = tables.sum;
    this.#version = hexOf(tables.sum);
    this.#scoped = tables.scoped;
    this.#scopedByName = tables.scopedByName;
    this.#servers = tables.servers;
  }

  find(tool: Tool): CatalogueTool | undefined {
    return this.#byId.get(toolId(tool));
  }

  /** As JSON. */
  definitionOf(tool: Tool): string | undefined {
    return this.definitions.get(this.find(tool)?.hash ?? "");
  }

  /** A hash of the definitions, whatever their order and deferral, less any that a search put on the wire. */
  version(revealed: Tool[] = []): string {
    if (revealed.length === 0) return this.#version;
    const listed = uniqueBy(revealed, toolId).flatMap((tool) => this.find(tool) ?? []);
    return hexOf(listed.reduce((rest, tool) => rest - shareOfVersion(tool), this.#sum));
  }

  /**
   * Gives a bare name its scope: searches call an MCP tool `{server}_{name}`, and calls may omit a namespace.
   * Where one server's name starts another's, `lists` may show which has the tool.
   */
  scope(tool: Tool, lists: ToolList[]): Tool {
    if (tool.server !== undefined || this.#servers.length === 0 || this.find(tool)) return tool;
    const [only, ...others] = this.#scopedByName.get(tool.name) ?? [];
    if (only && others.length === 0) return bareTool(only);
    const readings = this.#servers
      .filter((server) => tool.name.startsWith(`${server}_`))
      .map((server) => ({ name: tool.name.slice(server.length + 1), server }));
    return readings.find((reading) => lists.some((list) => list.find(reading))) ?? readings[0] ?? tool;
  }

  /** A tool of a server's own list, with the deferral and the switches that this request sets for it. */
  offerOf(server: string, { name, description, input_schema }: Json): Offer {
    const tool = mcpToolOf(name, server);
    const setting = (name: string): Offer | undefined => this.#scoped.get(toolId({ name, server }));
    const { deferred = false, disabled } = setting(tool.name) ?? setting(WHOLE_SERVER) ?? {};
    return { ...tool, deferred, disabled, description, schema: input_schema };
  }

  /** True also for a tool that is not in this list. */
  accepts(tool: Tool, input: unknown): boolean {
    const hash = this.find(tool)?.hash;
    return hash === undefined || fitsSchema(input, hash, this.definitions);
  }
}
