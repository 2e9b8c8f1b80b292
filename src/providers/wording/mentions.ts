import { uniqueBy } from "../../measure/collections.js";
import type { Mention } from "../../measure/exchange.js";
import { wordsOf } from "../../measure/names.js";
import { type Tool, toolId } from "../../measure/tool.js";
import type { StepContext } from "../context.js";
import { object, parse, string } from "../json.js";
import type { Item } from "../reader.js";
import { ACTIONS, BEFORE_NOUN, DATES, FILLER, stem, VAGUE } from "./english.js";
import { formOf, holds } from "./form.js";
import { type Clause, clausesOf, type Word, wordsIn } from "./message.js";
import { type Called, picksIn, type Talk } from "./talk.js";

const MAX_TOOLS = 8;
const DESCRIPTION_LIMIT = 120;
const DEFINITION_LIMIT = 20_000;

/** The words that a tool goes by, by their stems. */
type Names = Map<string, string>;

/** What the latest message says of the tools that a reply calls. Most say nothing, and then nothing is stored. */
export function mentionsIn(talk: Talk, items: Item[], context: StepContext): Mention[] | undefined {
  const calls = talk.length > 1 ? items.filter((item) => item.type === "call") : [];
  if (calls.length === 0) return undefined;
  const picks = uniqueBy(picksIn(calls.slice(0, 4 * MAX_TOOLS), context), ({ tool }) => toolId(tool)).slice(
    0,
    MAX_TOOLS,
  );
  const mentions = mentionsOf(talk, picks, context);
  // The agent may have answered a redirection with a question, and be acting on it only now.
  if (talk.length > 2 && talk.at(-2)?.calls.length === 0) {
    mentions.push(...mentionsOf(talk.slice(0, -1), picks, context).map((it) => ({ ...it, late: true as const })));
  }
  return mentions.length > 0 ? mentions : undefined;
}

function mentionsOf(talk: Talk, picks: Called[], context: StepContext): Mention[] {
  const [before, said] = talk.slice(-2);
  if (!before || !said || said.cut) return [];
  const fresh = picks.filter(({ tool }) => !before.calls.some((call) => toolId(call.tool) === toolId(tool)));
  if (fresh.length === 0) return [];
  const clauses = clausesOf(said.text);
  const earlier = new Map(before.calls.flatMap(({ tool }) => [...namesOf(tool, context)]));
  // Where the agent asked before it acted, the request is two messages.
  const request = talk.slice(talk.at(-3)?.calls.length === 0 ? -3 : -2, -1).map(({ text }) => text);
  const given = stemsIn(before.calls.map(({ values }) => values).join(" "));
  const setting = { earlier, request: stemsIn(request.join(" ")), given, question: before.question };
  return fresh.flatMap((pick) => mentionOf(clauses, pick, namesOf(pick.tool, context), setting) ?? []);
}

/** What came before the message. */
interface Setting {
  /** The names of the tools that were called. */
  earlier: Names;
  request: Set<string>;
  /** What those tools were given. */
  given: Set<string>;
  question: string | undefined;
}

function mentionOf(clauses: Clause[], { tool, values }: Called, own: Names, setting: Setting): Mention | undefined {
  const { earlier, request, given, question } = setting;
  const words = clauses.flatMap((clause) => clause.words);
  const naming = words.filter((word) => word.stance !== "refused" && nameFor(word, own, earlier));
  const refusing = words.filter((word) => word.stance !== "plain" && nameFor(word, earlier, own));
  if (naming.length === 0 && refusing.length === 0) return undefined;

  const isNew = (word: Word): boolean =>
    ![FILLER, VAGUE, ACTIONS, request, given].some((known) => known.has(word.stem)) &&
    !word.forms.some((form) => own.has(form) || earlier.has(form));
  const novel = words.filter(isNew);
  const repeated = words.filter(({ stem }) => request.has(stem) || earlier.has(stem));
  const passed = stemsIn(values);
  const isDetail = ({ stem }: Word): boolean => passed.has(stem) || DATES.has(stem) || /^\d/.test(stem);
  const near = clauses.filter((clause) => holds(clause, naming)).flatMap((it) => it.words);
  const asked = question === undefined ? undefined : clausesOf(question).flatMap((clause) => clause.words);
  const namesIn = (some: Word[], of: Names, others: Names): string[] => [
    ...new Set(some.flatMap((word) => nameFor(word, of, others) ?? [])),
  ];
  return {
    tool,
    named: namesIn(naming, own, earlier),
    rejected: namesIn(refusing, earlier, own),
    form: formOf(clauses, { naming, refusing, novel, repeated }),
    newWords: novel.length,
    newBeside: near.filter(isNew).length,
    newDetails: novel.filter(isDetail).length,
    verbOnly: naming.every(({ stem, lead }) => ACTIONS.has(stem) && !BEFORE_NOUN.test(lead)) || undefined,
    question: asked && (asked.some((word) => nameFor(word, own, earlier)) ? "offer" : "other"),
    sameArguments: [...passed].some((each) => given.has(each) && !FILLER.has(each)) || undefined,
  };
}

/** The word of `names` that this one stands for, unless it fits `others` as well. */
function nameFor({ stem, forms }: Word, names: Names, others: Names): string | undefined {
  if (others.has(stem)) return undefined;
  const form = forms.find((each) => names.has(each) && !others.has(each));
  return form && names.get(form);
}

function stemsIn(text: string): Set<string> {
  return new Set(wordsIn(text).map(stem));
}

/** The words of its name and server, each pair of them joined, and the proper nouns that its description opens with. */
function namesOf(tool: Tool, { lists }: StepContext): Names {
  const parts = wordsOf(toolId(tool));
  const pairs = parts.slice(1).map((part, index) => `${parts[index]}${part}`);
  const definition = lists.map((list) => list.definitionOf(tool)).find((it) => it && it.length <= DEFINITION_LIMIT);
  const description = string(object(parse(definition ?? "{}")).description)?.slice(0, DESCRIPTION_LIMIT);
  const nouns = description?.split(/[.\n]/)[0]?.match(/(?<= )\p{Lu}\p{L}+\b/gu) ?? [];
  const words = [...pairs, ...nouns.map((noun) => noun.toLowerCase()), ...parts];
  return new Map(
    words.map((word) => [stem(word), word] as const).filter(([root]) => !FILLER.has(root) && !/^\d+$/.test(root)),
  );
}
