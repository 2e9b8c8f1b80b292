import { groupBy } from "../measure/collections.js";
import { type Tool, toolId } from "../measure/tool.js";
import { prefixesOf } from "./context.js";
import { mcpToolOf, toolOf } from "./identity.js";
import { type Json, object } from "./json.js";
import type { Offer } from "./reader.js";
import { ToolList } from "./tool-list.js";

const MAX_SERVERS = 1000;

/** The catalogue that the app declares: its `catalogue` option, and what its wrapped MCP clients have listed. */
export class DeclaredCatalogue {
  readonly #given: Offer[] | undefined;
  readonly #hidesTools: (list: ToolList) => boolean;
  readonly #servers = new Map<string, Json[]>();
  /** Which of `prefixesOf` the app gives its servers' tools in requests, once one has been seen there. */
  #style: number | undefined;
  /** Until then: the style that each possible spelling would show, and the requests that have shown none. */
  #clues: { styles: Map<string, number>; compared: WeakSet<ToolList> } | undefined;
  /** Names that several servers have. */
  #shared = new Set<unknown>();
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
    if (known && JSON.stringify(known) === JSON.stringify(tools)) return;
    this.#servers.set(name, tools);
    const namesakes = groupBy([...this.#servers.values()].flat(), (tool) => tool.name);
    this.#shared = new Set([...namesakes].flatMap(([each, group]) => (group.length > 1 ? [each] : [])));
    this.#clues = undefined;
    this.#lists = undefined;
  }

  /** Otherwise `github.create_issue` and the `github_create_issue` of a request would be two tools. */
  learnSpelling(request: ToolList): void {
    if (this.#servers.size === 0 || this.#style !== undefined) return;
    const { styles, compared } = (this.#clues ??= { styles: this.#spellings(), compared: new WeakSet() });
    if (compared.has(request)) return;
    compared.add(request);
    const shown = request.catalogue.tools.flatMap((tool) => styles.get(toolId(tool)) ?? []);
    if (shown.length === 0) return;
    this.#style = Math.min(...new Set(shown));
    this.#clues = undefined;
    this.#lists = undefined;
  }

  spell(name: unknown, server: string): Tool {
    const prefix = this.#style === undefined ? undefined : prefixesOf(server)[this.#style];
    const needsServer = prefix === undefined || (prefix === "" && this.#shared.has(name));
    return needsServer ? mcpToolOf(name, server) : toolOf(`${prefix}${String(name)}`);
  }

  #spellings(): Map<string, number> {
    return new Map(
      [...this.#servers].flatMap(([server, tools]) =>
        prefixesOf(server).flatMap((prefix, style) =>
          tools.map(({ name }) => [`${prefix}${String(name)}`, style] as const),
        ),
      ),
    );
  }

  #build(): ToolList[] {
    if (!this.#given && this.#servers.size === 0) return [];
    const listed = [...this.#servers].flatMap(([server, tools]) =>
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
