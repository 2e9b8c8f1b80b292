import type { Activity } from "./activity.js";
import { type Catalogue, type CatalogueTool, indexOf } from "./catalogue.js";
import { isDefined, sum } from "./collections.js";
import type { Members } from "./lineage.js";
import { compareText } from "./order.js";
import { type Tool, ToolSet, toolId, WHOLE_SERVER } from "./tool.js";

/** What a turn leaves loaded for the next, where the provider holds the history. */
export interface Carry {
  loaded: Tool[];
  /** More may be loaded than is known. */
  hidden: boolean;
}

/** Where one tool stood in one turn. */
export interface Standing {
  inCatalogue: boolean;
  atHand: boolean;
  retrieved: boolean;
  /** It may have been at hand, for all that can be seen. */
  maybeAtHand: boolean;
}

/** Answers, for one turn, which tools existed and which the model could call. */
export class Reach {
  readonly retrieved: ToolSet;
  readonly #catalogues: Catalogue[];
  /** The lists of the first request, and those that servers gave for it. */
  readonly atStart: Catalogue[];
  readonly #loaded: ToolSet;
  readonly #added: ToolSet;
  readonly #removed: ToolSet;
  readonly #removedAtEnd: ToolSet;
  readonly #unlisted: CatalogueTool[];
  readonly #hiddenContext: boolean;
  readonly #hiddenBySearch: boolean;

  constructor(exchanges: Members, activity: Activity, catalogues: Catalogue[], inherited: Carry | undefined) {
    const [first] = exchanges;
    const held = first.context === "held" ? (inherited ?? { loaded: [], hidden: true }) : undefined;
    const listed = new Set(catalogues.map((catalogue) => catalogue.server));
    const ownSearch =
      exchanges.some((exchange) => exchange.ownSearch) || activity.searches.some(({ mode }) => mode === "custom");

    this.retrieved = new ToolSet(activity.searches.flatMap((search) => search.results));
    this.#catalogues = catalogues;
    this.atStart = catalogues.filter(({ id, source }) => source === "server" || first.catalogues.includes(id));
    this.#loaded = new ToolSet([...(held?.loaded ?? []), ...(first.loaded ?? [])]);
    this.#added = activity.added;
    this.#removed = new ToolSet(first.removed);
    this.#removedAtEnd = new ToolSet(exchanges.at(-1)?.removed);
    this.#unlisted = catalogues.flatMap((each) => indexOf(each).wholeServers).filter((it) => !listed.has(it.server));
    this.#hiddenContext = !first.opens || first.context === "hidden" || held?.hidden === true;
    this.#hiddenBySearch = ownSearch && !this.#declared;
  }

  get #declared(): Catalogue | undefined {
    return this.#catalogues.find(({ source }) => source === "app");
  }

  /** Some tools may exist that were never seen. */
  get hiddenCatalogue(): boolean {
    return this.#hiddenBySearch || (this.#unlisted.length > 0 && !this.#declared);
  }

  /** The catalogue shows deferred tools, so a name close to a known one is a slip rather than an unseen tool. */
  get showsDeferred(): boolean {
    return this.#catalogues.some((catalogue) => indexOf(catalogue).defers) && this.#unlisted.length === 0;
  }

  get unlistedServers(): string[] {
    return this.#unlisted.map(({ server }) => server).filter(isDefined);
  }

  entry(id: string, catalogues: Catalogue[] = this.#catalogues): CatalogueTool | undefined {
    return catalogues.map((catalogue) => indexOf(catalogue).byId.get(id)).find(isDefined);
  }

  /** Every tool that the turn knows by name; a tool may come more than once. */
  known(): Tool[] {
    const listed: Tool[] = this.#catalogues.flatMap((catalogue) =>
      catalogue.tools.filter((it) => it.kind !== "search"),
    );
    return [...listed, ...this.#loaded, ...this.#added, ...this.retrieved].filter(({ name }) => name !== WHOLE_SERVER);
  }

  /** A pattern such as `.*` returns the search tool itself, which is no candidate. */
  candidates(results: Tool[]): Tool[] {
    return results.filter((tool) => this.entry(toolId(tool))?.kind !== "search");
  }

  standing(tool: Tool): Standing {
    const retrieved = this.retrieved.has(tool);
    const loaded = this.#loaded.has(tool) || this.#added.has(tool);
    if (this.#removed.has(tool) && !this.#added.has(tool)) {
      return { inCatalogue: retrieved, atHand: false, retrieved, maybeAtHand: false };
    }
    const id = toolId(tool);
    if (this.entry(id) || loaded) {
      const callable = (retrieved ? this.atStart : this.#catalogues).some((catalogue) => {
        const entry = indexOf(catalogue).byId.get(id);
        return entry !== undefined && !entry.deferred;
      });
      const atHand = loaded || callable;
      return { inCatalogue: true, atHand, retrieved, maybeAtHand: !atHand && this.#hiddenContext };
    }
    return this.#unseenStanding(tool, retrieved);
  }

  /** A tool that no list names counts as in the catalogue wherever it could be hiding. */
  #unseenStanding(tool: Tool, retrieved: boolean): Standing {
    const servers = this.#unlisted.filter(({ server }) => tool.server === undefined || tool.server === server);
    const homes = [
      ...servers.map((server) => !server.deferred || this.#loaded.has(server) || this.#added.has(server)),
      ...(this.#hiddenBySearch && tool.server === undefined ? [false] : []),
    ];
    const atHand = !retrieved && homes.length > 0 && homes.every(Boolean);
    const unseenRequest = this.#catalogues.length === 0 && this.#hiddenContext;
    const inCatalogue = retrieved || homes.length > 0 || this.#hiddenBySearch || unseenRequest;
    const maybeAtHand = !atHand && inCatalogue && (this.#hiddenContext || (!retrieved && homes.includes(true)));
    return { inCatalogue, atHand, retrieved, maybeAtHand };
  }

  /** Estimated tokens of the definitions that searches loaded, and of those that stayed out of the prompt. */
  definitionTokens(): { loaded: number; spared: number } {
    const lists = this.#declared ? [this.#declared] : this.atStart;
    const tokensOf = (tools: Iterable<Tool>): number =>
      sum([...tools].map((tool) => this.entry(toolId(tool), lists)).map((it) => (it?.deferred ? it.tokens : 0)));
    const sent = this.#declared ? this.atStart.flatMap(({ tools }) => tools.filter((it) => !it.deferred)) : [];
    const inPrompt = new ToolSet([...sent, ...this.#loaded, ...this.#added, ...this.retrieved]);
    const brought = [...this.retrieved].filter((tool) => !this.standing(tool).atHand);
    return {
      loaded: sum(brought.map((tool) => this.entry(toolId(tool))?.tokens ?? 0)),
      spared: sum(lists.map((list) => indexOf(list).deferredTokens)) - tokensOf(inPrompt),
    };
  }

  carry(): Carry {
    const all = new ToolSet([...this.#loaded, ...this.#added, ...this.retrieved]);
    const loaded = [...all].filter((tool) => !this.#removedAtEnd.has(tool));
    return { loaded: loaded.sort((a, b) => compareText(toolId(a), toolId(b))), hidden: this.#hiddenContext };
  }
}
