import { setTimeout } from "node:timers";
import type { Match } from "../../measure/best.js";
import { Bm25 } from "../../measure/bm25.js";
import type { Catalogue } from "../../measure/catalogue.js";
import { compareText } from "../../measure/order.js";
import { stemsOf } from "../../measure/shortlist.js";
import { toolId } from "../../measure/tool.js";
import { isCandidate } from "../shelves.js";
import type { Workspace } from "../workspace.js";
import { selectDescriptions } from "./descriptions.js";

/** Room for a few versions of a large catalogue, as a queue may span a deploy. */
const MOST_INDEXED_TOOLS = 30_000;
/** The host gets the memory back once the reviewers have gone. */
const IDLE_MS = 15 * 60_000;

export interface DescribedTool {
  id: string;
  description: string;
}

/** With its words in lower case, each after a space, so that a word's start can be sought. */
interface Entry extends DescribedTool {
  nameWords: string;
  descriptionWords: string;
}

/** In any script, with camelCase split. */
function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return spaced.toLowerCase().match(/\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}])+/gu) ?? [];
}

function spaced(text: string): string {
  return ` ${wordsOf(text).join(" ")}`;
}

/** Finds tools by what a reviewer types, and by what a turn was about. */
export class ToolIndex {
  readonly #entries: Entry[];
  #ranker: Bm25<Entry> | undefined;

  constructor(tools: DescribedTool[]) {
    this.#entries = tools.map((it) => ({ ...it, nameWords: spaced(it.id), descriptionWords: spaced(it.description) }));
  }

  get size(): number {
    return this.#entries.length;
  }

  likely(text: string, limit: number): Match<DescribedTool>[] {
    this.#ranker ??= new Bm25(this.#entries, ({ id, description }) => `${id} ${id} ${description}`, stemsOf);
    return this.#ranker.search(text, limit);
  }

  /** Each with how well it matches, 0 being best. */
  matching(typed: string): Matched[] {
    const lower = typed.trim().toLowerCase();
    const words = wordsOf(typed);
    const starts = words.map((word) => ` ${word}`);
    const grade = ({ id, nameWords, descriptionWords }: Entry): number | undefined => {
      const name = id.toLowerCase();
      if (name === lower) return id === typed.trim() ? 0 : 1;
      if (name.startsWith(lower)) return 2;
      if (words.length === 0) return name.includes(lower) ? 4 : undefined;
      if (starts.every((start) => nameWords.includes(start))) return 3;
      if (words.every((word) => name.includes(word))) return 4;
      return starts.every((start) => nameWords.includes(start) || descriptionWords.includes(start)) ? 5 : undefined;
    };
    const matched: Matched[] = [];
    for (const tool of this.#entries) {
      const found = grade(tool);
      if (found !== undefined) matched.push({ id: tool.id, description: tool.description, grade: found });
    }
    return matched;
  }
}

type Matched = DescribedTool & { grade: number };

/** Among equals the shorter name, of which more was typed. */
export function byMatch(a: Matched, b: Matched): number {
  return a.grade - b.grade || a.id.length - b.id.length || compareText(a.id, b.id);
}

/** By catalogue id, which is a hash of the content. The least recently used comes first. */
const indexes = new Map<string, ToolIndex>();
let expiry: NodeJS.Timeout | undefined;

export async function indexOfCatalogue({ db }: Workspace, { id, tools }: Catalogue): Promise<ToolIndex> {
  let index = indexes.get(id);
  if (!index) {
    const listed = tools.filter(isCandidate);
    const descriptions = await selectDescriptions(db, listed);
    index = new ToolIndex(listed.map((tool) => ({ id: toolId(tool), description: descriptions.get(tool.hash) ?? "" })));
  }
  indexes.delete(id);
  indexes.set(id, index);
  let kept = 0;
  for (const [key, { size }] of [...indexes].reverse()) {
    if (kept >= MOST_INDEXED_TOOLS) indexes.delete(key);
    kept += size + 1;
  }
  expiry = expiry?.refresh() ?? setTimeout(() => indexes.clear(), IDLE_MS).unref();
  return index;
}
