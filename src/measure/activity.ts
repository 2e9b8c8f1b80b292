import type { CallStep, Exchange, ResultStep, SearchInput, SearchStep, Step, StepId } from "./exchange.js";
import { type Tool, ToolSet, toolId } from "./tool.js";

export interface Search extends SearchInput {
  /** "No result" is not "empty": an unanswered search says nothing about retrieval. */
  state: "answered" | "failed" | "unanswered";
  results: Tool[];
  /** The order of the results is a ranking. */
  ordered: boolean;
  /** The results are names, which load nothing by themselves. */
  inText?: true;
  error?: string;
}

export interface Call extends Omit<CallStep, "type"> {
  failed?: true;
  /** Made right after a tool failed or returned nothing. */
  afterTrouble?: true;
}

/** What happened in a turn, with each result paired to the search or call that it answers. */
export interface Activity {
  searches: Search[];
  calls: Call[];
  /** Tools that the app made callable while the turn ran. */
  added: ToolSet;
  /** Tools that the history says were called, in a reply that was not recorded. */
  unseenCalls: ToolSet;
  /** A program ran, or still runs, and may have called any tool. */
  hiddenCalls: boolean;
}

export function isRanked(search: Search): boolean {
  return search.state === "answered" && search.mode !== "name";
}

export function activityOf(exchanges: Exchange[]): Activity {
  const programs = exchanges.flatMap((exchange) => exchange.programs ?? []);
  const log = new ActivityLog(searchToolsIn(exchanges), new ToolSet(programs.map(({ tool }) => tool)));
  exchanges.forEach((exchange, index) => {
    log.readSteps(exchange.reported ?? []);
    // What the first request carries belongs to earlier turns.
    if (index > 0) log.readRequest(exchange);
    log.readResponse(exchange);
  });
  if (exchanges.some(({ indirect }) => indirect)) nameAsFound(log.activity, exchanges[0]?.loaded ?? []);
  return { ...log.activity, hiddenCalls: log.hidesCalls || programs.some(({ unseen }) => unseen) };
}

/** A gateway may be told a tool's server though the search's result did not say it. */
function nameAsFound({ searches, calls }: Pick<Activity, "searches" | "calls">, loaded: Tool[]): void {
  const found = new ToolSet([...loaded, ...searches.flatMap(({ results }) => results)]);
  for (const call of calls) {
    const { name } = call.tool;
    if (!found.has(call.tool) && found.has({ name })) call.tool = { name };
  }
}

/** A tool that returned tools once is a search tool, also where it found nothing. */
function searchToolsIn(exchanges: Exchange[]): Set<string> {
  const results = exchanges.flatMap((exchange) => exchange.results);
  return new Set(results.flatMap(({ found, tool }) => (found && tool ? [toolId(tool)] : [])));
}

interface Issued {
  search?: Search;
  /** Present beside `search` where the search looked like a call. */
  call?: Call;
  answered: boolean;
}

class ActivityLog {
  readonly activity: Omit<Activity, "hiddenCalls"> = {
    searches: [],
    calls: [],
    added: new ToolSet(),
    unseenCalls: new ToolSet(),
  };
  readonly #searchTools: Set<string>;
  readonly #codeTools: ToolSet;
  readonly #issued = new Map<string, Issued>();
  readonly #inOrder: Issued[] = [];
  readonly #retrieved = new ToolSet();
  #trouble = false;

  constructor(searchTools: Set<string>, codeTools: ToolSet) {
    this.#searchTools = searchTools;
    this.#codeTools = codeTools;
  }

  /** A program's calls come with the request that carries its result. */
  get hidesCalls(): boolean {
    return this.#inOrder.some(({ call, answered }) => call?.program === "unseen" || (call?.program && !answered));
  }

