import type { Origin } from "../../measure/exchange.js";
import { END_OF_TIME, positionAt } from "../../measure/order.js";
import { nameOf, referenceOf } from "../identity.js";
import { isObject, type Json, object, objects, string } from "../json.js";
import type { Memory } from "../memory.js";
import { Recent, RecentMap } from "../recent.js";
import type { Observation } from "../response.js";
import { Announcements } from "./announcements.js";
import { retryCause } from "./failure.js";
import { isSearch, NOTHING_KNOWN, namesIn, SEARCHING } from "./inventory.js";
import type { Past } from "./reply.js";
import { holdsResults, speechOf, wordsOf } from "./speech.js";
import { Thread } from "./thread.js";

/** How many lines back a rewind can be followed. */
const MAX_LINES = 20_000;
const MAX_SUBAGENTS = 10_000;
/** Older versions write subagents into the session's own file. So many can be under way at once. */
const MAX_THREADS = 64;
const MAIN = "";
/** Lines that a file may start with, and that do not name their session. */
const PREAMBLE = new Map<unknown, string>([
  ["summary", "leafUuid"],
  ["file-history-snapshot", "messageId"],
]);

/** The reply that started each subagent, which only the session's file says. */
const starters = new WeakMap<Memory, RecentMap<string, string>>();

export function isTranscriptLine(line: Json): boolean {
  if (string(line.type) === undefined) return false;
  const key = PREAMBLE.get(line.type);
  if (key !== undefined && key in line) return true;
  return string(line.sessionId) !== undefined || ("parentUuid" in line && "uuid" in line);
}

/** Reads one file of a Claude Code session or subagent, a line at a time. */
export class Transcript {
  readonly #memory: Memory;
  readonly #origin: Origin;
  readonly #starters: RecentMap<string, string>;
  readonly #threads = new Map<string, Thread>();
  /** Where each recent line left its thread. */
  readonly #lines = new RecentMap<string, { key: string; past: Past }>(MAX_LINES);
  readonly #announcements = new Announcements();
  readonly #warmUps = new Recent<unknown>(MAX_THREADS);
  #session: string | undefined;
  /** The messages that the last compaction kept. A fork's file has copies of them, without their past or usage. */
  #kept: string[] = [];
  #chained = false;
  #ready: Observation[] = [];
  #count = 0;
  /** That of the line being read. One with no time comes just after the line before. */
  #position: number;

