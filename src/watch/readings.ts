import { partsOf, type Total } from "../measure/tally.js";
import { DAY, HOUR, MINUTE } from "../measure/time.js";
import { LABEL_AGES, type Watched } from "../measure/watched.js";

/** A stretch of time, in epoch milliseconds. */
interface Span {
  from: number;
  to: number;
}

/** How far back a change may have begun. */
export const LOOKBACK = 2 * DAY;
const BASELINE = 7 * DAY;
const FINE = 2 * HOUR;

/** The three stretches that are read, oldest first, each in buckets of its grain. */
export function stretchesUntil(now: number): (Span & { grain: number })[] {
  const floor = (time: number, grain: number): number => Math.floor(time / grain) * grain;
  const [hours, minutes] = [floor(now - LOOKBACK, DAY), floor(now - FINE, HOUR)];
  return [
    { grain: DAY, from: hours - BASELINE, to: hours },
    { grain: HOUR, from: hours, to: minutes },
    { grain: 5 * MINUTE, from: minutes, to: floor(now, 5 * MINUTE) + 5 * MINUTE },
  ];
}

export interface Share {
  trials: number;
  events: number;
}

type Kind = "all" | "tool" | "model";

const NOTHING: Share = { trials: 0, events: 0 };
const NONE: ReadonlyMap<string, Share> = new Map();

/** What one agent's turns of one bucket say about everything that is watched. */
export class Reading implements Span {
  readonly from: number;
  readonly to: number;
  /** Turns by the catalogues that they began with. */
  readonly lists = new Map<string, number>();
  readonly #shares: Record<Kind, Map<string, Map<string, Share>>> = {
    all: new Map(),
    tool: new Map(),
    model: new Map(),
  };
  readonly #ages = new Map<string, number[]>();

  constructor({ from, to }: Span, totals: Pick<Total, "name" | "subject" | "value" | "model">[]) {
    this.from = from;
    this.to = to;
    for (const { name, subject, value, model } of totals) {
      const [what = "", ...rest] = partsOf(subject);
      if (name === "lists") this.lists.set(subject, (this.lists.get(subject) ?? 0) + value);
      else if (name === "toolTrials") this.#share(what, "tool", rest[0]).trials += value;
      else if (name === "toolEvents") this.#share(what, "tool", rest[1]).events += value;
      else if (name === "trials" || name === "events") {
        this.#share(what, "all")[name] += value;
        this.#share(what, "model", model)[name] += value;
        if (name === "events") this.#addAge(what, Number(rest[0]), value);
      }
    }
  }

  all(what: Watched): Share {
    return this.by(what, "all").get("") ?? NOTHING;
  }

  by(what: Watched, kind: Kind): ReadonlyMap<string, Share> {
    return this.#shares[kind].get(what) ?? NONE;
  }

  /** Events by the age of their labels, in the order of `LABEL_AGES`. */
  ages(what: Watched): readonly number[] {
    return this.#ages.get(what) ?? [];
  }

  #share(what: string, kind: Kind, name = ""): Share {
    const shares = this.#shares[kind].get(what) ?? new Map<string, Share>();
    const share = shares.get(name) ?? { ...NOTHING };
    this.#shares[kind].set(what, shares.set(name, share));
    return share;
  }

  #addAge(what: string, age: number, value: number): void {
    const ages = this.#ages.get(what) ?? LABEL_AGES.map(() => 0);
    this.#ages.set(
      what,
      ages.map((count, index) => (LABEL_AGES[index] === age ? count + value : count)),
    );
  }
}
