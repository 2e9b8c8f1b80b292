import type { Tool } from "../../measure/tool.js";
import { Recent } from "../../providers/recent.js";
import { type Finished, type ModelCall, TurnSteps } from "./steps.js";

const MAX_TURNS = 2000;
const MAX_WAIT_MS = 10 * 60_000;
const MAX_REMEMBERED = 10_000;

interface OpenTurn {
  steps: TurnSteps;
  last: ModelCall;
  since: number;
}

/** The turns that await another model call. They link by the same marks as in the store, but need no store. */
export class OpenTurns {
  /** Oldest first. */
  readonly #turns = new Set<OpenTurn>();
  readonly #byMark = new Map<string, Set<OpenTurn>>();
  readonly #seen = new Recent<string>(MAX_REMEMBERED);

  get size(): number {
    return this.#turns.size;
  }

  add(call: ModelCall, mayBeSearch: (tool: Tool) => boolean): Finished[] {
    const { id, failure, opens, follows, awaiting } = call.exchange;
    // A retry sends a failed call's results again, and every poll of a finished response is the same exchange.
    if (failure !== undefined || this.#seen.has(id)) return [];
    this.#seen.add(id);

    const [previous] = opens ? [] : follows.flatMap((mark) => [...(this.#byMark.get(mark) ?? [])]);
    if (previous) this.#remove(previous);
    const steps = previous?.steps ?? new TurnSteps();
    // The model call of a background response is the one that queued it, not the poll.
    const last = previous?.last.exchange.queued ? { ...previous.last, exchange: call.exchange, end: call.end } : call;
    const finished = steps.add(last, mayBeSearch);
    if (!awaiting) return [...finished, ...steps.release()];

    const turn = { steps, last, since: performance.now() };
    this.#turns.add(turn);
    for (const mark of last.exchange.marks) this.#byMark.set(mark, (this.#byMark.get(mark) ?? new Set()).add(turn));
    return [...finished, ...this.expire()];
  }

  releaseChoices(): Finished[] {
    return [...this.#turns].flatMap(({ steps }) => steps.releaseChoices());
  }

  /** Gives up on the turns that have waited too long, and on the oldest of more than `keep`. */
  expire(keep = MAX_TURNS): Finished[] {
    const finished: Finished[] = [];
    for (const turn of this.#turns) {
      if (this.#turns.size <= keep && performance.now() - turn.since <= MAX_WAIT_MS) break;
      this.#remove(turn);
      finished.push(...turn.steps.release());
    }
    return finished;
  }

  #remove(turn: OpenTurn): void {
    this.#turns.delete(turn);
    for (const mark of turn.last.exchange.marks) {
      const bearers = this.#byMark.get(mark);
      if (bearers?.delete(turn) && bearers.size === 0) this.#byMark.delete(mark);
    }
  }
}