  /** `undated` is the time of a file whose lines give none. */
  constructor(memory: Memory, origin: Origin, undated = Date.now()) {
    this.#position = positionAt(undated);
    this.#memory = memory;
    this.#origin = origin;
    this.#starters = starters.get(memory) ?? new RecentMap(MAX_SUBAGENTS);
    starters.set(memory, this.#starters);
  }

  /** Returns the exchanges that this line completes. Throws, having changed nothing, for a line that is unusable. */
  add(line: Json): Observation[] {
    const uuid = referenceOf(line.uuid);
    const isMessage = line.type === "user" || line.type === "assistant";
    if (!isMessage && line.type !== "attachment" && uuid === undefined) {
      this.#announcements.note(line);
      return [];
    }
    if (uuid !== undefined && this.#lines.get(uuid)) return [];
    if (isMessage) check(line);
    this.#position = positionOf(line) ?? this.#position + 1;
    this.#count++;
    if (this.#isWarmUp(line)) return [];

    this.#session = referenceOf(line.sessionId) ?? this.#session;
    const parent = this.#lines.get(string(line.parentUuid) ?? "");
    const key = line.isSidechain === true ? (referenceOf(line.agentId) ?? (parent?.key || uuid) ?? "agent") : MAIN;
    const thread = this.#threads.get(key) ?? this.#open(key, line, parent?.past);
    if (line.type === "assistant") this.#assistant(thread, line);
    else if (line.type === "user") this.#user(thread, line, parent?.key === key ? parent.past : undefined);
    else if (line.type === "system") this.#system(thread, line);
    else if (line.type === "attachment") this.#attachment(thread, object(line.attachment));

    if (uuid !== undefined) this.#lines.set(uuid, { key, past: thread.past });
    this.#chained ||= parent !== undefined;
    return this.#take();
  }

  /** A file that is still being written may end in mid-reply. A later import takes up from there. */
  end(): Observation[] {
    for (const thread of this.#threads.values()) if (!thread.unfinished) thread.finish();
    this.#threads.clear();
    return this.#take();
  }

  /** Some versions start subagents with no task, only to fill the prompt cache. */
  #isWarmUp(line: Json): boolean {
    if (line.isSidechain !== true) return false;
    const starts = string(line.parentUuid) === undefined && line.type === "user" && wordsOf(line) === "Warmup";
    const ids = [line.agentId, line.parentUuid];
    if (!starts && !ids.some((id) => id && this.#warmUps.has(id))) return false;
    this.#warmUps.add(line.agentId ?? line.uuid);
    return true;
  }

  #take(): Observation[] {
    return this.#ready.splice(0);
  }

  #open(key: string, line: Json, known: Past | undefined): Thread {
    const starter = this.#starters.get(key) ?? this.#threads.get(MAIN)?.responseId;
    const parent = key === MAIN ? this.#origin.parent : (starter ?? this.#origin.parent ?? this.#session);
    // It goes on from a line that is not in this file.
    const context = string(line.parentUuid) === undefined ? undefined : "hidden";
    const thread = new Thread({
      memory: this.#memory,
      past: known ?? { inventory: NOTHING_KNOWN, loaded: new Map(), context },
      name: key || (this.#session ?? ""),
      origin: () => ({ ...this.#origin, conversation: this.#origin.conversation ?? this.#session, parent }),
      emit: (observation) => this.#ready.push(observation),
    });
    this.#threads.set(key, thread);
    for (const [oldest, other] of this.#threads) {
      if (this.#threads.size <= MAX_THREADS) break;
      if (oldest === MAIN) continue;
      other.finish();
      this.#threads.delete(oldest);
    }
    return thread;
  }

  #assistant(thread: Thread, line: Json): void {
    const message = object(line.message);
    if (this.#kept.includes(string(line.uuid) ?? "")) {
      thread.past = { ...thread.past, previous: { id: referenceOf(message.id) ?? "" } };
      return;
    }
    const { inventory } = thread.past;
    const sent = this.#announcements.sentWith(line, inventory);
    if (sent !== inventory) thread.offer(sent);
    thread.assistant({ ...line, uuid: line.uuid ?? `#${this.#count}` }, this.#position);
    const searches = objects(message.content).some(({ name }) => isSearch({ name: nameOf(name) ?? "" }));
    if (searches && sent === NOTHING_KNOWN) thread.offer(SEARCHING, true);
  }

  #user(thread: Thread, line: Json, before: Past | undefined): void {
    if (holdsResults(line)) {
      const subagent = referenceOf(object(line.toolUseResult).agentId);
      if (subagent && thread.responseId) this.#starters.set(subagent, thread.responseId);
      thread.results(line, line.toolUseResult, this.#position);
      return;
    }
    const { previous, inventory } = thread.past;
    if (before && before.previous?.id !== previous?.id) thread.restore(before);
    else if (line.parentUuid === null && this.#chained && previous) thread.restore({ inventory, loaded: new Map() });

    this.#attachment(thread, this.#announcements.inMessage(line));
    const speech = speechOf(line);
    if (speech === "output") dropCommand(thread);
    else if (speech !== "note") thread.hear(wordsOf(line), this.#position, speech === "command");
    else if (line.isCompactSummary === true && !thread.past.compacted) thread.compact([]);
  }

  #system(thread: Thread, line: Json): void {
    if (line.subtype === "local_command") dropCommand(thread);
    else if (line.subtype === "api_error") thread.fail(retryCause(object(line.error).status), this.#position);
    else if (line.subtype === "compact_boundary") {
      this.#kept = namesIn(object(object(line.compactMetadata).preservedMessages).uuids);
      thread.compact(this.#kept);
    }
  }

  #attachment(thread: Thread, attachment: Json): void {
    if (attachment.type !== "deferred_tools_delta") return;
    thread.offer(this.#announcements.changed(thread.past.inventory, attachment));
  }
}

function dropCommand(thread: Thread): void {
  if (thread.prompt?.command) thread.prompt = undefined;
}

function check(line: Json): void {
  const { content } = object(line.message);
  if (!isObject(line.message)) throw new Error(`this ${String(line.type)} line has no message`);
  if (!Array.isArray(content) && typeof content !== "string") throw new Error("this message has no content");
  if (line.timestamp && positionOf(line) === undefined) throw new Error("this line has no valid timestamp");
}

function positionOf({ timestamp }: Json): number | undefined {
  const time = typeof timestamp === "string" ? Date.parse(timestamp) : Number.NaN;
  return time > 0 && time < END_OF_TIME ? positionAt(time) : undefined;
}
