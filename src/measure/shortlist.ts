import { Bm25 } from "./bm25.js";
import { groupBy, uniqueBy } from "./collections.js";
import { compareText } from "./order.js";
import { serverOf, type Tool, toolId } from "./tool.js";

/** A catalogue of up to so many tools is shown whole. */
export const SHORTLIST = 100;
/** What a judge's own searches may add. */
const SEARCHED = 50;
/** More tools at hand, or retrieved, than this compete for their places. */
const PINNED = 30;
const CLAUSES = 8;
const STEM = 6;
/** Of reciprocal rank fusion. Small, so that the first few of every ranking get in. */
const DAMPING = 10;

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(String.raw`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`, "gu");

export interface Described extends Tool {
  description?: string;
}

/** What a turn says of the tools that it may have needed. */
export interface Clues {
  request: string;
  /** The agent's queries, and the request before. */
  hints: string[];
  called: Described[];
  retrieved: Described[];
  atHand: Described[];
}

/** What the forms of a word share. */
export function stemOf(word: string): string {
  return word.replace(/(?<=...)(?:ies|ing|ed|es|e|y|(?<!s)s)$/, "").slice(0, STEM);
}

/** Unlike a plain search's words, these split camelCase, lose their endings, and may be in any script. */
export function stemsOf(text: string): string[] {
  const spaced = text.replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, " ").toLowerCase();
  return [...spaced.matchAll(WORD)].flatMap(([word, unspaced]) =>
    unspaced
      ? Array.from({ length: Math.max(1, word.length - 1) }, (_, index) => word.slice(index, index + 2))
      : stemOf(word),
  );
}

/** A catalogue, indexed so as to find what the agent's own search did not. */
export class Shelf {
  readonly #tools: Map<string, Described>;
  readonly #servers: Map<string | undefined, Described[]>;
  /** By all that a definition says, and by name and description alone, which long schemas would drown. */
  readonly #indexes: [Bm25<Described>, Bm25<Described>];

  constructor(tools: Described[], textOf: (tool: Described) => string) {
    this.#tools = new Map(tools.map((tool) => [toolId(tool), tool]));
    this.#servers = groupBy(tools, serverOf);
    const briefOf = (tool: Described): string => `${toolId(tool)} ${tool.description ?? ""}`;
    this.#indexes = [new Bm25(tools, textOf, stemsOf), new Bm25(tools, briefOf, stemsOf)];
  }

  /** In the order of their names, which does not tell what was called or how anything was ranked. */
  shortlist(clues: Clues, searches: string[] = []): { tools: Described[]; whole: boolean } {
    const near = [...clues.called, ...clues.retrieved, ...clues.atHand];
    const size = this.#tools.size + new Set(near.map(toolId).filter((id) => !this.#tools.has(id))).size;
    const chosen = size <= SHORTLIST ? [...this.#tools.values(), ...near] : this.#choose(clues, searches);
    const tools = uniqueBy(chosen, toolId).sort((a, b) => compareText(toolId(a), toolId(b)));
    return { tools, whole: tools.length === size };
  }

  #choose({ request, hints, called, retrieved, atHand }: Clues, searches: string[]): Described[] {
    const byRequest = this.#rank(request);
    const places = new Map(byRequest.map((tool, place) => [toolId(tool), place]));
    const placeOf = (tool: Described): number => places.get(toolId(tool)) ?? places.size;
    const bestFirst = (tools: Described[]): Described[] => tools.toSorted((a, b) => placeOf(a) - placeOf(b));
    // A request of several steps needs a tool for each, and the wordiest step would take every place.
    const clauses = request.split(/[.!?;,]\s|[\n。！？；，]/).filter((clause) => stemsOf(clause).length > 2);
    const servers = new Set([...called, ...retrieved].flatMap((tool) => serverOf(tool) ?? []));
    const siblings = [...servers].map((server) => bestFirst(this.#servers.get(server) ?? []));

    const pinned = [retrieved, atHand].flatMap((tools) => bestFirst(tools).slice(0, PINNED));
    const ranked = fuse([
      byRequest,
      fuse(clauses.slice(0, CLAUSES).map((clause) => this.#rank(clause))),
      fuse(hints.map((hint) => this.#rank(hint))),
      fuse(siblings),
    ]);
    const first = uniqueBy([...called, ...pinned, ...ranked, ...this.#tools.values()], toolId);
    const shown = first.slice(0, Math.max(SHORTLIST, called.length));
    const found = fuse(searches.map((query) => this.#rank(query)));
    return uniqueBy([...shown, ...found], toolId).slice(0, shown.length + SEARCHED);
  }

  #rank(query: string): Described[] {
    return fuse(this.#indexes.map((index) => index.search(query, 2 * SHORTLIST).map(({ item }) => item)));
  }
}

function fuse(rankings: Described[][]): Described[] {
  const scores = new Map<Described, number>();
  for (const ranking of rankings) {
    for (const [place, tool] of ranking.entries()) scores.set(tool, (scores.get(tool) ?? 0) + 1 / (DAMPING + place));
  }
  return [...scores].sort((a, b) => b[1] - a[1]).map(([tool]) => tool);
}
