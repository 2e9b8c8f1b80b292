import { groupBy } from "../measure/collections.js";
import type { ResultStep } from "../measure/exchange.js";
import { toolId } from "../measure/tool.js";
import type { TurnRecord } from "../measure/turn.js";
import { number, plural } from "../support/numbers.js";
import type { Sample } from "./evidence.js";
import type { Finding } from "./finding.js";
import { type Definition, looksLikeCodeTool, looksLikeGateway, looksLikeSearch } from "./lookalikes.js";

/** One search that finds nothing is ordinary. This many, and never a result, are not. */
const ALWAYS_EMPTY = 5;
/** A search tool is judged by its latest answers. */
const ANSWERS_EXAMINED = 20;

export function searchFindings(sample: Sample): Finding[] {
  const answers = groupBy(sample.turns.flatMap(ownSearchAnswers), ({ tool }) => (tool ? toolId(tool) : ""));
  return [
    ...undeclaredSearches(sample),
    ...[...answers].flatMap(([name, own]) => unreadableResults(name, own.slice(0, ANSWERS_EXAMINED)) ?? []),
    ...undeclaredGateways(sample),
    ...undeclaredCodeTools(sample),
  ];
}

/** What came back for each search that the app ran, newest first. */
function ownSearchAnswers({ exchanges }: TurnRecord): ResultStep[] {
  return exchanges
    .flatMap(({ steps }, index) => {
      const results = exchanges[index + 1]?.results ?? [];
      return steps.flatMap(({ type, id }) => (type === "search" ? (results.find((it) => it.id === id) ?? []) : []));
    })
    .reverse();
}

function callsTo(turns: TurnRecord[], name: string): number {
  return turns.flatMap(({ calls }) => calls).filter(({ tool }) => toolId(tool) === name).length;
}

function named({ definitions }: Sample, test: (definition: Definition) => boolean): string[] {
  return [...definitions].flatMap(([name, definition]) => (test(definition) ? [name] : []));
}

/** The turns since the latest one that shows the set-up to be right. */
function since(turns: TurnRecord[], mended: (turn: TurnRecord) => boolean): TurnRecord[] {
  const end = turns.findIndex(mended);
  return end === -1 ? turns : turns.slice(0, end);
}

function undeclaredSearches(sample: Sample): Finding[] {
  return named(sample, looksLikeSearch).flatMap((name): Finding[] => {
    const searchedWith = (turn: TurnRecord): boolean =>
      turn.exchanges.some(({ results }) => results.some(({ tool, found }) => found && tool && toolId(tool) === name)) ||
      ownSearchAnswers(turn).some(({ tool }) => tool && toolId(tool) === name);
    const turns = since(sample.turns, searchedWith);
    const calls = callsTo(turns, name);
    // One that was never used is worth a word only where the agent has no other search.
    const mayBeDeclared =
      turns.length < sample.turns.length || turns.some((it) => it.first.ownSearch || it.searches[0]);
    if (calls === 0 && mayBeDeclared) return [];
    const use =
      calls > 0
        ? `its ${plural(calls, "use")} in the latest ${plural(turns.length, "turn")} counted as tool calls`
        : "it has not been used yet";
    return [
      {
        code: "undeclared_search",
        level: calls > 0 ? "problem" : "note",
        seen: `${name} looks like a search for tools and is not declared as one; ${use}.`,
        fix: `If it is one, give the option searchTools: ${JSON.stringify([name])} (the proxy's --search-tools). Turns that are already stored stay as they are. See docs/searches.md.`,
      },
    ];
  });
}

function unreadableResults(name: string, answers: ResultStep[]): Finding | undefined {
  const worked = answers.filter(({ error }) => error === undefined);
  if (worked[0]?.found?.length) return undefined;
  const unread = worked.filter(({ found }) => !found).length;
  const neverFinds = worked.length >= ALWAYS_EMPTY && worked.every(({ found }) => !found?.length);
  if (unread <= worked.length / 2 && !neverFinds) return undefined;
  const of = `of the latest ${plural(worked.length, "answer")} of ${name || "the app's search"}`;
  return {
    code: "unreadable_results",
    level: "problem",
    seen:
      unread > 0
        ? `${number(unread)} ${of} could not be read as a list of tools, so recall leaves those searches out.`
        : `No tool was found in any ${of}. Either it finds nothing, or its answers are misread.`,
    fix: 'Have it answer with JSON such as [{ "name": "…" }], or give the library a hook: searchTools: [{ name, results: (output) => names }]. Names in plain text are found once the catalogue option (the proxy\'s --catalogue) has them. See docs/searches.md.',
  };
}

/** Tools of this kind that are called in an agent that searches, where nothing that a search finds ever is. */
function standIns(sample: Sample, test: (definition: Definition) => boolean): [name: string, calls: number][] {
  const turns = since(sample.turns, ({ calls, reach }) =>
    calls.some(({ tool, fromCode }) => fromCode === true || reach.retrieved.has(tool)),
  );
  const searchTools = named(sample, looksLikeSearch);
  const searched = turns.filter((turn) => turn.searches[0] ?? searchTools.some((name) => callsTo([turn], name) > 0));
  return named(sample, test)
    .map((name): [string, number] => [name, callsTo(searched, name)])
    .filter(([, calls]) => calls > 0);
}

function undeclaredGateways(sample: Sample): Finding[] {
  return standIns(sample, looksLikeGateway).map(([name, calls]) => ({
    code: "undeclared_gateway",
    level: "problem",
    seen: `${name} looks like a gateway to other tools, and was itself counted as the tool in ${plural(calls, "call")} after a search.`,
    fix: `If it is one, give the option callTools: ${JSON.stringify([name])} (the proxy's --call-tools), so that the call is the inner tool. See docs/searches.md.`,
  }));
}

function undeclaredCodeTools(sample: Sample): Finding[] {
  return standIns(sample, looksLikeCodeTool).map(([name, calls]) => ({
    code: "undeclared_code_tool",
    level: "note",
    seen: `${name} ran the model's code in ${plural(calls, "call")} after a search, and no tool that was found was seen to be called.`,
    fix: `If that code calls tools, give the option codeTools: ${JSON.stringify([name])} and let it call them through sight.wrap(mcpClient). The proxy cannot see such calls. See docs/searches.md.`,
  }));
}
