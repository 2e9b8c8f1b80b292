import type { Exchange, Mention } from "./exchange.js";
import { expectationOf, toolsCalled } from "./expectation.js";
import type { Label } from "./label.js";
import { wordsOf } from "./names.js";
import { byPosition } from "./order.js";
import { type Tool, toolId } from "./tool.js";
import { calledNothing, endedEmptyHanded, type TurnRecord } from "./turn.js";

const PREFIX = "inferred:";

/** How much may be new in a message of each form, for it to be the same request still. */
const NEW_ALLOWED: Record<Mention["form"], number> = {
  repair: 1.75,
  pointer: 1.5,
  name: 0.5,
  denial: 0.5,
  hesitation: 0.5,
  request: -1,
  addition: -1,
};
/** How much more, where it also turns down the tool that was called. */
const MORE_IN_REJECTION = 2.5;
/** Words in other clauses are mostly reasons: "Use Outlook, the firm has moved". */
const WEIGHT_ELSEWHERE = 0.25;

/** A turn that follows another. Where it only asked a question, `answer` is the turn after it. */
export interface Sequel {
  next: TurnRecord;
  answer?: TurnRecord;
}

export function inferredId(turn: string): string {
  return `${PREFIX}${turn}`;
}

/** The turn that a label's id is the inferred label of, if it is such an id. */
export function turnInferred(id: string): string | undefined {
  return id.startsWith(PREFIX) ? id.slice(PREFIX.length) : undefined;
}

export function hasMentions(exchange: Exchange, late: boolean): boolean {
  return exchange.mentions?.some((mention) => (mention.late === true) === late) === true;
}

/** The turn chose a tool or looked for one, at a person's request. */
export function canBeRedirected(turn: TurnRecord): boolean {
  return (
    !turn.partial &&
    !turn.forced &&
    turn.first.parent === undefined &&
    (turn.calls.length > 0 || endedEmptyHanded(turn))
  );
}

/** The label that follows from the next message turning the agent to another tool. Of several branches, the first. */
export function inferLabel(turn: TurnRecord, sequels: Sequel[]): Label | undefined {
  const acting = ({ next, answer = next }: Sequel): Exchange => answer.first;
  return sequels
    .toSorted((a, b) => byPosition(acting(a), acting(b)))
    .map((sequel) => labelFrom(turn, sequel))
    .find((label) => label !== undefined);
}

function labelFrom(turn: TurnRecord, { next, answer }: Sequel): Label | undefined {
  const acted = answer ?? next;
  if (acted.forced || (answer && !calledNothing(next))) return undefined;
  const dropped = toolsCalled(turn).filter((tool) => !acted.called.has(tool));
  if (dropped.length === 0 && turn.calls.length > 0) return undefined;

  const readings = acted.exchanges
    .flatMap(({ mentions = [] }) => mentions)
    .filter(({ late, tool }) => (late === true) === (answer !== undefined) && !turn.called.has(tool))
    .filter(({ tool }) => acted.calls.some((call) => !call.builtin && toolId(call.tool) === toolId(tool)))
    .map((mention) => ({ mention, wrong: replacedBy(mention, dropped) }))
    .filter(({ mention, wrong }) => redirects(mention) && wasAtFault(turn, mention, wrong));
  // Calls that only prepare, such as a look-up of the channel, come first and are less like the call that they replace.
  const best = greatest(readings, ({ mention, wrong }) => mention.named.length + likeness(mention.tool, wrong[0]));
  if (!best) return undefined;

  const { tool, named, rejected, newWords, sameArguments = false } = best.mention;
  const label: Label = {
    id: inferredId(turn.first.id),
    position: next.first.position,
    reference: turn.first.id,
    source: "inferred",
    missing: [toolId(tool)],
    wrong: best.wrong.map(toolId),
    evidence: { turn: next.first.id, named, rejected, newWords, sameArguments },
  };
  return expectationOf(turn, label).candidates.length === 0 ? label : undefined;
}

/** The message asks for this tool in another's place, and for little else. */
function redirects(mention: Mention): boolean {
  const { form, named, rejected, newWords, newBeside, newDetails, verbOnly, question } = mention;
  const novelty = newBeside + (newWords - newBeside) * WEIGHT_ELSEWHERE + newDetails;
  if (form === "addition") return false;
  // "Not by email" leaves the choice to the agent.
  if (named.length === 0) return form === "repair" && newWords === 0;
  if (rejected.length > 0) return novelty <= NEW_ALLOWED[form] + MORE_IN_REJECTION;
  // "Book it" is mostly the next step, however it is put.
  if (verbOnly) return newWords === 0 && (form === "repair" || (form === "denial" && !question));
  // It takes up the agent's offer, or its "no" answers the agent's question.
  if (form !== "repair" && (question === "offer" || (question && form === "denial"))) return false;
  return novelty <= NEW_ALLOWED[form];
}

function wasAtFault(turn: TurnRecord, { tool, form, rejected }: Mention, wrong: Tool[]): boolean {
  // An agent that found the tool and asked before it acted did nothing wrong.
  if (wrong.length === 0) return !turn.reach.retrieved.has(tool);
  // After a tool has failed, "try Outlook" is a way round and no complaint about the choice.
  const failed = turn.calls.some((call) => call.failed && wrong.some((each) => toolId(each) === toolId(call.tool)));
  return !failed || form === "repair" || rejected.length > 0;
}

/** Those that the message turns down; failing that, the one most like the new tool. */
function replacedBy({ tool, rejected }: Mention, dropped: Tool[]): Tool[] {
  const refused = dropped.filter((each) => wordsOf(toolId(each)).some((word) => rejected.includes(word)));
  if (refused.length > 0) return refused;
  const closest = greatest(dropped, (each) => likeness(tool, each));
  return closest ? [closest] : [];
}

/** The share of one name's words that another has too, which is below 1. */
function likeness(tool: Tool, other: Tool | undefined): number {
  const words = wordsOf(toolId(tool));
  const others = other ? wordsOf(toolId(other)) : [];
  return words.filter((word) => others.includes(word)).length / (words.length + 1);
}

/** Among equals, the last. */
function greatest<T>(items: T[], score: (item: T) => number): T | undefined {
  return items.toSorted((a, b) => score(a) - score(b)).at(-1);
}
