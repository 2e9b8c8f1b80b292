import type { Activity } from "./activity.js";
import { type Catalogue, type CatalogueTool, indexOf } from "./catalogue.js";
import { flatMap, isDefined, sum } from "./collections.js";
import type { Step } from "./exchange.js";
import type { Members } from "./lineage.js";
import { compareText } from "./order.js";
import { serverOf, type Tool, ToolSet, toolId, WHOLE_SERVER } from "./tool.js";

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
  readonly #exchanges: Members;
  readonly #catalogues: Catalogue[];
  /** The lists of the first request, and those that servers gave for it. */
  readonly atStart: Catalogue[];
  readonly #loaded: ToolSet;
  readonly #added: ToolSet;
  /** What searches found that can be called in later turns, without being sent again. */
  readonly #staying: Tool[];
  /** The model calls tools through a gateway or a program. */
  readonly indirect: boolean;
  readonly #removed: ToolSet;
  readonly #removedAtEnd: ToolSet;
  readonly #unlisted: CatalogueTool[];
  readonly #searchers: Set<string | undefined>;
  readonly #hiddenContext: boolean;
  readonly #hiddenBySearch: boolean;
  /** With a gateway or a code tool and no search, there is nothing to find: every tool can be called. */
  readonly #allAtHand: boolean;

  constructor(exchanges: Members, activity: Activity, catalogues: Catalogue[], inherited: Carry | undefined) {
    const [first] = exchanges;
    const held = first.context === "held" ? (inherited ?? { loaded: [], hidden: true }) : undefined;
    const listed = new Set(catalogues.map((catalogue) => catalogue.server));
    const prefiltered = activity.searches.some(({ mode }) => mode === "prefilter");
    const ownSearch =
      prefiltered ||
      exchanges.some((exchange) => exchange.ownSearch) ||
      activity.searches.some(({ mode }) => mode === "custom");
    const indirect = exchanges.some((exchange) => exchange.indirect ?? exchange.programs);

    this.retrieved = new ToolSet(flatMap(activity.searches, (search) => search.results));
    this.#exchanges = exchanges;
    this.#catalogues = catalogues;
    this.atStart = catalogues.filter(({ id, source }) => source === "server" || first.catalogues.includes(id));
    this.#loaded = new ToolSet([...(held?.loaded ?? []), ...(first.loaded ?? [])]);
    this.#added = activity.added;
    this.indirect = indirect;
    this.#staying = flatMap(activity.searches, ({ mode, inText, results }) =>
      !inText || (indirect && mode !== "prefilter") ? results : [],
    );
    this.#removed = new ToolSet(first.removed);
    this.#removedAtEnd = new ToolSet(exchanges.at(-1)?.removed);
    this.#unlisted = flatMap(catalogues, (each) => indexOf(each).wholeServers).filter((it) => !listed.has(it.server));
    this.#searchers = new Set(activity.searches.map(({ server }) => server));
    this.#hiddenContext = !first.opens || first.context === "hidden" || held?.hidden === true;
    const mayHide = first.listing === "partial" || indirect || (ownSearch && first.listing !== "complete");
    this.#hiddenBySearch = mayHide && !this.#declared;
    this.#allAtHand = indirect && !ownSearch;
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
    for (const catalogue of catalogues) {
      const entry = indexOf(catalogue).byId.get(id);
      if (entry) return entry;
    }
    return undefined;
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
      const lists = retrieved ? this.#listsBeforeFinding(tool) : this.#catalogues;
      const atHand = loaded || this.#isCallable(id, lists);
      return { inCatalogue: true, atHand, retrieved, maybeAtHand: !atHand && this.#hiddenContext };
    }
    return this.#unseenStanding(tool, retrieved);
  }

  /** What a request offers after a search has found a tool may be that search's doing. */
  #listsBeforeFinding(tool: Tool): Catalogue[] {
    const finds = (step: Step): boolean => step.type === "result" && new ToolSet(step.found).has(tool);
    if (this.#exchanges[0].reported?.some(finds)) return [];
    if (this.atStart.length === this.#catalogues.length) return this.atStart;
    const sent = new Set(this.atStart.map(({ id }) => id));
    for (const [index, { reported, results, catalogues, steps }] of this.#exchanges.entries()) {
      if (index > 0 && (results.some(finds) || reported?.some(finds))) break;
      for (const id of catalogues) sent.add(id);
      if (steps.some(finds)) break;
    }
    return this.#catalogues.filter(({ id }) => sent.has(id));
  }

  /** The app's own list says that a tool exists, and only the wire whether it is deferred. */
  #isCallable(id: string, lists: Catalogue[]): boolean {
    const entries = lists
      .map((list) => (list.source === "app" ? undefined : indexOf(list).byId.get(id)))
      .filter(isDefined);
    const isSent = lists.some((list) => list.source === "request" && indexOf(list).byId.has(id));
    if (this.#allAtHand && !isSent) return true;
    if (entries.length > 0) return entries.some((entry) => !entry.deferred);
    const servers = lists.flatMap((list) => indexOf(list).wholeServers).filter((it) => this.#unlisted.includes(it));
    return servers.some((server) => id.startsWith(`${server.server}.`) && this.#isOpen(server));
  }

  #isOpen(server: CatalogueTool): boolean {
    return !server.deferred || this.#loaded.has(server) || this.#added.has(server);
  }

  /** The servers of unknown members that could hold a tool which no list names. */
  #homesOf(tool: Tool): CatalogueTool[] {
    const [own, declared] = [serverOf(tool), this.#declared];
    // What lies behind a server's own search is not among that server's members.
    if (own === undefined) return declared ? [] : this.#unlisted.filter(({ server }) => !this.#searchers.has(server));
    const homes = this.#unlisted.filter(({ server }) => server === own);
    return homes.length > 0 && declared?.tools.some((it) => toolId(it).startsWith(`${own}.`)) ? [] : homes;
  }

  /** A tool that no list names counts as in the catalogue wherever it could be hiding. */
  #unseenStanding(tool: Tool, retrieved: boolean): Standing {
    const homes = [
      ...this.#homesOf(tool).map((server) => this.#isOpen(server)),
      ...(this.#hiddenBySearch && (tool.server === undefined || this.#allAtHand) ? [this.#allAtHand] : []),
    ];
    const atHand = !retrieved && homes.length > 0 && homes.every(Boolean);
    const unseenRequest = this.#catalogues.length === 0 && this.#hiddenContext;
    const inCatalogue = retrieved || homes.length > 0 || this.#hiddenBySearch || unseenRequest;
    const mayBeOpen =
      !retrieved && (homes.includes(true) || this.#exchanges.every(({ listing }) => listing === "partial"));
    const maybeAtHand = !atHand && inCatalogue && (this.#hiddenContext || mayBeOpen);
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
    const all = new ToolSet([...this.#loaded, ...this.#added, ...this.#staying]);
    const loaded = [...all].filter((tool) => !this.#removedAtEnd.has(tool));
    return { loaded: loaded.sort((a, b) => compareText(toolId(a), toolId(b))), hidden: this.#hiddenContext };
  }
}
