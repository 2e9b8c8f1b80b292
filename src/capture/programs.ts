import type { Exchange } from "../measure/exchange.js";
import { timeAt } from "../measure/order.js";
import { type Tool, toolId } from "../measure/tool.js";
import type { StepContext } from "../providers/context.js";
import { object, string, stringify } from "../providers/json.js";
import type { CallItem } from "../providers/reader.js";
import type { Reported, ReportedCall } from "../providers/reported.js";
import { resolved } from "../providers/steps.js";
import type { Scope } from "./context.js";

const MAX_RUNNING = 1000;
const MAX_REPORTS = 2000;
const MAX_AGE_MS = 30 * 60_000;
const CODE_CHARACTERS = 32_000;
/** Where a tool that nobody declared takes a program. */
const CODE_KEYS = ["code", "script", "program", "source"];

/** A reply that asked the app to run code, until the request that carries the result. */
interface Running {
  marks: string[];
  scope: Scope;
  /** When the model call began: a client that streams may run the code before the reply has ended. */
  since: number;
  programs: { id: string; tool: Tool; letters: string; declared: boolean }[];
  /** All the reply's calls, any of which the app may pass on to an MCP client as it is. */
  direct: { id: string; letters: string }[];
  unseen?: true;
}

interface Made {
  report: Reported;
  scope: Scope;
  position: number;
}

/** What one reply's programs did. */
export interface Ran {
  programs: NonNullable<Exchange["programs"]>;
  reports: { report: Reported; caller: string }[];
}

/** `createIssue` and `create-issue` are one name. */
function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** Works out which of the model's programs made the calls that wrapped MCP clients report. */
export class Programs {
  #running: Running[] = [];
  #made: Made[] = [];

  get size(): number {
    return this.#running.length;
  }

  start({ marks, position }: Exchange, calls: CallItem[], scope: Scope, context: StepContext): void {
    const running: Running = { marks, scope, since: position, programs: [], direct: [] };
    for (const { id, tool, input } of calls.map((call) => resolved(call, context))) {
      const declared = context.codeTools.has(tool);
      const code = declared ? stringify(input) : codeIn(input);
      running.direct.push({ id, letters: lettersOf(tool.name) });
      if (code !== undefined)
        running.programs.push({ id, tool, declared, letters: lettersOf(code.slice(0, CODE_CHARACTERS)) });
    }
    if (running.programs.length > 0) this.#running = [...this.#running.slice(1 - MAX_RUNNING), running];
  }

  isRunningIn(scope: Scope): boolean {
    return this.#running.some((running) => scope.isWithin(running.scope) && running.scope.isRoot === scope.isRoot);
  }

  add(report: Reported, scope: Scope, position: number): void {
    const isRecent = (since: number): boolean => timeAt(position - since) <= MAX_AGE_MS;
    if (this.#running[0] && !isRecent(this.#running[0].since))
      this.#running = this.#running.filter(({ since }) => isRecent(since));
    this.#made.push({ report, scope, position });
    while (this.#made.length > MAX_REPORTS || (this.#made[0] && !isRecent(this.#made[0].position))) this.#made.shift();
  }

  /** Ends the programs of the reply that `request` continues. */
  finish(request: Exchange): Ran | undefined {
    const running = request.follows
      .map((mark) => this.#running.find(({ marks }) => marks.includes(mark)))
      .find(Boolean);
    if (!running) return undefined;
    this.#running = this.#running.filter((each) => each !== running);

    const reports: Ran["reports"] = [];
    const shared = new Set<string>();
    this.#made = this.#made.filter((made) => {
      const fate = this.#fateOf(made, running, shared);
      const program = mentioning(running, made.report) ?? running.programs[0];
      if (fate === "own" && program) reports.push({ report: made.report, caller: program.id });
      return fate === "other";
    });
    const ran = running.programs.filter(({ id }) => running.unseen ?? reports.some(({ caller }) => caller === id));
    return { programs: ran.map(({ tool }) => ({ tool, unseen: running.unseen })), reports };
  }

  /** `shared` holds the tools of which this reply has had one call, where another's program names them too. */
  #fateOf(made: Made, running: Running, shared: Set<string>): "own" | "other" | "nobody's" {
    const { report } = made;
    if (report.type === "search" && report.taken) return "nobody's";
    if (!couldHaveMade(running, made)) return "other";
    const direct =
      report.type === "call" ? running.direct.findIndex(({ letters }) => letters.endsWith(nameOf(report))) : -1;
    if (direct !== -1) {
      const [passedOn] = running.direct.splice(direct, 1);
      // Its program then runs at the server, out of sight.
      if (running.programs.some(({ id, declared }) => declared && id === passedOn?.id)) running.unseen = true;
      return "nobody's";
    }
    const rivals = this.#running.filter((other) => couldHaveMade(other, made));
    // A sandbox's callbacks often lose the context, but so does the app's own background work.
    const lostContext = made.scope.isRoot && !running.scope.isRoot;
    const named = mentioning(running, report) !== undefined;
    if (rivals.length === 0) return named || !lostContext ? "own" : "other";

    const contested = rivals.some((rival) => mentioning(rival, report));
    if (named && report.type === "call") {
      const again = contested && shared.has(toolId(report.tool));
      shared.add(toolId(report.tool));
      return again ? "other" : "own";
    }
    if (contested) return "other";
    for (const each of [running, ...rivals]) each.unseen = true;
    return "nobody's";
  }
}

function codeIn(input: unknown): string | undefined {
  // A country's or a voucher's `code` calls nothing.
  return [input, ...CODE_KEYS.map((key) => object(input)[key])].map(string).find((text) => text?.includes("("));
}

function couldHaveMade({ since, scope }: Running, made: Made): boolean {
  return made.position >= since && (made.scope.isRoot || (!scope.isRoot && made.scope.isWithin(scope)));
}

function nameOf({ tool }: ReportedCall): string {
  return lettersOf(tool.name);
}

function mentioning({ programs }: Running, report: Reported): Running["programs"][number] | undefined {
  return report.type === "call" ? programs.find(({ letters }) => letters.includes(nameOf(report))) : undefined;
}
