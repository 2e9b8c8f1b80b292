import type { CatalogueTool } from "../../measure/catalogue.js";
import { wordsOfPattern } from "../../measure/pattern.js";
import { Corpus, type Definition } from "../../measure/suggest/corpus.js";
import { type Example, settledIn } from "../../measure/suggest/lessons.js";
import { Suggester } from "../../measure/suggest/suggester.js";
import { withoutTail } from "../../measure/suggest/tail.js";
import { TAG } from "../../measure/tags.js";
import { toolId } from "../../measure/tool.js";
import { string } from "../../providers/json.js";
import { definitionFinder } from "../definitions.js";
import { latestCatalogue } from "../queries.js";
import { taggedTurns } from "../review/tagged.js";
import { isCandidate } from "../shelves.js";
import type { Selection } from "../store.js";
import type { JudgedTurn, Workspace } from "../workspace.js";
import { toolsIn } from "./catalogues.js";
import { englishWords } from "./dictionary.js";

/** The store's thread also takes in traffic, so a suggestion reads no more than this of each kind of turn. */
const TURNS_READ = 200;
/** Enough to tell a common word from a rare one. */
const TOOLS_READ = 1000;

export interface ToolSuggestion {
  /** `atHand`: no turn had to search for it. `settled`: every search ranked it first. */
  state: "unlabelled" | "atHand" | "settled" | "textless" | "unavailable" | "learnt";
  words: string[];
  /** Labelled turns with text that needed the tool, how many of them are distinct, and those that did not need it. */
  turns: number;
  distinct: number;
  others: number;
  /** Its description ends in words of an earlier suggestion. */
  replaces: boolean;
}

const NONE = { words: [], turns: 0, distinct: 0, others: 0, replaces: false };

export async function selectSuggestion(
  workspace: Workspace,
  request: Selection & { name: string },
): Promise<ToolSuggestion> {
  const { name } = request;
  const labelled = await labelledTurns(workspace, request, name);
  const needing = labelled.filter((turn) => exampleOf(turn).tools.includes(name));
  const [first] = needing;
  if (!first) return { ...NONE, state: "unlabelled" };
  const hadToSearch = ({ assessment }: JudgedTurn): boolean | undefined =>
    assessment.verdict?.fates?.some(({ need, searchable }) => searchable && need.map(toolId).includes(name));
  if (!needing.some(hadToSearch)) return { ...NONE, state: "atHand" };
  if (needing.every((turn) => exampleOf(turn).settled.includes(name))) return { ...NONE, state: "settled" };
  const examples = labelled.map(exampleOf).filter(({ text, queries }) => text !== "" || queries.length > 0);
  const turns = examples.filter(({ tools }) => tools.includes(name)).length;
  if (turns === 0) return { ...NONE, state: "textless" };

  const latest = await latestCatalogue(workspace, { ...request, agent: first.turn.first.agent });
  const tools = [toolsIn(latest?.catalogues ?? []), toolsIn(first.turn.reach.atStart)].find((it) => it.has(name));
  const dictionary = englishWordsIfInstalled();
  if (!tools || !dictionary) return { ...NONE, state: "unavailable" };
  const step = Math.ceil(tools.size / TOOLS_READ);
  const sample = [...tools.values()].filter(isCandidate).filter((tool, at) => at % step === 0 || toolId(tool) === name);
  const definitions = await selectDefinitions(workspace, sample);
  const corpus = new Corpus(definitions.map((tool) => ({ ...tool, description: withoutTail(tool.description) })));
  const suggester = new Suggester(corpus, { dictionary });
  const lessons = suggester.read(examples);
  const description = definitions.find(({ id }) => id === name)?.description ?? "";
  return {
    state: "learnt",
    words: suggester.learn(lessons, { fillers: false }).byTool.get(name)?.words ?? [],
    turns,
    distinct: new Set(lessons.filter(({ tools }) => tools.includes(name)).map(({ group }) => group)).size,
    others: examples.length - turns,
    replaces: withoutTail(description) !== description,
  };
}

/** The latest that missed the tool, then the latest of any tool that went right or wrong. */
async function labelledTurns(workspace: Workspace, selection: Selection, name: string): Promise<JudgedTurn[]> {
  const ids = new Set<string>();
  for (const tag of [TAG.missed(name), TAG.outcome("correct"), TAG.failed]) {
    const tagged = taggedTurns(workspace.db, tag, selection).select("turn_id").orderBy("position", "desc");
    for (const { turn_id } of await tagged.limit(TURNS_READ).execute()) ids.add(turn_id);
  }
  const turns = await workspace.judge(await workspace.turns.load([...ids]));
  return turns.filter(({ assessment }) => assessment.evidence === "known" && assessment.verdict?.fates !== undefined);
}

function exampleOf({ turn, assessment }: JudgedTurn): Example {
  return {
    text: turn.first.text ?? "",
    queries: turn.searches.flatMap(({ mode, query }) => {
      if (!query || mode === "name") return [];
      return mode === "regex" ? wordsOfPattern(query) : query;
    }),
    tools: assessment.expectation?.needs?.flat().map(toolId) ?? [],
    settled: settledIn(assessment.verdict ?? {}),
    asker: turn.first.conversation,
  };
}

async function selectDefinitions({ db }: Workspace, tools: CatalogueTool[]): Promise<Definition[]> {
  const definitionOf = await definitionFinder(db, tools);
  return tools.map((tool) => {
    const { description, schema } = definitionOf(tool);
    return { id: toolId(tool), name: tool.name, description: string(description) ?? "", input_schema: schema };
  });
}

/** A bundler leaves the word lists behind, and the rest of the page does without them. */
function englishWordsIfInstalled(): ReadonlySet<string> | undefined {
  try {
    return englishWords();
  } catch {
    return undefined;
  }
}
