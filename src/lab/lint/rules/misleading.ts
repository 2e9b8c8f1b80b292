import { tokenize } from "../../../measure/bm25.js";
import { groupBy, uniqueBy, wordSet } from "../../../measure/collections.js";
import { serverOf } from "../../../measure/tool.js";
import { type LabTool, searchable } from "../../toolbox.js";
import type { Context, Remark } from "../rule.js";
import { argumentsOf, FILLER, nameWords, quote, remembered, singular, termsIn } from "../text.js";

/** Found in names, but the subject of no request. */
const GENERIC = wordSet(`get set list create add update delete remove search find fetch read write run send new
  name type value data info detail query text content item result number count limit offset page size max min start
  end date time sort order filter format mode option param parameter key code status level include exclude input output
  source target user url uri path field title description default example test true false com org www http https per
  first last top not only`);
/** What follows "e.g." and the like, to the end of the clause. */
const EXAMPLE =
  /(?:\be\.g\b\.?|\beg[.:]|\bfor (?:example|instance)|\bsuch as|\blike|\bexamples?:|\bex[.:])((?:[^.)\n]|\.(?=\S)){1,200})/gi;
/** Quoted, or with the punctuation of an id, a path or an address inside it. */
const IDENTIFIER = /(?<!\w)(?:"[^"]+"|'[^']+'|`[^`]+`|[a-z\d]+(?:[-_./:@]+[a-z\d]+)+)/gi;

/** A tool's examples or argument names, and the text that says what it is really for. */
type Reader = (tool: LabTool) => { sources: string[]; purpose: () => string };

interface Lure {
  tool: LabTool;
  /** The example or argument name that holds the word. */
  source: string;
  word: string;
  rank: number;
  /** A tool that is about the word. */
  owner: LabTool;
  outranks: boolean;
}

function isSubject(word: string): boolean {
  return /^[a-z]{3,}$/.test(word) && !FILLER.has(word) && !GENERIC.has(singular(word));
}

/** What a tool is about: its server, and the few words of a short name. Its description must agree. */
function subjectsOf(tool: LabTool): string[] {
  const own = nameWords(tool).filter(isSubject);
  const server = tokenize(serverOf(tool) ?? "").filter(isSubject);
  const description = tool.description.toLowerCase();
  const short = (words: string[]): string[] => (words.length > 2 ? [] : words);
  return [...short(server), ...short(own)].filter((word) => description.includes(singular(word)));
}

/** By subject. */
const ownersIn = remembered((tools: LabTool[]) =>
  groupBy(
    searchable(tools).flatMap((tool) => subjectsOf(tool).map((word) => ({ word, tool }))),
    ({ word }) => word,
  ),
);

/** Tools of one server, or named for one thing, are rightly found together. */
function areKin(a: LabTool, b: LabTool): boolean {
  if (serverOf(a) !== undefined && serverOf(a) === serverOf(b)) return true;
  const subjects = nameWords(a).filter(isSubject).map(singular);
  return nameWords(b).some((word) => subjects.includes(singular(word)));
}

/** Tries as a query each word of a source that an unrelated tool is about. Gives each tool's worst, worst first. */
async function luresOf(context: Context, read: Reader): Promise<Lure[]> {
  const ownersOf = ownersIn(context.tools);
  const trials: (Pick<Lure, "tool" | "source" | "word"> & { purpose: () => string })[] = [];
  for (const tool of searchable(context.tools)) {
    const { sources, purpose } = read(tool);
    for (const source of sources) {
      for (const word of tokenize(source)) if (ownersOf.has(word)) trials.push({ tool, source, word, purpose });
    }
  }
  const rankings = await context.wordFinder.find(trials.map(({ word }) => word));

  const lures = trials.flatMap(({ tool, source, word, purpose }): Lure | [] => {
    const results = rankings.get(word)?.results ?? [];
    const place = results.indexOf(tool);
    if (place < 0 || purpose().toLowerCase().includes(word) || termsIn(purpose()).includes(singular(word))) return [];
    const owners = (ownersOf.get(word) ?? []).map((owner) => owner.tool);
    const beaten = owners.find((owner) => !results.slice(0, place).includes(owner));
    const owner = beaten ?? owners[0];
    if (!owner || owners.some((each) => areKin(each, tool))) return [];
    return { tool, source, word, rank: place + 1, owner, outranks: beaten !== undefined };
  });
  return uniqueBy(
    lures.sort((a, b) => a.rank - b.rank),
    ({ tool }) => tool.id,
  );
}

function remarkOf({ tool, source, word, rank, owner, outranks }: Lure, what: string, fix: string): Remark {
  return {
    severity: "note",
    tools: [tool.id],
    evidence: `its ${what} ${quote(source)} puts it at rank ${rank} for "${word}", ${outranks ? "above" : "beside"} ${owner.id}`,
    fix,
  };
}

export async function misleadingExample(context: Context): Promise<Remark[]> {
  const lures = await luresOf(context, (tool) => {
    const text = [tool.id, tool.description, ...argumentsOf(tool).map(({ description }) => description)].join("\n");
    // Not `matchAll`, which copies the pattern for each text.
    const examples = (text.match(EXAMPLE) ?? []).flatMap(
      (found) => found.replace(EXAMPLE, "$1").match(IDENTIFIER) ?? [],
    );
    return {
      sources: examples.map((example) => example.replace(/^["'`]|["'`]$/g, "")),
      purpose: () => examples.reduce((rest, example) => rest.replaceAll(example, " "), text),
    };
  });
  const fix = "Describe the format instead, or move the example to the schema's examples.";
  return lures.map((lure) => remarkOf(lure, "example", fix));
}

export async function misleadingArgument(context: Context): Promise<Remark[]> {
  const lures = await luresOf(context, (tool) => ({
    sources: argumentsOf(tool).map(({ name }) => name),
    purpose: () => `${tool.id} ${tool.description}`,
  }));
  const fix = "Name the argument for its part in this tool, or strengthen the other tool's description.";
  // Arguments rightly name other things, so one is at fault only where it comes at or next to the top.
  return lures.filter(({ rank }) => rank <= 2).map((lure) => remarkOf(lure, "argument", fix));
}
