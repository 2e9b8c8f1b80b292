import { uniqueBy } from "../../../measure/collections.js";
import type { Need } from "../../../measure/expectation.js";
import { type Tool, toolId } from "../../../measure/tool.js";
import { digest } from "../../../providers/identity.js";
import { plural, some } from "../../../support/numbers.js";
import { quoted } from "../../../transfer/quoted.js";
import type { LabRequest, RecordedSearch, RequestSet } from "../../request.js";
import type { Toolbox } from "../../toolbox.js";
import { inputError } from "../text.js";
import { type Draft, type Drafts, NO_TEXT_KEPT } from "./draft.js";
import { Names } from "./names.js";

/** Gives each request its tools and an id of its own, and says what that took. */
export function resolveRequests({ source, drafts, notes, exact }: Drafts, toolboxes: Toolbox[]): RequestSet {
  const spoken = drafts.filter(({ text }) => text !== "");
  if (spoken.length === 0) throw inputError(source, `no request has its text: ${NO_TEXT_KEPT}`);
  const names = new Names(toolboxes);
  const meant = (name: string): Tool[] => names.meant(name, !exact);
  const namesOf = ({ expected }: Draft): string[] => expected.flat();
  const meanings = new Map(spoken.flatMap(namesOf).map((name) => [name, meant(name).map(toolId)]));
  const having = (test: (ids: string[]) => boolean): Set<Draft> =>
    new Set(spoken.filter((draft) => namesOf(draft).some((name) => test(meanings.get(name) ?? []))));
  // In production too, a label with an ambiguous name scores nothing.
  const ambiguous = having((ids) => ids.length > 1);
  const guessed = new Set([...meanings.keys()].filter((name) => names.meant(name, false).length === 0));
  const lacking = having((tools) => tools.length === 0);
  const ids = new Ids(spoken);
  const requests = spoken.flatMap((draft): LabRequest[] => {
    const { text, expected, searches, tags } = draft;
    const id = ids.next(draft);
    if (ambiguous.has(draft)) return [];
    return [{ id, text, needs: needsOf(expected, meant), searches: searches.map((it) => withIds(it, names)), tags }];
  });

  const found = [
    drafts.length > spoken.length &&
      `Left out ${plural(drafts.length - spoken.length, "request")} with no text: ${NO_TEXT_KEPT}.`,
    ...(toolboxes.length > 0 ? notesOnNames(meanings, guessed, ambiguous.size, lacking.size) : []),
    ids.repeated.size > 0 &&
      `Numbered the repeats of ${plural(ids.repeated.size, "id")}, from #2: ${some([...ids.repeated].map(quoted))}.`,
  ].filter((note) => note !== false);
  if (requests.length === 0) throw inputError(source, ["no request is left.", ...found].join(" "));
  return { source, requests, notes: [...notes, ...found] };
}

function needsOf(expected: Draft["expected"], meant: (name: string) => Tool[]): Need[] {
  const toolOf = (name: string): Tool => meant(name)[0] ?? { name };
  const needs = expected.map((need) => uniqueBy([need].flat().map(toolOf), toolId));
  return uniqueBy(needs, (need) => need.map(toolId).sort().join("\n"));
}

function withIds(search: RecordedSearch, names: Names): RecordedSearch {
  const idOf = (name: string): string => {
    const [only, second] = names.meant(name, false);
    return only && !second ? toolId(only) : name;
  };
  return search.returned ? { ...search, returned: search.returned.map(idOf) } : search;
}

function notesOnNames(
  meanings: Map<string, string[]>,
  guessed: Set<string>,
  ambiguous: number,
  lacking: number,
): (string | false)[] {
  const all = [...meanings];
  const respelt = all.filter(([name, ids]) => ids.length === 1 && ids[0] !== name);
  const shared = all.filter(([, ids]) => ids.length > 1);
  const unknown = all.filter(([, ids]) => ids.length === 0).map(([name]) => quoted(name));
  const readingOf = ([name, [id]]: [string, string[]]): string => `${quoted(name)} as ${id}`;
  const readings = respelt.filter(([name]) => !guessed.has(name)).map(readingOf);
  const guesses = respelt.filter(([name]) => guessed.has(name)).map(readingOf);
  const choices = shared.map(([name, ids]) => `${quoted(name)} (${some(ids)})`);
  const doubt = unknown.length === all.length ? " None of the expected tools is in it: is it the right catalogue?" : "";
  return [
    readings.length > 0 && `Read ${some(readings)}.`,
    // Every one, since a guess may be wrong.
    guesses.length > 0 && `Guessed ${guesses.join(", ")}. Check that no other tool was meant.`,
    shared.length > 0 &&
      `Left out ${plural(ambiguous, "request")} with a name that fits several tools: ${some(choices)}. Write the full name, or a | b for either.`,
    unknown.length > 0 &&
      `The catalogue lacks ${plural(unknown.length, "tool")}, named in ${plural(lacking, "request")}: ${some(unknown)}.${doubt}`,
  ];
}

/** A request with no id gets one from its words, which stays the same when rows are added above it. */
class Ids {
  readonly repeated = new Set<string>();
  readonly #given: Set<string | undefined>;
  readonly #uses = new Map<string, number>();

  constructor(drafts: Draft[]) {
    this.#given = new Set(drafts.map(({ id }) => id));
  }

  next({ id, text }: Draft): string {
    const base = id ?? digest(text).slice(0, 10);
    let use = (this.#uses.get(base) ?? 0) + 1;
    while (use > 1 && this.#given.has(`${base}#${use}`)) use++;
    this.#uses.set(base, use);
    if (use > 1 && id !== undefined) this.repeated.add(id);
    return use === 1 ? base : `${base}#${use}`;
  }
}
