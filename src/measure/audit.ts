/**
 * Audits draw by lot. Each turn has one random number for good, and an audit takes the turns of its frame with the
 * lowest, up to a threshold. So audits that overlap add up to one sample, and each fills in where there is least.
 */
import { hash } from "node:crypto";

/** The turns that an audit speaks for, by position. `from` is included and `to` is not. */
export interface Frame {
  from: number;
  to: number;
  agent?: string;
}

/** Turns that searched and called nothing are mostly failures, and weighing them apart narrows the interval. */
export const KINDS = ["emptyHanded", "other"] as const;
export type Kind = (typeof KINDS)[number];

/** Turns that had the same chance. `drawn / size` is that chance. */
export interface Pool {
  size: number;
  drawn: number;
}

/** A stored fact. */
export interface Audit {
  /** From 1, in the order drawn. */
  number: number;
  position: number;
  frame: Frame;
  /** Of the random numbers. Every audit of a store has the same. */
  salt: string;
  threshold: number;
  pools: Record<Kind, Pool>;
}

export interface Placed {
  id: string;
  position: number;
  agent: string;
}

/** A stored fact: a turn's stratum, which no label changes. `known` is counted in full, and the others were drawn. */
export interface Member extends Placed {
  audit: number;
  stratum: "known" | Kind;
}

interface Ticket extends Placed {
  kind: Kind;
  lot: number;
  /** The highest threshold of an earlier audit whose frame holds it. */
  earlier: number;
}

/** With fewer drawn, a kind is not weighed by itself. */
const LEAST_POOL = 10;

function holds({ from, to, agent }: Frame, turn: Omit<Placed, "id">): boolean {
  return turn.position >= from && turn.position < to && (agent === undefined || agent === turn.agent);
}

function noPools(): Record<Kind, Pool> {
  return { emptyHanded: { size: 0, drawn: 0 }, other: { size: 0, drawn: 0 } };
}

/** One audit's draw. Enter every turn of the frame but those counted in full, then take from the top of `order()`. */
export class Lottery {
  readonly #earlier: Audit[];
  readonly #salt: string;
  readonly #capacity: number;
  /** By the threshold that the turns had before. */
  readonly #entered = new Map<number, Record<Kind, Pool>>();
  #tickets: Ticket[] = [];

  /** Only the lowest `capacity` lots are kept, so that a frame can be of any size. */
  constructor(earlier: Audit[], salt: string, capacity: number) {
    this.#earlier = earlier;
    this.#salt = salt;
    this.#capacity = capacity;
  }

  /** 0 for a turn that is in no earlier frame. */
  thresholdOf(turn: Placed): number {
    return this.#earlier.reduce(
      (most, { frame, threshold }) => (holds(frame, turn) ? Math.max(most, threshold) : most),
      0,
    );
  }

  enter(turn: Placed, kind: Kind, drawnBefore: boolean): void {
    const earlier = this.thresholdOf(turn);
    const pools = this.#entered.get(earlier) ?? noPools();
    this.#entered.set(earlier, pools);
    pools[kind].size++;
    pools[kind].drawn += Number(drawnBefore);
    if (drawnBefore) return;
    const lot = (Number.parseInt(hash("sha256", this.#salt + turn.id, "hex").slice(0, 12), 16) + 1) / (2 ** 48 + 1);
    this.#tickets.push({ id: turn.id, position: turn.position, agent: turn.agent, kind, lot, earlier });
    if (this.#tickets.length > 2 * this.#capacity) this.#keepLowest();
  }

  order(): (Placed & { kind: Kind })[] {
    return this.#keepLowest().slice(0, this.#capacity);
  }

  /** What to store of a draw of the first `taken` in `order()`. */
  result(taken: number): Pick<Audit, "salt" | "threshold" | "pools"> {
    const tickets = this.#keepLowest();
    const threshold = tickets[taken]?.lot ?? 1;
    const drawn = tickets.slice(0, taken);
    const pools = noPools();
    for (const { kind } of drawn) pools[kind].drawn++;
    for (const [earlier, entered] of this.#entered) {
      for (const kind of earlier <= threshold ? KINDS : []) {
        pools[kind].size += entered[kind].size;
        pools[kind].drawn += entered[kind].drawn;
      }
    }
    // Turns that were stored after an audit of their time cannot be counted, so their number comes from their chance.
    if (drawn.some(({ earlier }) => earlier > threshold))
      for (const kind of KINDS) pools[kind].size = pools[kind].drawn / threshold;
    return { salt: this.#salt, threshold, pools };
  }

  /** One more than the capacity, whose lot is the threshold if all the rest are taken. */
  #keepLowest(): Ticket[] {
    this.#tickets = this.#tickets.sort((a, b) => a.lot - b.lot).slice(0, this.#capacity + 1);
    return this.#tickets;
  }
}

/** A drawn turn's chance is that of the most thorough audit which could have drawn it. */
export function poolOf(member: Member & { stratum: Kind }, audits: Audit[]): Pool & { key: string } {
  const [best] = audits
    .filter(({ number, frame }) => number >= member.audit && holds(frame, member))
    .sort((a, b) => b.threshold - a.threshold || b.number - a.number);
  const { number = 0, pools = noPools() } = best ?? {};
  const { emptyHanded, other } = pools;
  if (KINDS.every((kind) => pools[kind].drawn >= LEAST_POOL))
    return { key: `${number} ${member.stratum}`, ...pools[member.stratum] };
  return { key: String(number), size: emptyHanded.size + other.size, drawn: emptyHanded.drawn + other.drawn };
}