  readRequest(exchange: Exchange): void {
    const claimed = new Set(exchange.results.map((result) => this.#find(result)));
    for (const result of exchange.results) {
      const issued = this.#find(result) ?? this.#findRenamed(result, claimed);
      if (issued) this.#answer(issued, result);
      // Frameworks write searches that no model made, to reveal tools.
      else if (result.found) this.#add(result.found);
      else if (result.tool) this.activity.unseenCalls.add(result.tool);
    }
    this.#add(exchange.loaded ?? []);
  }

  readResponse(exchange: Exchange): void {
    this.readSteps(exchange.steps);
    if (!exchange.queued && !this.#endsOnResult(exchange)) this.#trouble = false;
  }

  readSteps(steps: Step[]): void {
    for (const step of steps) {
      if (step.type === "search") this.#issueSearch(step);
      else if (step.type === "call") this.#issueCall(step);
      else this.#readHostedResult(step);
    }
  }

  #endsOnResult(exchange: Exchange): boolean {
    return exchange.steps.at(-1)?.type === "result";
  }

  #readHostedResult(result: ResultStep): void {
    const issued = this.#find(result) ?? (result.found && this.#searchAnsweredBy(result));
    if (issued?.call) this.#trouble = false;
    if (issued) this.#answer(issued, result);
  }

  /** OpenAI's hosted searches have no call ids, so a result in a later response answers the oldest that is open. */
  #searchAnsweredBy({ id }: ResultStep): Issued {
    const isOpen = ({ search, answered }: Issued): boolean =>
      !answered && (search?.mode === "name" || search?.mode === "unknown");
    return this.#inOrder.find(isOpen) ?? this.#issueSearch({ id, mode: "unknown" });
  }

  #issueSearch(step: Omit<SearchStep, "type">, call?: Call): Issued {
    const { mode, query, arguments: all, named, server } = step;
    const search: Search = {
      mode,
      query,
      arguments: all,
      named,
      server,
      state: "unanswered",
      results: [],
      ordered: false,
    };
    this.activity.searches.push(search);
    return this.#issue(step, { search, call, answered: false });
  }

  #issueCall(call: CallStep): void {
    if (this.#searchTools.has(toolId(call.tool))) {
      this.#issueSearch({ ...call, mode: "custom", query: call.arguments, arguments: undefined }, call);
      return;
    }
    // An MCP call repeats the request for its approval, and the two are one choice.
    const earlier = this.#issued.get(call.id);
    const repeats = earlier?.call !== undefined && !earlier.answered && toolId(earlier.call.tool) === toolId(call.tool);
    if (repeats && call.tool.server !== undefined) return;
    const made: Call = { ...call, afterTrouble: this.#trouble || undefined };
    // Running a program is no pick: the picks are in the program.
    if (call.program !== undefined || this.#codeTools.has(call.tool)) made.builtin = true;
    this.activity.calls.push(made);
    this.#issue(call, { call: made, answered: false });
  }

  #issue({ id, itemId }: StepId, issued: Issued): Issued {
    this.#inOrder.push(issued);
    this.#issued.set(id, issued);
    if (itemId !== undefined) this.#issued.set(itemId, issued);
    return issued;
  }

  #find({ id, itemId }: StepId): Issued | undefined {
    return this.#issued.get(itemId ?? id) ?? this.#issued.get(id);
  }

  /** Where a host gives no ids, frameworks make them up, and a result then answers the first open step of its kind. */
  #findRenamed(result: ResultStep, claimed: Set<Issued | undefined>): Issued | undefined {
    const { tool, found } = result;
    const fits = ({ call, search }: Issued): boolean =>
      call
        ? tool !== undefined && toolId(call.tool) === toolId(tool)
        : found !== undefined && search?.mode === "custom";
    const open = this.#inOrder.find((issued) => !issued.answered && !claimed.has(issued) && fits(issued));
    if (open) this.#issued.set(result.id, open);
    return open;
  }

  #answer(issued: Issued, result: ResultStep): void {
    // Every request sends the history again.
    if (issued.answered) return;
    issued.answered = true;
    const { search, call } = issued;
    if (!search) {
      if (call && result.error !== undefined) call.failed = true;
      this.#trouble ||= result.error !== undefined || result.empty === true;
      return;
    }
    const found = result.found ?? (call ? [] : undefined);
    if (result.error !== undefined) Object.assign(search, result.search, { state: "failed", error: result.error });
    else if (found) {
      Object.assign(search, result.search, { state: "answered", results: found, inText: result.inText });
      search.ordered = isRanked(search) && !result.unordered;
      for (const tool of found) this.#retrieved.add(tool);
    }
  }

  #add(tools: Tool[]): void {
    for (const tool of tools) if (!this.#retrieved.has(tool)) this.activity.added.add(tool);
  }
}
