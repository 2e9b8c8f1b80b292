import { uniqueBy } from "./collections.js";
import type { Claim } from "./label.js";
import { toolsMeant } from "./names.js";
import { bareTool, type Tool, ToolSet, toolId } from "./tool.js";
import type { TurnRecord } from "./turn.js";

/** A tool, or alternatives of which any will do. */
export type Need = Tool[];

/** What a label's words come to in one turn. */
export interface Expectation {
  /** Absent when the label says only that the turn was wrong. */
  needs?: Need[];
  wrongArguments: boolean;
  /** Names that were read as another: what was written, and the tool. */
  resolved: [string, string][];
  /** Tools that an ambiguous name may mean. While there are any, the label scores nothing. */
  candidates: string[];
}

/** Each tool called once, in order: a loop or a program that calls a tool again makes no new choice. */
export function toolsCalled(turn: TurnRecord): Tool[] {
  return [...new ToolSet(turn.calls.map((call) => call.tool))];
}

export function expectationOf(turn: TurnRecord, claim: Claim): Expectation {
  const expectation: Expectation = { wrongArguments: claim.wrongArguments === true, resolved: [], candidates: [] };

  const choose = (name: string, matches: Tool[]): Tool[] => {
    const ids = matches.map(toolId);
    if (ids.length > 1) expectation.candidates.push(...ids);
    else if (ids[0] !== undefined && ids[0] !== name) expectation.resolved.push([name, ids[0]]);
    return matches;
  };
  const toNeed = (entry: string | string[]): Need =>
    uniqueBy(
      [entry].flat().flatMap((name) => choose(name, lookUp(turn, name))),
      toolId,
    );

  let needs: Need[] | undefined = claim.expected?.map(toNeed);
  if (!needs) {
    const wrong = new ToolSet((claim.wrong ?? []).flatMap((name) => choose(name, lookUpCalled(turn, name))));
    const missing = (claim.missing ?? []).map(toNeed);
    const wanted = new ToolSet(missing.flat());
    const kept = toolsCalled(turn)
      .filter((tool) => !wrong.has(tool) && !wanted.has(tool))
      .map((tool) => [tool]);
    const explains = wrong.size > 0 || missing.length > 0 || claim.wrongArguments || claim.confirmed;
    if (explains) needs = [...kept, ...missing];
  }
  if (needs) expectation.needs = uniqueBy(needs, (need) => need.map(toolId).sort().join("\n"));
  return expectation;
}

/** The exact name of a tool that was not called is no slip for one that was. */
function lookUpCalled(turn: TurnRecord, name: string): Tool[] {
  const called = toolsCalled(turn);
  return turn.reach.entry(name) ? called.filter((tool) => toolId(tool) === name) : toolsMeant(name, called, true);
}

function lookUp({ reach, called }: TurnRecord, name: string): Tool[] {
  const entry = reach.entry(name);
  if (entry) return [bareTool(entry)];

  const known = reach.known();
  const guess = !reach.hiddenCatalogue || reach.showsDeferred;
  // A call of a tool that does not exist is often the very mistake, so it must not attract the label.
  const real = [...called].filter((tool) => {
    const { inCatalogue, atHand, maybeAtHand } = reach.standing(tool);
    return inCatalogue && (atHand || maybeAtHand || tool.server !== undefined);
  });
  const matches = toolsMeant(name, [...known, ...real], guess);
  if (matches.length > 0) return matches;

  // Behind a gateway a tool may be known without the server that people name it with.
  const own = reach.indirect ? /^(?:mcp__)?.+?(?:__|[./])(.+)$/.exec(name)?.[1] : undefined;
  const serverless = known.find((tool) => tool.name === own && tool.server === undefined);
  if (serverless) return [bareTool(serverless)];

  for (const server of reach.unlistedServers) {
    const prefix = [`mcp__${server}__`, `${server}__`, `${server}.`, `${server}_`].find((it) => name.startsWith(it));
    if (prefix) return [{ name: name.slice(prefix.length), server }];
  }
  return [[...called].find((tool) => toolId(tool) === name) ?? { name }];
}
