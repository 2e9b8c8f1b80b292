import { flatMap, sum } from "../measure/collections.js";
import { isObject, type Json, parse } from "./json.js";
import { copyOf, endOfEntry, holdsAt } from "./json-text.js";
import type { Offer } from "./reader.js";
import { Recent } from "./recent.js";
import { define, type ToolList } from "./tool-list.js";
import { type Defined, type Tables, tablesOf } from "./tool-tables.js";
import type { Work } from "./work.js";

const MAX_LISTS = 64;
/** In characters. The room grows past the first only for lists that were forgotten and then came again. */
const [FIRST_ROOM, MAX_ROOM] = [24_000_000, 160_000_000];
/** What a list's own tables take for each tool, in characters' worth of memory. */
const PLACE = 40;
const TOOLS_PER_PAUSE = 50;
/** How many tools are compared at once, and the room for the second copy of their text that this takes. */
const [RUN, ROOM_FOR_RUNS] = [64, 16_000_000];
/** A list that this many requests in a row did not send gives up that room. */
const IDLE_REQUESTS = 200;

/** How the elements of an array are read. */
export interface Reading {
  /** The same text in the same scope reads the same: a format, or a server under one request's settings. */
  scope: string;
  offersOf(tool: Json): Offer[];
  listOf(tables: Tables): ToolList;
}

/** One element of an array of tools. Lists that have it in common share it. */
interface Element {
  /** With the comma or the bracket that follows it. */
  text: string;
  offers: Defined[];
  lists: number;
}

interface Entry {
  scope: string;
  elements: Element[];
  /** Those of its elements, which are compared with every request, and so are kept one step nearer. */
  texts: string[];
  list: ToolList;
  /** The number of the latest request that sent it. */
  usedAt: number;
  /** For speed, the text of each `RUN` elements in one piece. A list gets them when it comes again. */
  runs?: Run[];
}

/** Lists that have the same elements in the same place share it. */
interface Run {
  text: string;
}

export interface Found {
  list: ToolList;
  /** The place after the array. */
  end: number;
}

/** Lists of tools, known by their text. Comparing text also notices a tool that was edited in place. */
export class KnownLists {
  /** Most recently used first. */
  #entries: Entry[] = [];
  readonly #elements = new Map<string, Map<string, Element>>();
  readonly #forgotten = new Recent<string>(MAX_LISTS);
  #size = 0;
  #room = FIRST_ROOM;
  #requests = 0;

  some(test: (list: ToolList) => boolean): boolean {
    return this.#entries.some(({ list }) => test(list));
  }

