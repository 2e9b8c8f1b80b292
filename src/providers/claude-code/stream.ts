import type { Origin } from "../../measure/exchange.js";
import { anthropicMessages } from "../anthropic.js";
import { nameOf, referenceOf } from "../identity.js";
import { count, type Json, object, string } from "../json.js";
import type { Memory } from "../memory.js";
import { Recent, RecentMap } from "../recent.js";
import type { Observation } from "../response.js";
import { Deferral } from "./deferral.js";
import { isSynthetic, retryCause } from "./failure.js";
import { namesIn } from "./inventory.js";
import type { Past } from "./reply.js";
import { holdsResults, speechOf, wordsOf } from "./speech.js";
import { Thread, type ThreadOptions } from "./thread.js";

const MAX_SESSIONS = 10_000;
const MAX_SUBAGENTS = 256;
const MAX_PROMPTS = 64;

/** How this process last saw each session end: a resumed query does not say that it is one. */
const sessions = new WeakMap<Memory, RecentMap<string, "replied" | "compacted">>();

export interface StreamOptions {
  memory: Memory;
  /** The options of `query()`, as far as they were seen. */
  options: Json;
  origin: () => Origin;
  emit: ThreadOptions["emit"];
}

/** Reads the messages of one Agent SDK query. */
export class MessageStream {
  readonly #setup: StreamOptions;
  readonly #deferral: Deferral;
  readonly #sessions: RecentMap<string, "replied" | "compacted">;
  readonly #main: Thread;
  /** By the id of the call that started each. */
  readonly #subagents = new Map<string, Thread>();
  readonly #tasks = new Recent<unknown>(MAX_SUBAGENTS);
  readonly #foreground = new Recent<unknown>(MAX_SUBAGENTS);
  /** The calls whose subagents outlive their results. */
  readonly #background = new Recent<unknown>(MAX_SUBAGENTS);
  #session: string | undefined;
  #model: string | undefined;
  /** Sent, and not yet answered. */
  #prompts: string[] = [];
  /** A background task has ended, which makes Claude Code ask the model again with no prompt. */
  #notified = false;
  /** From one `result` to the next. */
  #run: { began?: number; answered: boolean; input: number; output: number } = { answered: false, input: 0, output: 0 };

