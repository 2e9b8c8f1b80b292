import { setTimeout } from "node:timers";
import { flatMap } from "../measure/collections.js";
import { digest } from "./identity.js";
import { type Json, parse } from "./json.js";
import { copyOf, endOfEntry, holdsAt } from "./json-text.js";
import { RecentMap } from "./recent.js";

/** In characters. A shorter history is simply parsed, and so is one that there is no room for. */
export const LONG_HISTORY = 32_768;
const ROOM = 16_000_000;
const IDLE_MS = 60_000;
/** A history gives way only to one that comes this many times as often. Otherwise too many would oust each other in turn. */
const PATIENCE = 8;
const SAMPLE = 256;
const MAX_SIGHTED = 1000;
/** How many messages are compared at once. */
const RUN = 32;

interface Message {
  /** With the comma or the bracket that follows it. */
  text: string;
  value: unknown;
}

interface Run {
  messages: Message[];
  values: unknown[];
  length: number;
  /** That of its messages in one piece. The last run has none, since it still grows. */
  text?: string;
}

interface History {
  runs: Run[];
  characters: number;
  usedAt: number;
}

/**
 * Every call sends the whole conversation again. For the long ones that are under way, this keeps the messages, so that
 * only those which are new or were edited are parsed.
 */
export class KnownHistories {
  /** Least recently used first. */
  readonly #histories = new Map<string, History>();
  /** When each last came. Nothing is kept of a history until it comes a second time. */
  readonly #sighted = new RecentMap<string, number>(MAX_SIGHTED);
  #characters = 0;
  #sweep: NodeJS.Timeout | undefined;

  /** The array that opens at `start`, and is at most `length` long. `undefined` leaves it to be parsed as it is. */
  read(text: string, start: number, length: number): { values: unknown[]; end: number } | undefined {
    const key = keyOf(text, start, length);
    const known = this.#take(key) ?? this.#take(keyOf(text, start, length / 2));
    const [cameAt, now] = [known?.usedAt ?? this.#sighted.get(key), performance.now()];
    this.#sighted.set(key, now);
    if (cameAt === undefined || !this.#makeRoom(length, now - PATIENCE * (now - cameAt))) return undefined;

    const runs: Run[] = [];
    let at = start + 1;
    do {
      const run = runAt(text, at, known?.runs[runs.length]);
      if (!run) return undefined;
      runs.push(run);
      at += run.length;
    } while (text[at - 1] === ",");
    if (text[at - 1] !== "]") return undefined;

    this.#histories.set(key, { runs, characters: at - start, usedAt: now });
    this.#characters += at - start;
    this.#sweepLater();
    return { values: flatMap(runs, ({ values }) => values), end: at };
  }

  forgetIdle(): void {
    for (const [key, { usedAt }] of this.#histories) {
      if (performance.now() - usedAt < IDLE_MS) return;
      this.#take(key);
    }
  }

  #makeRoom(length: number, idleSince: number): boolean {
    if (length > ROOM) return false;
    for (const [key, { usedAt }] of this.#histories) {
      if (this.#characters + length <= ROOM || usedAt > idleSince) break;
      this.#take(key);
    }
    return this.#characters + length <= ROOM;
  }

  /** What users wrote is let go even if no other call ever comes. */
  #sweepLater(): void {
    if (this.#sweep || this.#histories.size === 0) return;
    this.#sweep = setTimeout(() => {
      this.#sweep = undefined;
      this.forgetIdle();
      this.#sweepLater();
    }, IDLE_MS).unref();
  }

  #take(key: string): History | undefined {
    const history = this.#histories.get(key);
    this.#histories.delete(key);
    this.#characters -= history?.characters ?? 0;
    return history;
  }
}

/** Has `read` look only once at a message that is kept here, which is told by its being frozen. */
export function onceForKnown<T>(read: (message: Json) => T): (message: Json) => T {
  const results = new WeakMap<Json, T>();
  return (message) => {
    const known = results.get(message);
    const result = known ?? read(message);
    if (known === undefined && Object.isFrozen(message)) results.set(message, result);
    return result;
  };
}

/** Conversations often open alike, so the key is also taken from a later place, which moves only as one doubles. */
function keyOf(text: string, start: number, length: number): string {
  const later = start + 2 ** Math.floor(Math.log2(length / 2));
  return digest(text.slice(start, start + SAMPLE) + text.slice(later - SAMPLE, later));
}

/** `before` was in its place last time, and gives the messages that have not changed. */
function runAt(text: string, start: number, before?: Run): Run | undefined {
  if (before?.text !== undefined && holdsAt(text, start, before.text)) return before;
  const messages: Message[] = [];
  let at = start;
  do {
    const known = before?.messages[messages.length];
    const message = known && holdsAt(text, at, known.text) ? known : messageAt(text, at);
    if (!message) return undefined;
    messages.push(message);
    at += message.text.length;
  } while (text[at - 1] === "," && messages.length < RUN);

  const run = { messages, values: messages.map(({ value }) => value), length: at - start };
  if (text[at - 1] !== ",") return run;
  const whole = copyOf(text.slice(start, at));
  // As slices of it, they take no memory of their own.
  let offset = 0;
  for (const message of messages) message.text = whole.slice(offset, (offset += message.text.length));
  return { ...run, text: whole };
}

function messageAt(text: string, at: number): Message | undefined {
  const end = endOfEntry(text, at);
  if (end === -1) return undefined;
  const own = copyOf(text.slice(at, end));
  const value = parse(own.slice(0, -1));
  return value === undefined ? undefined : { text: own, value: Object.freeze(value) };
}
