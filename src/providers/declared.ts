import { groupBy } from "../measure/collections.js";
import { type Tool, toolId } from "../measure/tool.js";
import { prefixesOf } from "./context.js";
import { mcpToolOf, toolOf } from "./identity.js";
import { type Json, object } from "./json.js";
import type { Offer } from "./reader.js";
import { ToolList } from "./tool-list.js";

const MAX_SERVERS = 1000;

interface Server {
  tools: Json[];
  /** How the app spells the server's tools in requests, once one has been seen there. */
  prefix?: string;
}

/** The catalogue that the app declares: its `catalogue` option, and what its wrapped MCP clients have listed. */
export class DeclaredCatalogue {
  readonly #given: Offer[] | undefined;
  readonly #hidesTools: (list: ToolList) => boolean;
  readonly #servers = new Map<string, Server>();
  #compared = new WeakSet<ToolList>();
  #lists: ToolList[] | undefined;

  /** `hidesTools` tells a server that is itself a gateway, whose list is then not all that the agent can reach. */
  constructor(given: Offer[] | undefined, hidesTools: (list: ToolList) => boolean) {
    this.#given = given;
    this.#hidesTools = hidesTools;
  }

  /** One list, or none where the app declares nothing. */
  get lists(): ToolList[] {
    return (this.#lists ??= this.#build());
  }

  /** `tools` are all that the server has, as `tools/list` gives them. */
  setServer(name: string, tools: Json[]): void {
    const known = this.#servers.get(name);
    if (!known && this.#servers.size >= MAX_SERVERS) return;
    // Frameworks list the tools again before every call.
    if (known && JSON.stringify(known.tools) === JSON.stringify(tools)) return;
    this.#servers.set(name, { ...known, tools });
    this.#compared = new WeakSet();
    this.#lists = undefined;
  }

  /** Otherwise `github.create_issue` and the `github_create_issue` of a request would be two tools. */
  learnSpelling(request: ToolList): void {
    if (this.#servers.size === 0 || this.#compared.has(request)) return;
    this.#compared.add(request);
    for (const [name, server] of this.#servers) {
      if (server.prefix !== undefined) continue;
      server.prefix = prefixesOf(name).find((prefix) =>
        server.tools.some((tool) => request.find({ name: `${prefix}${String(tool.name)}` })),
      );
      if (server.prefix !== undefined) this.#lists = undefined;
    }
  }

  spell(name: unknown, server: string): Tool {
    const prefix = this.#servers.get(server)?.prefix;
    return prefix === undefined ? mcpToolOf(name, server) : toolOf(`${prefix}${String(name)}`);
  }

  #build(): ToolList[] {
    if (!this.#given && this.#servers.size === 0) return [];
    const listed = [...this.#servers].flatMap(([server, { tools }]) =>
      tools.map(
        ({ name, description, inputSchema }): Offer => ({
          ...this.spell(name, server),
          deferred: true,
          description,
          schema: inputSchema,
        }),
      ),
    );
    const ids = new Set(listed.map(({ name }) => name));
    // The option may name the same tools without their servers.
    const offers = [
      ...listed,
      ...(this.#given ?? []).filter(({ name, server }) => server !== undefined || !ids.has(name)),
    ];
    const list = new ToolList(offers, "app");
    return [this.#given || !this.#hidesTools(list) ? list : new ToolList(offers, "server")];
  }
}

/** The `catalogue` option: names, or definitions as any provider or MCP writes them. */
export function declaredOffers(entries: readonly unknown[]): Offer[] {
  const read = (entry: unknown, namespace?: unknown): (Offer & { home?: unknown })[] => {
    const outer = typeof entry === "string" ? { name: entry } : object(entry);
    const members = outer.tools ?? outer.functionDeclarations;
    if (Array.isArray(members)) return members.flatMap((member) => read(member, outer.name));
    const tool = object(outer.function ?? outer.toolSpec ?? outer);
    if (typeof tool.name !== "string") return [];
    const input = object(tool.inputSchema).json ?? tool.inputSchema;
    const schema = tool.input_schema ?? input ?? tool.parametersJsonSchema ?? tool.parameters;
    return [
      { ...toolOf(tool.name, namespace), home: tool.server, deferred: true, description: tool.description, schema },
    ];
  };
  const offers = entries.flatMap((entry) => read(entry));
  const namesakes = groupBy(offers, toolId);
  // Most wires have no place for a server, so it is part of a tool's identity only where nothing else tells two apart.
  return offers.map(({ home, ...offer }) =>
    home !== undefined && (namesakes.get(toolId(offer))?.length ?? 0) > 1
      ? { ...offer, ...mcpToolOf(offer.name, home) }
      : offer,
  );
}
