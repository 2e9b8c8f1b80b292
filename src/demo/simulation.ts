import type { Tool } from "@anthropic-ai/sdk/resources/messages";
import type { Toolsight } from "../api/toolsight.js";
import { Agent, type Answer } from "./agent.js";
import { CATALOGUE } from "./catalogue.js";
import { Provider, type ProviderOptions } from "./provider.js";
import { Random } from "./random.js";
import { REQUESTS, type UserRequest } from "./requests.js";
import { chooseRequest, type Feedback, HABITS, type Habits, react, succeeded } from "./users.js";

const STREAMED = 0.15;

/** One turn as it truly went. */
export interface Episode extends Answer {
  at: number;
  request: UserRequest;
  /** The needed tools that were deferred, and so had to be found. */
  searchable: string[];
  feedback?: Feedback;
}

export interface SimulationOptions extends ProviderOptions {
  /** The clock that `sight` reads. */
  now?: () => number;
}

/** Users, an agent and a provider. Assign to the public fields to deploy a change. */
export class Simulation {
  catalogue: readonly Tool[] = CATALOGUE;
  requests: readonly UserRequest[] = REQUESTS;
  habits: Habits = HABITS;

  readonly #sight: Toolsight;
  readonly #provider: Provider;
  readonly #agent: Agent;
  readonly #seed: number;
  readonly #now: () => number;
  #unsent: { episode: Episode; kind: Feedback["kind"]; at: number }[] = [];
  #turns = 0;

  static async start(sight: Toolsight, options: SimulationOptions = {}): Promise<Simulation> {
    const provider = new Provider(options);
    return new Simulation(sight, provider, new Agent(sight, await provider.listen()), options);
  }

  private constructor(sight: Toolsight, provider: Provider, agent: Agent, options: SimulationOptions) {
    this.#sight = sight;
    this.#provider = provider;
    this.#agent = agent;
    this.#seed = options.seed ?? 1;
    this.#now = options.now ?? Date.now;
  }

  /** A user asks for something, and may resolve to give feedback later. */
  async turn(): Promise<Episode> {
    const user = `user-${++this.#turns}`;
    const random = new Random(this.#seed, user);
    const [at, tools] = [this.#now(), this.catalogue];
    const request = chooseRequest(this.requests, random);
    const answer = await this.#agent.ask({ text: request.text, user, tools, stream: random.chance(STREAMED) });

    const feedback = react(succeeded(request, answer), this.habits, random);
    const searchable = request.needs.filter((need) => tools.some((tool) => tool.name === need && tool.defer_loading));
    const episode = { ...answer, at, request, searchable, feedback };
    if (feedback) this.#unsent.push({ episode, kind: feedback.kind, at: at + feedback.delay });
    return episode;
  }

  /** Sends the feedback that is due by then. */
  async sendFeedback(until = this.#now()): Promise<void> {
    const due = this.#unsent.filter(({ at }) => at <= until);
    this.#unsent = this.#unsent.filter(({ at }) => at > until);
    await Promise.all(
      due.map(({ episode: { id, request }, kind, at }) => {
        if (kind === "confirmation") return this.#sight.confirm(id, { at });
        return this.#sight.correct(id, kind === "correction" ? { expected: request.needs, at } : { at });
      }),
    );
  }

  close(): Promise<void> {
    return this.#provider.close();
  }
}
