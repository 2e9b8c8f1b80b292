import { setImmediate, setTimeout } from "node:timers";
import { setImmediate as nextTick } from "node:timers/promises";
import type { Work } from "../providers/work.js";

const MAX_TASKS = 2000;
const MAX_CHARACTERS = 32_000_000;
/** Long work gives way after this, and later the more text waits behind it, so that it catches up. */
const SLICE_MS = 3;
const TASKS_PER_LOOK = 32;
const CHARACTERS_PER_EXTRA_MS = 1_000_000;
/** How long, and in what number, unhurried tasks wait for company. */
const UNHURRIED = { ms: 100, tasks: 400, characters: 2_000_000 };

type Task = (() => void) | Work<void>;

/** Work put off until the host has had its bytes. Tasks run in order, and must not throw. */
export class Backlog {
  readonly #tasks: { task: Task; characters: number }[] = [];
  #characters = 0;
  #done = 0;
  #scheduled = false;
  #running = false;
  #timer: NodeJS.Timeout | undefined;

  /**
   * `characters` is the size of the text that the task keeps alive. An `unhurried` one waits a while for company: many
   * in a row cost half as much each, since their code stays in the processor's caches.
   */
  add(task: Task, characters = 0, unhurried = false): void {
    // Only a host that never yields to the event loop gets this far ahead.
    if (this.#tasks.length >= MAX_TASKS || this.#characters >= MAX_CHARACTERS) this.#run(Number.POSITIVE_INFINITY);
    this.#tasks.push({ task, characters });
    this.#characters += characters;
    if (!unhurried || this.#tasks.length >= UNHURRIED.tasks || this.#characters >= UNHURRIED.characters) this.hurry();
    else if (!this.#scheduled && !this.#timer) this.#timer = setTimeout(this.#onTimer, UNHURRIED.ms).unref();
  }

  /** Resolves when every task added so far is done. */
  async drain(): Promise<void> {
    const target = this.#done + this.#tasks.length;
    this.#runSlice();
    this.hurry();
    while (this.#done < target) await nextTick();
  }

  /** Runs what waits at the next turn of the event loop. */
  hurry(): void {
    if (this.#scheduled || this.#tasks.length === 0) return;
    this.#scheduled = true;
    setImmediate(this.#onTick);
  }

  /** Runs a slice before the event loop turns, once the promises that are due have settled. */
  rush(): void {
    if (this.#tasks.length > 0) process.nextTick(this.#runSlice);
  }

  readonly #onTimer = (): void => {
    this.#timer = undefined;
    this.hurry();
  };

  readonly #onTick = (): void => {
    this.#runSlice();
    this.#scheduled = false;
    this.hurry();
  };

  readonly #runSlice = (): void => {
    this.#run(performance.now() + SLICE_MS + this.#characters / CHARACTERS_PER_EXTRA_MS);
  };

  #run(deadline: number): void {
    if (this.#running) return;
    this.#running = true;
    let count = 0;
    for (const { task, characters } of this.#tasks) {
      if (typeof task === "function") task();
      else if (!advance(task, deadline)) break;
      this.#characters -= characters;
      if (++count % TASKS_PER_LOOK === 0 && performance.now() > deadline) break;
    }
    this.#tasks.splice(0, count);
    this.#done += count;
    this.#running = false;
  }
}

/** Whether the work is done. */
function advance(work: Work<void>, deadline: number): boolean {
  while (!work.next().done) if (performance.now() > deadline) return false;
  return true;
}
