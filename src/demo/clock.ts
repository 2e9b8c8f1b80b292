/** The real time, except while some work is being backdated. */
export class Clock {
  #past: number | undefined;

  readonly now = (): number => this.#past ?? Date.now();

  /** One piece of work at a time. */
  async at<T>(time: number, work: () => Promise<T>): Promise<T> {
    this.#past = time;
    try {
      return await work();
    } finally {
      this.#past = undefined;
    }
  }
}
