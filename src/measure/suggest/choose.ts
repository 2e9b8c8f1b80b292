import { tokenize } from "../bm25.js";
import { groupBy, sum } from "../collections.js";
import { compareText } from "../order.js";
import { stemOf } from "../shortlist.js";
import { type Corpus, Counts } from "./corpus.js";
import { levelFillers } from "./fillers.js";
import type { Evidence } from "./lessons.js";
import { FILLERS } from "./lists.js";

const MOST_WORDS = 15;
/** BM25 counts a word for more the second time, but a repeat reads badly: it must be in so many unsettled requests. */
const REPEAT_FOR = 2;
/** Taken off each count, since a word seen once is mostly never seen again. */
const DISCOUNT = 0.5;
/** How many of a tool's own requests it takes to outweigh how everyone inflects a word. */
const FORM_PRIOR = 3;
/** What a request that a word would draw from elsewhere costs, against one that it wins. A search has several places. */
const THEFT = 0.07;
/** What is left of a request's claim, each time that one of its words is added. */
const COVERED = 0.8;
/** A longer description scores less for each word that it had. */
const DILUTION = 0.5;
const LEAST_GAIN = 0.25;

export interface Choices {
  /** Whether to level the fillers, which is of use only to BM25 and only across a whole catalogue. */
  fillers: boolean;
}

export interface Suggestion {
  /** The most useful first. One may come twice. */
  words: string[];
  fillers: string[];
  /** How many distinct requests needed the tool. */
  requests: number;
}

interface Candidate {
  word: string;
  /** How many of the tool's next requests should have it, marked down for other tools' that do. */
  demand: number;
  /** The places of the tool's requests that have it. */
  requests: number[];
  /** How many of those do not rank the tool first. */
  unsettled: number;
}

/** A distinct request that needed a tool. */
interface Demand {
  words: Evidence["words"];
  isSettled: boolean;
}

/** How all requests use words. */
interface Usage {
  typed: Counts;
  forms: Map<string, string[]>;
}

/** For each tool that gets any, the words of the greatest expected gain in its BM25 score for its own requests. */
export function chooseWords(corpus: Corpus, evidence: Evidence[], choices: Choices): Map<string, Suggestion> {
  const typed = new Counts();
  for (const { words } of evidence) for (const [word, weight] of words) typed.add(word, weight);
  const isUseful = (word: string): boolean => !FILLERS.has(word) && (corpus.anyScript || /^\p{sc=Latin}+$/u.test(word));
  const usage = { typed, forms: groupBy([...typed.keys()].filter(isUseful).sort(compareText), stemOf) };
  const needed = groupBy(
    evidence.flatMap(({ tools, words, settled }) =>
      tools.map((id) => ({ id, words, isSettled: settled.includes(id) })),
    ),
    ({ id }) => id,
  );
  const levelled = choices.fillers ? levelFillers(corpus, typed, (id) => needed.get(id)?.length ?? 0) : undefined;

  const holders = new Counts(corpus.holders);
  const suggestions = new Map<string, Suggestion>();
  for (const [id, terms] of corpus.terms) {
    const requests = needed.get(id) ?? [];
    const fillers = levelled?.get(id) ?? [];
    const candidates = requests.every(({ isSettled }) => isSettled) ? [] : candidatesOf(corpus, terms, requests, usage);
    const words = pick(
      corpus,
      holders,
      [...terms, ...fillers],
      candidates,
      requests.length,
      MOST_WORDS - fillers.length,
    );
    if (words.length + fillers.length > 0) suggestions.set(id, { words, fillers, requests: requests.length });
  }
  return suggestions;
}

/** The words of the tool's own requests. The forms of a word share their evidence. */
function candidatesOf(corpus: Corpus, terms: string[], requests: Demand[], usage: Usage): Candidate[] {
  const [own, ownStems, defined] = [new Counts(), new Counts(), new Counts()];
  const having = groupBy(
    requests.flatMap(({ words, isSettled }, place) =>
      Array.from(words, ([word, weight]) => ({ word, weight, place, isSettled })),
    ),
    ({ word }) => word,
  );
  for (const [word, uses] of having) {
    own.add(word, sum(uses.map(({ weight }) => weight)));
    ownStems.add(stemOf(word), own.of(word));
  }
  for (const term of terms) defined.add(stemOf(term));

  return [...ownStems].flatMap(([stem, seen]) => {
    // What the author chose to say is worth about one request, and less where many tools say it.
    const prior = Math.min(2, defined.of(stem)) / Math.sqrt(corpus.stemHolders.of(stem) || 1);
    const expected = Math.max(seen - DISCOUNT, seen * DISCOUNT) + prior;
    const forms = usage.forms.get(stem) ?? [];
    const total = sum(forms.map((word) => usage.typed.of(word)));
    return forms.flatMap((word) => {
      const uses = having.get(word);
      if (!uses) return [];
      const share = (own.of(word) + (FORM_PRIOR * usage.typed.of(word)) / total) / (seen + FORM_PRIOR);
      const [wins, thefts] = [expected * share, THEFT * (usage.typed.of(word) - own.of(word))];
      return {
        word,
        demand: (wins * wins) / (wins + thefts),
        requests: uses.map(({ place }) => place),
        unsettled: uses.filter(({ isSettled }) => !isSettled).length,
      };
    });
  });
}

/** One word at a time, each judged with the earlier ones in place. Counts the tool among the `holders` of its words. */
function pick(
  corpus: Corpus,
  holders: Counts,
  terms: string[],
  candidates: Candidate[],
  requests: number,
  room: number,
): string[] {
  if (candidates.length === 0) return [];
  const [times, added] = [new Counts(), new Counts()];
  for (const term of terms) times.add(term);
  const claims = new Float64Array(requests).fill(1);
  const words: string[] = [];
  for (let left = room; left > 0; ) {
    const length = terms.length + words.length + 1;
    const meanClaim = sum(claims) / requests;
    let [best, most]: [Candidate | undefined, number] = [undefined, LEAST_GAIN + (DILUTION * requests) / length];
    for (const candidate of candidates) {
      const { word, demand } = candidate;
      const had = times.of(word);
      const idf = corpus.idf(holders.of(word) + Number(had === 0));
      const rise = idf * (corpus.saturation(had + 1, length) - corpus.saturation(had, length));
      if (rise * demand <= most || !mayAdd(candidate, had, added.of(word)) || placesFor(word) > left) continue;
      const claim = sum(candidate.requests.map((place) => claims[place] ?? 0)) + meanClaim;
      const gain = (rise * demand * claim) / (candidate.requests.length + 1);
      if (gain > most) [best, most] = [candidate, gain];
    }
    if (!best) break;
    if (!times.has(best.word)) holders.add(best.word);
    times.add(best.word);
    added.add(best.word);
    words.push(best.word);
    left -= placesFor(best.word);
    if (best.requests.length > 1) for (const place of best.requests) claims[place] = (claims[place] ?? 0) * COVERED;
  }
  return words;
}

/** A word that the tool has already is spent only on requests that do not rank it first. */
function mayAdd({ unsettled }: Candidate, had: number, added: number): boolean {
  if (added > 0) return added === 1 && unsettled >= REPEAT_FOR;
  return had === 0 || unsettled > 0;
}

/** By the harshest count: an accent splits a word for some rankers, and in some scripts each character is a word. */
function placesFor(word: string): number {
  const characters = word.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu)?.length ?? 0;
  return Math.max(1, tokenize(word).length, characters);
}