  /** The known list whose array opens at `start`. However many are known, it passes over the text once. */
  find(scope: string, text: string, start: number): Found | undefined {
    let at = start + 1;
    let [best, matched]: [string[], number] = [[], 0];
    const comesNext = (part?: string): part is string => part !== undefined && holdsAt(text, at, part);
    const passes = ({ texts, runs }: Entry): boolean => {
      const end = Math.min(texts.length, matched - (matched % RUN) + RUN);
      const run = matched % RUN === 0 ? runs?.[matched / RUN]?.text : undefined;
      if (comesNext(run)) [at, matched] = [at + run.length, end];
      // For speed too: reading the lengths in a row has the processor fetch all these texts at once.
      else if (at + lengthOf(texts, matched, end) > text.length) return false;
      for (let part = texts[matched]; matched < end && comesNext(part); part = texts[++matched]) at += part.length;
      return matched === end;
    };

    for (const entry of this.#entries) {
      const { texts, list } = entry;
      if (entry.scope !== scope || !comesNext(texts[matched]) || !areAlike(texts, best, 0, matched)) continue;
      best = texts;
      while (matched < texts.length && passes(entry));
      if (matched < texts.length) continue;
      if (entry !== this.#entries[0]) this.#entries = [entry, ...this.#entries.filter((other) => other !== entry)];
      entry.usedAt = ++this.#requests;
      entry.runs ??= this.#runsOf(entry, text, start + 1);
      return { list, end: at };
    }
    return undefined;
  }

  /** Reads the array that opens at `start`, parsing only the tools that are new. `undefined` if it is not JSON. */
  *read(reading: Reading, text: string, start: number): Work<Found | undefined> {
    const { scope } = reading;
    // The caller has as a rule just passed over the whole text.
    yield;
    const known = this.find(scope, text, start);
    if (known) return known;

    const elements: Element[] = [];
    const fresh = new Map<string, Element>();
    let at = start + 1;
    do {
      const end = endOfEntry(text, at);
      if (end === -1) return undefined;
      const own = text.slice(at, end);
      const element = this.#elements.get(scope)?.get(own) ?? fresh.get(own) ?? (yield* elementOf(own, reading));
      if (!element) return undefined;
      if (element.lists === 0) fresh.set(element.text, element);
      if (elements.push(element) % TOOLS_PER_PAUSE === 0) yield;
      at = end;
    } while (text[at - 1] === ",");
    if (text[at - 1] !== "]") return undefined;

    const list = reading.listOf(yield* tablesOf(flatMap(elements, ({ offers }) => offers)));
    yield;
    this.#remember({ scope, elements, texts: elements.map((element) => element.text), list, usedAt: ++this.#requests });
    yield;
    return { list, end: at };
  }

  #runsOf({ texts }: Entry, text: string, start: number): Run[] | undefined {
    for (const other of this.#entries) if (this.#requests - other.usedAt > IDLE_REQUESTS) other.runs = undefined;
    const holders = this.#entries.filter(({ runs }) => runs);
    const held = new Set(flatMap(holders, ({ runs = [] }) => runs));
    let room = ROOM_FOR_RUNS - sum([...held].map((run) => run.text.length));
    const runs: Run[] = [];
    for (let [from, at] = [0, start]; from < texts.length; from += RUN) {
      const shared = holders.find((other) => areAlike(texts, other.texts, from, from + RUN))?.runs?.[runs.length];
      const run = shared ?? { text: text.slice(at, at + lengthOf(texts, from, from + RUN)) };
      if (!shared && (room -= run.text.length) < 0) return undefined;
      runs.push(run);
      at += run.text.length;
    }
    for (const run of runs) if (!held.has(run)) run.text = copyOf(run.text);
    return runs;
  }

  #remember(entry: Entry): void {
    const before = this.#size;
    this.#count(entry, 1);
    if (this.#forgotten.has(entry.list.order)) this.#room = Math.min(MAX_ROOM, this.#room + this.#size - before);
    this.#entries.unshift(entry);
    while (this.#entries.length > MAX_LISTS || (this.#entries.length > 1 && this.#size > this.#room)) {
      const oldest = this.#entries.pop() ?? entry;
      if (this.#size > this.#room) this.#forgotten.add(oldest.list.order);
      this.#count(oldest, -1);
    }
  }

  /** An element is kept for as long as a list has it. */
  #count({ scope, elements }: Entry, change: 1 | -1): void {
    const byText = this.#elements.get(scope) ?? new Map<string, Element>();
    const changed = elements.filter((element) => (element.lists += change) === Math.max(0, change));
    for (const element of changed) {
      if (change > 0) byText.set(element.text, element);
      else byText.delete(element.text);
    }
    this.#size += change * (PLACE * elements.length + sum(changed.map(({ text }) => text.length)));
    if (byText.size > 0) this.#elements.set(scope, byText);
    else this.#elements.delete(scope);
  }
}

function areAlike(a: string[], b: string[], from: number, to: number): boolean {
  for (let place = to - 1; place >= from; place--) if (a[place] !== b[place]) return false;
  return true;
}

function lengthOf(texts: string[], from: number, to: number): number {
  let length = 0;
  for (let place = from; place < to; place++) length += texts[place]?.length ?? 0;
  return length;
}

function* elementOf(slice: string, reading: Reading): Work<Element | undefined> {
  const text = copyOf(slice);
  const json = text.slice(0, -1);
  const tool = parse(json);
  if (tool === undefined && json.trim() !== "") return undefined;
  const offers: Defined[] = [];
  // One element may be a namespace of thousands.
  for (const offer of isObject(tool) ? reading.offersOf(tool) : []) {
    if (offers.push(define(offer)) % TOOLS_PER_PAUSE === 0) yield;
  }
  return { text, offers, lists: 0 };
}
