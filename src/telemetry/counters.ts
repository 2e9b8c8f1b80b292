import { type CountName, subjectOf, type Total } from "../measure/tally.js";
import { OTHER } from "../watch/overview.js";

/** Agents and models are named by the traffic, so their number is capped. The rest are counted together. */
export const MAX_SOURCES = 50;

export interface Source {
  agent: string;
  model: string;
}

/** What one agent and model have counted. */
class SourceCounts implements Source {
  readonly agent: string;
  readonly model: string;
  readonly #values = new Map<string, Map<string, number>>();

  constructor({ agent, model }: Source) {
    this.agent = agent;
    this.model = model;
  }

  add({ evidence, name, subject, value }: Total): void {
    const key = subjectOf(name, Number(evidence === "known"));
    const subjects = this.#values.get(key) ?? new Map<string, number>();
    this.#values.set(key, subjects.set(subject, (subjects.get(subject) ?? 0) + value));
  }

  bySubject(name: CountName, labelled = false): ReadonlyMap<string, number> {
    return this.#values.get(subjectOf(name, Number(labelled))) ?? new Map();
  }
}

/** What this process was the first to see. Summed over replicas these count each thing once, and they never fall. */
export class Counters {
  readonly #sources = new Map<string, SourceCounts>();

  /** The agent's counters are there from the first scrape, under the model of a request that names none. */
  constructor(agent: string) {
    this.#sources.set(subjectOf(agent, "unknown"), new SourceCounts({ agent, model: "unknown" }));
  }

  get sources(): SourceCounts[] {
    return [...this.#sources.values()];
  }

  add(firstSeen: Total[]): void {
    for (const total of firstSeen) {
      const fits = this.#sources.size < MAX_SOURCES || this.#sources.has(subjectOf(total.agent, total.model));
      const source = fits ? total : { agent: OTHER, model: OTHER };
      const key = subjectOf(source.agent, source.model);
      const counts = this.#sources.get(key) ?? new SourceCounts(source);
      this.#sources.set(key, counts);
      counts.add(total);
    }
  }
}
