import { setImmediate } from "node:timers";

const MAX_TASKS = 2000;
const MAX_CHARACTERS = 32_000_000;

/** Work put off until the host has had its bytes. Tasks run in order, and must not throw. */
export class Backlog {
  #tasks: (() => void)[] = [];
  #characters = 0;
  #scheduled = false;

  /** `characters` is the size of the text that the task keeps alive. */
  add(task: () => void, characters = 0): void {
    // Only a host that never yields to the event loop gets this far ahead.
    if (this.#tasks.length >= MAX_TASKS || this.#characters >= MAX_CHARACTERS) this.drain();
    this.#tasks.push(task);
    this.#characters += characters;
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.drain();
    });
  }

  drain(): void {
    const tasks = this.#tasks;
    this.#tasks = [];
    this.#characters = 0;
    for (const task of tasks) task();
  }
}