  constructor(setup: StreamOptions) {
    const { memory, options } = setup;
    this.#setup = setup;
    this.#deferral = new Deferral(options);
    this.#sessions = sessions.get(memory) ?? new RecentMap(MAX_SESSIONS);
    sessions.set(memory, this.#sessions);
    this.#main = this.#thread({}, undefined);
  }

  get holding(): boolean {
    return this.#threads.some((thread) => thread.holding);
  }

  get #threads(): Thread[] {
    return [this.#main, ...this.#subagents.values()];
  }

  /** Reads a message that the app sends. */
  prompt(message: Json): void {
    if (holdsResults(message) || message.shouldQuery === false || this.#prompts.length >= MAX_PROMPTS) return;
    if (speechOf(message) === "prompt") this.#prompts.push(wordsOf(message));
  }

  add(message: Json, position: number): void {
    this.#enter(referenceOf(message.session_id));
    if (message.type === "assistant") this.#assistant(message, position);
    else if (message.type === "user") this.#user(message, position);
    else if (message.type === "system") this.#system(message, position);
    else if (message.type === "result") this.#result(message);
    else if (message.type === "conversation_reset") this.#main.restore(this.#freshPast());
    else if (message.type === "stream_event") {
      const output = count(object(object(message.event).usage).output_tokens);
      const call = referenceOf(message.parent_tool_use_id);
      if (output > 0) (call === undefined ? this.#main : this.#subagents.get(call))?.countOutput(() => output);
    }
  }

  release(): void {
    for (const thread of this.#threads) thread.release();
  }

  end(): void {
    for (const thread of this.#threads) thread.finish();
    this.#subagents.clear();
  }

  #freshPast(): Past {
    return { inventory: this.#deferral.inventory, loaded: new Map() };
  }

  #thread(past: Partial<Past>, parent: string | undefined): Thread {
    const { memory, origin, emit } = this.#setup;
    const counted = (observation: Observation, ended: number): void => {
      this.#run.input += observation.exchange.usage.input;
      this.#run.output += observation.exchange.usage.output;
      emit(observation, ended);
    };
    return new Thread({
      memory,
      past: { ...this.#freshPast(), ...past },
      origin: () => {
        const given = origin();
        return { ...given, conversation: given.conversation ?? this.#session, parent: parent ?? given.parent };
      },
      emit: parent === undefined ? counted : emit,
    });
  }

  #enter(session: string | undefined): void {
    if (session === undefined || session === this.#session) return;
    const first = this.#session === undefined;
    this.#session = session;
    this.#main.past = { ...this.#main.past, session, ...(first && this.#resumption(session)) };
  }

  /** What a resumed session has loaded is handed down in the store, if its last turn is there. */
  #resumption(session: string): Partial<Past> {
    const { options } = this.#setup;
    const resumes = referenceOf(options.resume) ?? session;
    const ending = this.#sessions.get(resumes);
    if (!options.resume && !options.continue && ending === undefined) return {};
    if (options.resumeSessionAt) return { resumes, context: "hidden" };
    return { resumes, context: ending === "compacted" ? undefined : "held" };
  }

  #threadOf(message: Json, position: number): Thread {
    const call = referenceOf(message.parent_tool_use_id);
    return call === undefined ? this.#main : (this.#subagents.get(call) ?? this.#start(call, message, position));
  }

  #start(call: string, message: Json, position: number): Thread {
    const task = message.task_id ?? message.agent_id;
    const hasPast = message.subagent_type === "fork" || (task !== undefined && this.#tasks.has(task));
    if (task !== undefined) this.#tasks.add(task);
    const parent = this.#threads.find((thread) => thread.made(call))?.responseId ?? call;
    const thread = this.#thread({ context: hasPast ? "hidden" : undefined }, parent);
    thread.hear(string(message.prompt), position);
    const [oldest] = this.#subagents.keys();
    if (oldest !== undefined && this.#subagents.size >= MAX_SUBAGENTS) this.#stop(oldest, false);
    this.#subagents.set(call, thread);
    return thread;
  }

  #stop(call: string, done: boolean): void {
    this.#subagents.get(call)?.finish(done);
    this.#subagents.delete(call);
  }

  #assistant(message: Json, position: number): void {
    const thread = this.#threadOf(message, position);
    if (thread === this.#main && !this.#run.answered && !isSynthetic(message)) {
      this.#run.answered = true;
      if (this.#notified && this.#prompts.length === 0 && thread.past.previous) this.#notified = false;
      else thread.hear(this.#prompts.splice(0).join("\n") || undefined, this.#run.began ?? position);
      if (this.#session !== undefined) this.#sessions.set(this.#session, "replied");
    }
    thread.assistant(message, position, this.#model);
  }

  #user(message: Json, position: number): void {
    if (!holdsResults(message)) return this.#speech(message, position);
    const thread = this.#threadOf(message, position);
    const details = object(message.tool_use_result);
    const results = thread.results(message, details, position);
    // A subagent in the foreground has ended when its call is answered.
    const ended = results.filter(({ id }) => details.isAsync !== true && !this.#background.has(id));
    for (const { id, error } of ended) this.#stop(id, error === undefined);
    // Whatever was waiting goes to the model along with the results.
    if (thread === this.#main) [this.#prompts, this.#notified] = [[], false];

    const before = this.#deferral.inventory;
    const [isMain, fromStart] = [thread === this.#main, thread.past.context === undefined];
    this.#deferral.learn(results, { total: details.total_deferred_tools, isMain, fromStart });
    if (this.#deferral.inventory !== before)
      for (const each of this.#threads) each.offer(this.#deferral.inventory, true);
  }

  /** The stream repeats a subagent's task, and the app's prompts only if asked to. */
  #speech(message: Json, position: number): void {
    if (referenceOf(message.parent_tool_use_id) === undefined) {
      // A prompt after a final reply shows that the turn has ended, though no `result` said so.
      if (this.#run.answered && !this.#main.awaiting && speechOf(message) === "prompt") this.#result({});
      if (this.#prompts.length === 0 && !this.#run.answered) this.prompt(message);
      return;
    }
    const thread = this.#threadOf(message, position);
    if (thread.prompt && speechOf(message) === "prompt") thread.hear(wordsOf(message), position);
  }

  #system(message: Json, position: number): void {
    const call = referenceOf(message.tool_use_id);
    switch (message.subtype) {
      case "init":
        this.#run.began = position;
        this.#model = nameOf(message.model);
        this.#deferral.list(message);
        return this.#main.offer(this.#deferral.inventory);
      case "api_retry": {
        const { previous, resumes } = this.#main.past;
        const id = resumes !== undefined && !previous ? referenceOf(message.uuid) : undefined;
        return this.#main.fail(retryCause(message.error_status), position, id, this.#model);
      }
      case "compact_boundary":
        this.#threadOf(message, position).compact(
          namesIn(object(object(message.compact_metadata).preserved_messages).uuids),
        );
        if (this.#session !== undefined && !this.#run.answered) this.#sessions.set(this.#session, "compacted");
        return;
      case "task_started":
        if (message.is_backgrounded === false) this.#foreground.add(message.task_id);
        else if (message.is_backgrounded === true) this.#background.add(call);
        if (call !== undefined && message.task_type === "local_agent" && !this.#subagents.has(call)) {
          this.#start(call, message, position);
        }
        return;
      case "task_notification":
        this.#notified ||= !this.#foreground.has(message.task_id);
        if (call !== undefined) this.#stop(call, message.status === "completed");
    }
  }

  #result(message: Json): void {
    const { answered, input, output } = this.#run;
    const total = anthropicMessages.readResponse({ content: [], usage: message.usage })?.usage;
    // Blocks come before their output is counted. The last reply takes the rest, so that the turn's sum is right.
    if (total)
      this.#main.countOutput((own) => (total.input === input + own.input ? total.output - output : own.output));
    this.#main.finish();
    // A command that Claude Code ran by itself, or a prompt whose request failed.
    if (!answered) this.#prompts.shift();
    this.#run = { answered: false, input: 0, output: 0 };
  }
}
